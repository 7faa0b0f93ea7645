package middleware_test

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/middleware"
)

const noPrivate = "User-agent: *\nDisallow: /private\n"

func withRobots(robots http.Handler) crawlertest.Routes {
	return crawlertest.Routes{"/robots.txt": robots, "/": crawlertest.Page("/open", "/private"), "/rules": crawlertest.Text(noPrivate), "*": crawlertest.Page()}
}

func TestRobotsAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		robots http.Handler
		pages  int64
		kind   crawler.Kind
		text   string
	}{
		"rules":             {crawlertest.Text(noPrivate), 2, crawler.KindRobots, "Disallow: /private"},
		"rules of a long":   {crawlertest.Text(noPrivate + strings.Repeat("# filler\n", 100_000)), 2, crawler.KindRobots, "Disallow"},
		"redirect":          {crawlertest.Redirect(301, "/rules"), 2, crawler.KindRobots, "Disallow"},
		"503 once":          {crawlertest.InTurn(crawlertest.Status(503), crawlertest.Text(noPrivate)), 2, crawler.KindRobots, "Disallow"},
		"403":               {crawlertest.Status(403), 3, "", ""},
		"redirect loop":     {crawlertest.Redirect(302, "/robots.txt"), 3, "", ""},
		"unusable redirect": {crawlertest.Redirect(302, "ftp://site.test/"), 3, "", ""},
		"login page":        {crawlertest.Redirect(302, "/login"), 3, "", ""},
		"500":               {crawlertest.Status(500), 0, crawler.KindRobots, "answered 500"},
		"429, long pauses":  {crawlertest.Header("Retry-After", "300", crawlertest.Status(429)), 0, crawler.KindRobots, "answered 429"},
		"no answer":         {crawlertest.After(nil, nil), 0, crawler.KindTimeout, "robots.txt"},
		"cut":               {crawlertest.Cut("User-agent: *"), 0, crawler.KindProtocol, "robots.txt"},
		"long Crawl-delay":  {crawlertest.Text("User-agent: *\nCrawl-delay: 86400"), 0, crawler.KindRobots, "Crawl-delay of 24h"},
	} {
		inBubble(t, name, func(t *testing.T) {
			site, result := crawlSite(t, withRobots(c.robots))
			same(t, "pages", result.Pages, c.pages)
			same(t, "few requests for robots.txt", len(site.Hits("/robots.txt")) <= 6, true)
			if c.kind != "" {
				failed := result.Record(site.URL + map[int64]string{0: "/", 2: "/private"}[c.pages])
				wantFailure(t, failed, c.kind, c.text)
				same(t, "attempts", failed.Attempts, 0)
			}
		})
	}
}

func TestRobotsIsFetchedOnceForTheAgentSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := serve(t, "site.test", withRobots(crawlertest.Delay(time.Second, crawlertest.Text("User-agent: mybot\nDisallow: /open\nCrawl-delay: 3\n"+noPrivate))))
		agent := middleware.Headers(http.Header{"user-agent": {"Mozilla/5.0 (compatible; MyBot/1.0)"}})
		crawlertest.Crawl(t, standard(sites(site), agent), site.URL, site.URL+"/a", site.URL+"/b")
		wantPages(t, site, "/", "/a", "/b", "/private")
		same(t, "requests for robots.txt", len(site.Hits("/robots.txt")), 1)
		same(t, "shortest gap", shortestGap(site.Hits()[1:]), 3*time.Second)
	})
}

// later makes a side fetch of each URL, a wait after the last, and reports what became of it.
func later(wait time.Duration, outcomes *[]error, urls ...string) crawler.Middleware {
	return crawler.Middleware{Name: "later", Start: func(_ context.Context, crawl *crawler.Crawl, _ *crawler.Middleware) error {
		crawl.Go(func(ctx context.Context) error {
			for _, url := range urls {
				time.Sleep(wait)
				_, err := crawl.Fetch(ctx, crawler.Request{URL: url}, 0)
				*outcomes = append(*outcomes, err)
			}
			return nil
		})
		return nil
	}}
}

// A slowSink keeps the crawl from waking for a commit five times in each second of a simulated day.
type slowSink time.Duration

func (s slowSink) Write(context.Context, []crawler.Record) error {
	time.Sleep(time.Duration(s))
	return nil
}

func (slowSink) Close() error { return nil }

