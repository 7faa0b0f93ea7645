package main

import (
	"context"
	"fmt"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/periodic"
)

// crawlAsPlanned crawls once, or on the plan's schedule until a signal or an error.
func (s *session) crawlAsPlanned(ctx context.Context) error {
	if s.schedule == nil {
		return s.crawlOnce(ctx)
	}
	// The first signal ends a wait, while a pass has until the second to finish its requests.
	return periodic.Run(s.stopping, periodic.Config{
		State: s.config.State, Schedule: s.schedule,
		Pass: func(_ context.Context, mode crawler.Mode) (crawler.Summary, error) {
			s.config.Mode = mode
			result, err := s.pass(ctx)
			if err == nil && result.idle() {
				return result.Summary, nil // it only checked the settings before the wait
			}
			return result.Summary, s.report(result, err)
		},
		Waiting: func(until time.Time) {
			if s.dashboard != nil {
				s.dashboard.Waiting(until)
			}
			s.con.notice(fmt.Sprintf("The next pass begins at %s, in %s.", until.Local().Format(time.DateTime), roughly(time.Until(until))))
		},
	})
}
