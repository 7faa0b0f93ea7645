package crawler_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/gocolly/colly/v2"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
)

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func TestConnectionsAreReused(t *testing.T) {
	for proto, options := range map[string][]crawlertest.Option{"HTTP/1.1": nil, "HTTP/2.0": {crawlertest.TLS(), crawlertest.Host("secure.test")}} {
		site := crawlertest.NewSite(t, crawlertest.Routes{"/7": crawlertest.Redirect(302, "/missing"), "*": crawlertest.Tree(40, 40)}, options...)
		config := following()
		config.Concurrency, config.Transport = 1, crawlertest.Transport(site)
		equal(t, "records", crawlertest.Crawl(t, config, site.URL).Recorded, 41)
		equal(t, "protocol", site.Hits()[0].Proto, proto)
		// On a busy machine net/http now and then drops a connection whose writer is 50 ms late to report.
		if got := site.Connections(); got > 4 {
			t.Errorf("%s took %d connections for 41 requests", proto, got)
		}
	}
}

func TestHTTP2SharesAConnectionAndSurvivesAResetStream(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{"/20": crawlertest.Cut("<p>"), "*": crawlertest.Tree(60, 60)}, crawlertest.TLS())
	config := following()
	config.Transport = crawlertest.Transport(site)
	result := crawlertest.Crawl(t, config, site.URL)
	equal(t, "pages", result.Pages, 59)
	equal(t, "kind", kindOf(result.Record(site.URL+"/20")), crawler.KindProtocol)
	equal(t, "connections", site.Connections(), 1)
}

func TestTransportCanBeReplaced(t *testing.T) {
	config := following()
	config.Transport = func(*http.Transport) http.RoundTripper {
		return roundTripFunc(func(req *http.Request) (*http.Response, error) {
			switch req.URL.Path {
			case "/panic":
				panic(errBoom)
			case "/error":
				return nil, crawler.Errorf(crawler.KindBlocked, "walled")
			}
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("<a href=/panic></a><a href=/error></a>"))}, nil
		})
	}
	result := crawlertest.Crawl(t, config, "http://no.invalid/")
	equal(t, "pages", result.Pages, 1)
	equal(t, "panic", kindOf(result.Record("http://no.invalid/panic")), crawler.KindExtract)
	equal(t, "error", kindOf(result.Record("http://no.invalid/error")), crawler.KindBlocked)
}

func TestCollectorCallbacksWork(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{"/": crawlertest.Page("/a", "/abort", "/panic"), "*": crawlertest.Page()})
	result := crawlertest.Crawl(t, crawler.Config{Collector: func(c *colly.Collector) {
		c.UserAgent = "mine/1"
		c.OnRequest(func(r *colly.Request) {
			r.Headers.Set("X-Path", r.URL.Path)
			switch r.URL.Path {
			case "/abort":
				r.Abort()
			case "/panic":
				panic(errBoom)
			}
		})
		c.OnHTML("a", func(e *colly.HTMLElement) { equal(t, "Visit", e.Request.Visit(e.Attr("href")), nil) })
	}}, site.URL)
	requested(t, site, "/", "/a")
	header := site.Hits("/a")[0].Header
	equal(t, "headers", header.Get("User-Agent")+" "+header.Get("X-Path"), "mine/1 /a")
	equal(t, "aborted", kindOf(result.Record(site.URL+"/abort")), crawler.KindSkipped)
	equal(t, "panicked", kindOf(result.Record(site.URL+"/panic")), crawler.KindExtract)
}

func TestCollectorSettingThatCannotBeHonouredIsNamed(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Page())
	_, err := crawlertest.New(t, crawler.Config{Collector: func(c *colly.Collector) { c.MaxDepth = 2 }}).Try(t.Context(), site.URL)
	mentions(t, err, "MaxDepth")
	requested(t, site)
}
