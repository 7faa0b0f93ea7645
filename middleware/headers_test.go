package middleware_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/middleware"
)

func TestHeadersStayWithTheSeeds(t *testing.T) {
	sent := map[string]string{}
	answer := crawler.Middleware{Name: "answer", Fetch: func(_ context.Context, req *crawler.Request, _ crawler.Fetcher) (*crawler.Response, error) {
		sent[req.URL] = req.Header.Get("X-Key")
		if req.URL == "https://b.test/" {
			return crawler.NewResponse(req, 302, http.Header{"Location": {"https://moved.test/"}}, nil), nil
		}
		body := `<a href="https://a.test/"></a><a href="https://a.test:8443/"></a><a href="http://b.test/"></a><a href="http://www.a.test/"></a>`
		return crawler.NewResponse(req, 200, http.Header{"Content-Type": {"text/html"}}, []byte(body)), nil
	}}
	config := standard(nil, middleware.Scope(middleware.ScopeAny), middleware.Headers(http.Header{"x-key": {"k"}}), answer)
	config.Concurrency = 1
	crawlertest.Crawl(t, config, "http://a.test/", "https://b.test/")
	for url, want := range map[string]string{
		"http://a.test/": "k", "http://a.test/robots.txt": "k", "https://a.test/": "k", "https://b.test/": "k",
		"https://a.test:8443/": "", "http://b.test/": "", "http://www.a.test/": "", "https://moved.test/": "",
	} {
		if got, ok := sent[url]; !ok || got != want {
			t.Errorf("%s: requested %v with %q, want %q", url, ok, got, want)
		}
	}
}

func TestHostAndUserAgent(t *testing.T) {
	site, result := crawlSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<title>%s</title>", r.Host)
	}), middleware.Headers(http.Header{"Host": {"virtual.test"}}))
	same(t, "host", result.Record(site.URL+"/").Title, "virtual.test")
	for _, hit := range site.Hits() {
		same(t, "the agent is trawl", strings.HasPrefix(hit.Header.Get("User-Agent"), "trawl/"), true)
	}
}
