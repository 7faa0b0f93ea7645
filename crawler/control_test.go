package crawler_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
)

// A steered crawl has two requests of a second each in flight, and more waiting.
type steered struct {
	*crawlertest.Crawler
	site   *crawlertest.Site
	cancel context.CancelCauseFunc
	wait   func() (crawlertest.Result, error)
}

func steer(t *testing.T, middleware ...crawler.Middleware) steered {
	config := following(middleware...)
	config.Concurrency = 2
	site := inMemory(t, &config, crawlertest.Delay(time.Second, crawlertest.Tree(7, 6)))
	c := crawlertest.New(t, config)
	ctx, cancel := context.WithCancelCause(t.Context())
	var (
		result  crawlertest.Result
		err     error
		running sync.WaitGroup
	)
	running.Go(func() { result, err = c.Try(ctx, site.URL) })
	time.Sleep(1500 * time.Millisecond)
	return steered{c, site, cancel, func() (crawlertest.Result, error) {
		running.Wait()
		addsUp(t, result)
		return result, err
	}}
}

func TestPauseAndResume(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := steer(t)
		equal(t, "in flight", c.Stats().InFlight, 2)
		inOrder(t, "hosts", []string{fmt.Sprint(c.Hosts(5)[0].Name, c.Hosts(5)[0].Pending)}, "site.test6")
		c.Pause()
		time.Sleep(time.Minute)
		stats := c.Stats()
		equal(t, "paused, in flight, pages and pending", fmt.Sprint(stats.Paused, stats.InFlight, stats.Pages, stats.Pending), "true 0 3 4")
		equal(t, "requests", len(c.site.Hits()), 3)
		c.Resume()
		result, err := c.wait()
		equal(t, "error", err, nil)
		equal(t, "pages", result.Pages, 7)
		time.Sleep(time.Minute)
		equal(t, "Elapsed after the end", c.Stats().Elapsed, 63500*time.Millisecond)
	})
}

func TestStopFinishesRequestsInFlight(t *testing.T) {
	for _, paused := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			c := steer(t)
			if paused {
				c.Pause()
			}
			c.Stop()
			result, err := c.wait()
			equal(t, "error", err, nil)
			equal(t, "reason", result.Reason, crawler.ReasonStopped)
			equal(t, "pages", result.Pages, 3)
			equal(t, "requests", len(c.site.Hits()), 3)
			equal(t, "elapsed", result.Elapsed, 2*time.Second)
		})
	}
}

func TestCancelDropsRequestsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := steer(t)
		c.Stop()
		c.cancel(errBoom)
		result, _ := c.wait()
		equal(t, "elapsed after a Stop", result.Elapsed, 1500*time.Millisecond)

		c = steer(t)
		c.cancel(errBoom)
		result, err := c.wait()
		equal(t, "error", err, errBoom)
		equal(t, "reason", result.Reason, crawler.ReasonCanceled)
		inOrder(t, "records", result.URLs(), c.site.URL+"/")
		equal(t, "elapsed", result.Elapsed, 1500*time.Millisecond)
	})
}

func TestStopDoesNotWaitOutAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := steer(t, onStart("slow", func(crawl *crawler.Crawl, _ *crawler.Middleware) { crawl.PaceAll(crawler.Pace{Delay: time.Hour}) }))
		c.Stop()
		result, _ := c.wait()
		equal(t, "elapsed", result.Elapsed, 1500*time.Millisecond)
	})
}

func TestPluginStopDropsRequestsAfterItsGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var handle *crawler.Crawl
		c := steer(t, onStart("budget", func(crawl *crawler.Crawl, _ *crawler.Middleware) { handle = crawl }))
		synctest.Wait()
		handle.Stop("out of money", 100*time.Millisecond)
		result, err := c.wait()
		equal(t, "error", err, nil)
		equal(t, "reason", result.Reason, "out of money")
		equal(t, "records", result.Recorded, 1)
		equal(t, "elapsed", result.Elapsed, 1600*time.Millisecond)
	})
}

func TestEndedBeforeItBegins(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Page())
	c := crawlertest.New(t, crawler.Config{})
	c.Stop()
	equal(t, "reason", c.Crawl(site.URL).Reason, crawler.ReasonStopped)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 50 {
		result, err := crawlertest.New(t, crawler.Config{}).Try(ctx, site.URL)
		equal(t, "error", err, context.Canceled)
		equal(t, "reason", result.Reason, crawler.ReasonCanceled)
	}
	requested(t, site)
}