func TestRobotsOverTime(t *testing.T) {
	down, rules := crawlertest.Status(500), crawlertest.Text(noPrivate)
	for name, c := range map[string]struct {
		robots   http.Handler
		wait     time.Duration
		requests int
	}{
		"kept":                {rules, time.Hour, 1},
		"refreshed":           {crawlertest.InTurn(crawlertest.Text(""), rules), 25 * time.Hour, 3},
		"stale copy":          {crawlertest.InTurn(rules, down), 25 * time.Hour, 3},
		"failure tried again": {crawlertest.InTurn(down, rules), 2 * time.Minute, 2},
	} {
		inBubble(t, name, func(t *testing.T) {
			var got []error
			site := serve(t, "site.test", withRobots(c.robots))
			config := standard(sites(site), middleware.Retries(middleware.RetryOptions{Attempts: 1}), middleware.MaxDepth(0),
				middleware.Politeness(middleware.PolitenessOptions{PerHost: 1}), later(c.wait, &got, "http://site.test/open", "http://site.test/private"))
			config.Sinks = []crawler.Sink{slowSink(2 * c.wait)}
			crawlertest.Crawl(t, config, site.URL)
			same(t, "outcomes", fmt.Sprint(got), "[<nil> robots: robots.txt forbids it: Disallow: /private]")
			same(t, "requests for robots.txt", len(site.Hits("/robots.txt")), c.requests)
		})
	}
}

func TestRobotsLetsAnInnerHookFetchFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var loggedIn atomic.Bool
		login := crawler.Middleware{Name: "login", Start: func(_ context.Context, crawl *crawler.Crawl, m *crawler.Middleware) error {
			m.Fetch = func(ctx context.Context, req *crawler.Request, next crawler.Fetcher) (*crawler.Response, error) {
				if req.Side != "login" && !loggedIn.Load() {
					_, err := crawl.Fetch(ctx, crawler.Request{URL: "http://site.test/login"}, 0)
					loggedIn.Store(err == nil)
				}
				return next(ctx, req)
			}
			return nil
		}}
		site, _ := crawlSite(t, withRobots(crawlertest.Text(noPrivate)), login)
		wantPages(t, site, "/login", "/", "/open")
	})
}

func TestRobotsTags(t *testing.T) {
	meta := func(name, content string) http.Handler {
		return crawlertest.HTML(`<meta name="` + name + `" content="` + content + `"><a href="/next">next</a>`)
	}
	header := func(value string) http.Handler {
		return crawlertest.Header("X-Robots-Tag", value, crawlertest.Page("/next"))
	}
	for i, c := range []struct {
		page              http.Handler
		noIndex, noFollow bool
	}{
		{meta("ROBOTS", "NoIndex,follow"), true, false},
		{meta("robots", "none"), true, true},
		{meta("robots", "noindex nofollow"), true, true},
		{meta("Trawl", "nofollow"), false, true},
		{meta("otherbot", "none"), false, false},
		{meta("robots", "max-image-preview: none"), false, false},
		{header("nofollow"), false, true},
		{header("otherbot: noindex, nofollow"), false, false},
		{header("otherbot: nofollow, Trawl: noindex"), true, false},
		{header("trawl: max-image-preview:none, nofollow"), false, true},
		{header("unavailable_after: Friday, 25-Jun-10 15:00:00 PST, noindex"), true, false},
	} {
		inBubble(t, strconv.Itoa(i), func(t *testing.T) {
			site, result := crawlSite(t, crawlertest.Routes{"/": c.page})
			same(t, "noindex", result.Record(site.URL+"/").NoIndex, c.noIndex)
			same(t, "nofollow", len(site.Hits("/next")) == 0, c.noFollow)
		})
	}
}

func TestSideFetchSharesTheRobotsDownload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []error
		site, _ := crawlSite(t, withRobots(crawlertest.Delay(time.Second, crawlertest.Text(noPrivate))), later(time.Millisecond, &got, "http://site.test/private"))
		same(t, "outcome", fmt.Sprint(got), "[robots: robots.txt forbids it: Disallow: /private]")
		same(t, "requests for robots.txt", len(site.Hits("/robots.txt")), 1)
	})
}

func TestRobotsSizeLimit(t *testing.T) {
	long := crawlertest.Text(strings.Repeat("# filler\n", 100_000) + noPrivate)
	inBubble(t, "default", func(t *testing.T) {
		_, result := crawlSite(t, withRobots(long))
		same(t, "pages", result.Pages, 3)
		same(t, "warnings", len(result.Warnings), 1)
	})
	inBubble(t, "raised", func(t *testing.T) {
		_, result := crawlSite(t, withRobots(long), middleware.Robots(middleware.RobotsOptions{MaxSize: 1 << 20}))
		same(t, "pages", result.Pages, 2)
		same(t, "warnings", len(result.Warnings), 0)
	})
}
