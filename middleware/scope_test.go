package middleware_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/internal/store/storetest"
	"github.com/trawl/trawl/middleware"
)

func TestScopeKinds(t *testing.T) {
	for _, c := range []struct {
		kind          middleware.ScopeKind
		seed, in, out string
	}{
		{middleware.ScopeHost, "http://a.test/x/", "https://a.test/ http://a.test/y?z", "http://a.test:8080/ http://www.a.test/"},
		{middleware.ScopeDomain, "http://www.shop.co.uk/", "https://shop.co.uk:8443/ http://a.b.shop.co.uk./", "http://other.co.uk/ http://myshop.co.uk/"},
		{middleware.ScopeDomain, "http://me.github.io/", "http://x.me.github.io/", "http://you.github.io/"},
		{middleware.ScopeDomain, "http://127.0.0.1/", "http://127.0.0.1:81/", "http://127.1.0.1/ http://[::1]/"},
		{middleware.ScopeDomain, "http://localhost/", "http://localhost:81/", "http://a.localhost/"},
		{middleware.ScopePrefix, "http://a.test/docs/index.html?x=/y", "https://a.test/docs/a/b http://a.test/docs?q", "http://a.test/docs2/ http://a.test/ http://b.test/docs/"},
		{middleware.ScopePrefix, "http://a.test/docs", "http://a.test/docs/a", "http://a.test/blog"},
		{middleware.ScopePrefix, "http://a.test/py/3.11", "http://a.test/py/3.11/a", "http://a.test/py/3.12/a"},
		{middleware.ScopePrefix, "http://a.test/", "http://a.test/a/b", "http://a.test.example/"},
	} {
		admit := started(t, middleware.Scope(c.kind), c.seed).Admit
		for url := range strings.FieldsSeq(c.in + " " + c.out) {
			req := link(url)
			same(t, fmt.Sprint(url, " in the ", c.kind, " of ", c.seed), admit(req) == nil, slices.Contains(strings.Fields(c.in), url))
			same(t, "allocations for "+url, testing.AllocsPerRun(10, func() { _ = admit(req) }), 0)
		}
	}
}

func TestScopeGrowsWithSeeds(t *testing.T) {
	inBubble(t, "where a seed lands, across a resume", func(t *testing.T) {
		home := serve(t, "new.test", crawlertest.Routes{"/": crawlertest.Page("/a"), "/a": crawlertest.Page("/b", "http://via.test/x"), "/b": crawlertest.Redirect(302, "http://via.test/y")})
		via := serve(t, "via.test", crawlertest.Routes{"/": crawlertest.Redirect(302, home.URL)})
		old := serve(t, "old.test", crawlertest.Routes{"/": crawlertest.Redirect(301, via.URL)})
		state := storetest.NewMemory()
		for _, pages := range []int{3, 100} {
			config := standard(sites(home, via, old), middleware.MaxPages(pages))
			config.State = state
			crawlertest.Crawl(t, config, old.URL)
		}
		wantPages(t, home, "/", "/a", "/b")
		wantPages(t, via, "/")
	})
	inBubble(t, "a seed added during the run", func(t *testing.T) {
		late := serve(t, "late.test", crawlertest.Page("/a"))
		var c *crawlertest.Crawler
		first := serve(t, "first.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			same(t, "adding", c.Add(crawler.Request{URL: late.URL}), nil)
		}))
		c = crawlertest.New(t, standard(sites(first, late)))
		c.Crawl(first.URL)
		wantPages(t, late, "/", "/a")
	})
}
