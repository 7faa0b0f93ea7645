package main

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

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

// history returns the lines of the summary that tell this run from the stored crawl, whose totals follow.
func (o outcome) history() []string {
	var lines []string
	if o.Pass > 1 {
		lines = append(lines, fmt.Sprintf("  %-12s %d", "Pass", o.Pass))
	}
	if o.kept && o.Recorded < o.Entered-o.Pending {
		lines = append(lines, fmt.Sprintf("  %-12s %s (the totals below include %s)", "This run", plural(o.Recorded, "record"), o.others()))
	}
	return lines
}

// idle reports whether the stored crawl left this run nothing to do.
func (o outcome) idle() bool { return o.kept && o.Reason == crawler.ReasonFinished && o.Recorded == 0 }

func stateHints(o outcome) []hint {
	interrupted := o.Reason == crawler.ReasonStopped || o.Reason == crawler.ReasonCanceled
	return []hint{
		{o.kept && interrupted, "the same command resumes the crawl."},
		{o.kept && o.Reason == crawler.ReasonFailed && o.Recorded > 0, "once the cause is dealt with, the same command resumes the crawl."},
		{o.kept && o.Reason == crawler.ReasonPageLimit, "the page limit counts every run of this pass. A higher --max-pages goes on from here."},
		{!o.kept && interrupted && o.Pending > 0, "with --state DIR, a crawl that is stopped can be resumed."},
		{o.idle() && o.Failed == 0, "the stored crawl was already finished. --recrawl begins a new pass."},
		{o.idle() && o.Failed > 0, "the stored crawl was already finished. --recrawl begins a new pass, and --retry-failed asks again for the " +
			humanize.Comma(o.Failed) + " that failed."},
	}
}
