package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
)

func TestSideFetchGoesThroughTheChainAndHasNoRecord(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{"/list": crawlertest.Redirect(302, "/list.txt"), "/list.txt": crawlertest.InTurn(crawlertest.Status(500), crawlertest.Text("/listed")), "*": crawlertest.Page()})
	lister := onStart("lister", func(crawl *crawler.Crawl, _ *crawler.Middleware) {
		crawl.Go(func(ctx context.Context) error {
			res, err := crawl.Fetch(ctx, crawler.Request{URL: site.URL + "/list"}, 1)
			if err != nil {
				return err
			}
			equal(t, "side", res.Request.Side, "lister")
			return crawl.Add(ctx, crawler.Request{URL: site.URL + string(res.Body()), Depth: 4, Parent: res.Request.URL})
		})
	})
	result := crawlertest.Crawl(t, following(lister, retrying(2), pageLimit(2)), site.URL)
	inOrder(t, "records", result.URLs(), site.URL+"/", site.URL+"/listed")
	equal(t, "depth", result.Record(site.URL+"/listed").Depth, 4)
	requested(t, site, "/", "/list", "/list.txt", "/list.txt", "/listed")
}

func TestSideFetchFromHooksNeedsNoSecondWorker(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Page())
	config := following(onStart("token", func(crawl *crawler.Crawl, m *crawler.Middleware) {
		crawl.PaceAll(crawler.Pace{Limit: 1})
		m.Fetch = func(ctx context.Context, req *crawler.Request, next crawler.Fetcher) (*crawler.Response, error) {
			if req.Side == "" {
				if _, err := crawl.Fetch(ctx, crawler.Request{URL: req.URL + "-before"}, 0); err != nil {
					return nil, err
				}
			}
			return next(ctx, req)
		}
	}))
	config.Concurrency = 1
	c := crawlertest.New(t, config)
	c.OnResponse(func(p *crawler.Page) error {
		_, err := p.Crawl("after").Fetch(p.Context(), crawler.Request{URL: p.Request.URL + "-after"}, 0)
		return err
	})
	equal(t, "pages", c.Crawl(site.URL+"/a", site.URL+"/b", site.URL+"/c").Pages, 3)
	equal(t, "requests", len(site.Hits()), 9)
}

func TestStartHookCannotFetch(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Page())
	_, err := crawlertest.New(t, following(crawler.Middleware{Name: "eager", Start: func(ctx context.Context, crawl *crawler.Crawl, _ *crawler.Middleware) error {
		_, err := crawl.Fetch(ctx, crawler.Request{URL: crawl.Seeds()[0]}, 0)
		return err
	}})).Try(t.Context(), site.URL)
	mentions(t, err, "Crawl.Go")
}

func TestBackgroundErrorEndsTheCrawl(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Stall(""))
	var order []string
	_, err := crawlertest.New(t, following(onStart("worker", func(crawl *crawler.Crawl, _ *crawler.Middleware) {
		crawl.OnEnd(func() { order = append(order, "end") })
		crawl.Go(func(ctx context.Context) error { <-ctx.Done(); order = append(order, "cancelled"); return ctx.Err() })
		crawl.Go(func(context.Context) error { return errBoom })
	}))).Try(t.Context(), site.URL)
	mentions(t, err, "worker: boom")
	inOrder(t, "order", order, "cancelled", "end")
}

func TestValuesCountersAndLocalsBelongToTheirPlugin(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Tree(30, 5))
	var created atomic.Int64
	create := func() *atomic.Int64 { created.Add(1); return new(atomic.Int64) }
	plugin := func(name string, step int64) crawler.Middleware {
		return onStart(name, func(crawl *crawler.Crawl, m *crawler.Middleware) {
			crawl.Set("owner", []byte(name))
			crawl.Set("deleted", []byte("x"))
			crawl.Set("deleted", nil)
			m.Review = func(p *crawler.Page) error {
				crawl.Count(p.Context(), "pages", step)
				crawler.Local(crawl, create).Add(1)
				crawler.HostLocal(crawl, "127.0.0.1", create).Add(1)
				crawl.Warn("from " + name)
				owner, err1 := crawl.Get(p.Context(), "owner")
				deleted, err2 := crawl.Get(p.Context(), "deleted")
				equal(t, "values", string(owner)+string(deleted), name)
				return errors.Join(err1, err2)
			}
			crawl.OnEnd(func() {
				equal(t, "counter", crawl.Counter("pages"), 30*step)
				equal(t, "local", crawler.Local(crawl, create).Load(), 30)
			})
		})
	}
	result := crawlertest.Crawl(t, following(plugin("a", 1), plugin("b", 2)), site.URL)
	equal(t, "locals created", created.Load(), 4)
	inOrder(t, "warnings", result.Warnings, "from a", "from b")
}

func TestPacingOneHostHoldsUpNoOther(t *testing.T) {
	for name, c := range map[string]struct {
		pace func(crawl *crawler.Crawl)
		want string
	}{
		"limit": {func(crawl *crawler.Crawl) { crawl.PaceHost("slow.test", crawler.Pace{Limit: 1}) }, "[0s 1s 2s]"},
		"delay": {func(crawl *crawler.Crawl) { crawl.PaceHost("slow.test", crawler.Pace{Delay: time.Minute}) }, "[0s 1m0s 2m0s]"},
		"pause": {func(crawl *crawler.Crawl) {
			crawl.PauseHost("slow.test", time.Now().Add(time.Hour), "later")
			crawl.PauseHost("slow.test", time.Now().Add(time.Minute), "sooner")
		}, "[1h0m0s 1h0m1s 1h0m1s]"},
		"hold": {func(crawl *crawler.Crawl) {
			release := crawl.HoldHost("slow.test")
			crawl.Go(func(ctx context.Context) error {
				defer release()
				_, err := crawl.Fetch(ctx, crawler.Request{URL: "http://slow.test/side"}, 0)
				return err
			})
		}, "[0s 1s 2s 2s]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			slow := crawlertest.NewSite(t, crawlertest.Delay(time.Second, crawlertest.Tree(3, 2)), crawlertest.InMemory(), crawlertest.Host("slow.test"))
			fast := crawlertest.NewSite(t, crawlertest.Tree(3, 2), crawlertest.InMemory(), crawlertest.Host("fast.test"))
			config := following(onStart("pace", func(crawl *crawler.Crawl, _ *crawler.Middleware) { c.pace(crawl) }))
			config.Concurrency, config.Transport = 2, crawlertest.Transport(slow, fast)
			began := time.Now()
			starts := func(site *crawlertest.Site) string {
				var after []time.Duration
				for _, hit := range site.Hits() {
					after = append(after, hit.At.Sub(began))
				}
				return fmt.Sprint(after)
			}
			crawlertest.Crawl(t, config, slow.URL, fast.URL)
			equal(t, name, starts(slow), c.want)
			equal(t, name+", on the other host", starts(fast), "[0s 0s 0s]")
		})
	}
}
