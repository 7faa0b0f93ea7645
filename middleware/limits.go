package middleware

import (
	"context"
	"fmt"
	"time"

	"github.com/trawl/trawl/crawler"
)

// MaxDepth turns away the URLs that are more than n links from every seed, by the shortest path.
// A redirect adds nothing, and 0 means the seeds alone.
func MaxDepth(n int) crawler.Middleware {
	if n < 0 {
		return invalid(NameMaxDepth, fmt.Errorf("the depth limit is negative: %d", n))
	}
	tooDeep := fmt.Errorf("deeper than %d", n)
	return crawler.Middleware{
		Name: NameMaxDepth, Adjustable: tooDeep.Error(),
		Start: func(_ context.Context, crawl *crawler.Crawl, _ *crawler.Middleware) error {
			crawl.OrderByDepth()
			return nil
		},
		Admit: func(req *crawler.Request) error {
			if req.Depth > n {
				return tooDeep
			}
			return nil
		},
	}
}

// MaxPages ends the crawl once n URLs have been attempted. Retries and robots.txt do not count.
func MaxPages(n int) crawler.Middleware {
	if n < 1 {
		return invalid(NameMaxPages, fmt.Errorf("the page limit must be at least 1, not %d", n))
	}
	return crawler.Middleware{Name: NameMaxPages, Start: func(_ context.Context, crawl *crawler.Crawl, _ *crawler.Middleware) error {
		crawl.LimitPages(int64(n))
		return nil
	}}
}

// ReasonTimeLimit is why a run ended that [MaxTime] stopped.
const ReasonTimeLimit crawler.Reason = "time limit"

const timeLimitGrace = 2 * time.Second

// MaxTime starts no request once the run has lasted d. Those in flight have two more seconds;
// any that are still open then stay pending.
func MaxTime(d time.Duration) crawler.Middleware {
	if d <= 0 {
		return invalid(NameMaxTime, fmt.Errorf("the time limit must be positive, not %v", d))
	}
	return crawler.Middleware{Name: NameMaxTime, Start: func(_ context.Context, crawl *crawler.Crawl, _ *crawler.Middleware) error {
		// A timer rather than Crawl.Go, which would keep a finished crawl alive.
		timer := time.AfterFunc(d, func() { crawl.Stop(ReasonTimeLimit, timeLimitGrace) })
		crawl.OnEnd(func() { timer.Stop() })
		return nil
	}}
}
