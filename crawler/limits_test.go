package crawler_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gocolly/colly/v2"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors"
)

func gzipped(body string) http.Handler {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	io.WriteString(w, body)
	w.Close()
	return crawlertest.Header("Content-Encoding", "gzip", crawlertest.Text(packed.String()))
}

func chunked(body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.NewResponseController(w).Flush()
		io.WriteString(w, body)
	})
}

func TestMaxBody(t *testing.T) {
	const limit = 5000
	for name, serve := range map[string]func(string) http.Handler{
		"plain": func(body string) http.Handler { return crawlertest.Text(body) }, "gzip": gzipped, "chunked": chunked,
	} {
		site := crawlertest.NewSite(t, crawlertest.Routes{"/at": serve(strings.Repeat("x", limit)), "/past": serve(strings.Repeat("x", limit+1))})
		result := crawlertest.Crawl(t, crawler.Config{MaxBody: limit}, site.URL+"/at", site.URL+"/past")
		equal(t, name+" at the limit", result.Record(site.URL+"/at").Size, limit)
		equal(t, name+" past it", kindOf(result.Record(site.URL+"/past")), crawler.KindTooLarge)
	}
}

func TestMaxTagsBindsOnlyTheDOM(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/at": crawlertest.HTML(strings.Repeat("<br>", 100)), "/past": crawlertest.HTML(strings.Repeat("<br>", 101)),
	})
	config := crawler.Config{MaxTags: 100}
	equal(t, "without a DOM", kindOf(crawlertest.Crawl(t, config, site.URL+"/past").Record(site.URL+"/past")), "")

	config.Extractors = []crawler.Extractor{func(p *crawler.Page) error {
		_, err := p.Document()
		return err
	}}
	result := crawlertest.Crawl(t, config, site.URL+"/at", site.URL+"/past")
	equal(t, "at the limit", kindOf(result.Record(site.URL+"/at")), "")
	equal(t, "past it", kindOf(result.Record(site.URL+"/past")), crawler.KindTooLarge)
}

func TestMaxTagsBindsXML(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Content("application/xml", "<r>"+strings.Repeat("<a/>", 99)+"</r>"))
	fields, err := extractors.Fields("a", extractors.Field{Name: "text", Selector: "."})
	equal(t, "error", err, nil)
	byCallback := crawlertest.New(t, crawler.Config{MaxTags: 100})
	byCallback.OnXML("//a", func(*crawler.Page, *colly.XMLElement) error { return nil })
	byFields := crawlertest.New(t, crawler.Config{MaxTags: 100, Extractors: []crawler.Extractor{fields}})
	equal(t, "OnXML", kindOf(byCallback.Crawl(site.URL).Record(site.URL)), crawler.KindTooLarge)
	equal(t, "Fields", kindOf(byFields.Crawl(site.URL).Record(site.URL)), crawler.KindTooLarge)
}

func TestFetchHookCanTruncate(t *testing.T) {
	site := crawlertest.NewSite(t, gzipped("0123456789"))
	config := following(crawler.Middleware{Name: "head", Fetch: func(ctx context.Context, req *crawler.Request, next crawler.Fetcher) (*crawler.Response, error) {
		req.MaxBody, req.Truncate = 4, true
		return next(ctx, req)
	}})
	c := crawlertest.New(t, config)
	c.OnResponse(func(p *crawler.Page) error {
		p.Emit(fmt.Sprintf("%s %v", p.Source(), p.Response.Truncated))
		return nil
	})
	inOrder(t, "body", crawler.ItemsOf[string](c.Crawl(site.URL).Record(site.URL)), "0123 true")
}

func TestMaxHeader(t *testing.T) {
	padded := func(n int) http.Handler {
		page := crawlertest.Page()
		for range n / 500 {
			page = crawlertest.Header("X-Pad", strings.Repeat("x", 480), page)
		}
		return page
	}
	for _, options := range [][]crawlertest.Option{nil, {crawlertest.TLS()}} {
		site := crawlertest.NewSite(t, crawlertest.Routes{"/below": padded(7500), "/above": padded(9000)}, options...)
		result := crawlertest.Crawl(t, crawler.Config{MaxHeader: 8000, Concurrency: 1, Transport: crawlertest.Transport(site)}, site.URL+"/below", site.URL+"/above")
		equal(t, site.URL+" below", kindOf(result.Record(site.URL+"/below")), "")
		equal(t, site.URL+" above", kindOf(result.Record(site.URL+"/above")), crawler.KindTooLarge)
	}
}

func TestMaxURL(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{"/": crawlertest.Page("/1234", "/12345", "/r"), "/r": crawlertest.Redirect(302, "/123456"), "*": crawlertest.Page("/12345")})
	config := following()
	config.MaxURL = len(site.URL + "/1234")
	equal(t, "turned away", crawlertest.Crawl(t, config, site.URL).TurnedAway["url-length"], 2)
	requested(t, site, "/", "/1234", "/r")
}

func TestMaxLinksCountsDistinctURLs(t *testing.T) {
	for limit, turnedAway := range map[int]int64{3: 0, 2: 1} {
		site := crawlertest.NewSite(t, crawlertest.Routes{"/": crawlertest.Page("/a", "/a", "/b", "/c", "/a", "/c", "/c"), "*": crawlertest.Page()})
		config := following()
		config.MaxLinks = limit
		result := crawlertest.Crawl(t, config, site.URL)
		equal(t, "pages", result.Pages, int64(1+limit))
		equal(t, "turned away", result.TurnedAway["link-limit"], turnedAway)
		equal(t, "warnings", len(result.Warnings), int(turnedAway))
	}
}

func TestMaxRedirects(t *testing.T) {
	routes := crawlertest.Routes{"/0": crawlertest.Page()}
	for i := 1; i <= 4; i++ {
		routes[fmt.Sprint("/", i)] = crawlertest.Redirect(302, fmt.Sprint("/", i-1))
	}
	site := crawlertest.NewSite(t, routes)
	at := crawlertest.Crawl(t, crawler.Config{MaxRedirects: 3}, site.URL+"/3")
	inOrder(t, "at the limit", []int64{at.Redirects, at.Pages, at.Failed}, 3, 1, 0)
	past := crawlertest.Crawl(t, crawler.Config{MaxRedirects: 3}, site.URL+"/4")
	inOrder(t, "past it", []int64{past.Entered, past.Failures[crawler.KindRedirectLoop]}, 4, 4)
}

func TestConcurrencyIsReachedAndNotPassed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := following()
		config.Concurrency = 5
		site := inMemory(t, &config, crawlertest.Delay(time.Second, crawlertest.Tree(21, 20)))
		equal(t, "elapsed", crawlertest.Crawl(t, config, site.URL).Elapsed, 5*time.Second)
		equal(t, "peak", site.Peak(), 5)
	})
}

func TestPageLimitIsExact(t *testing.T) {
	for _, limit := range []int64{0, 1, 2, 17, 59, 60, 61} {
		site := crawlertest.NewSite(t, crawlertest.Routes{"/1": crawlertest.InTurn(crawlertest.Status(500), crawlertest.Tree(60, 8)), "*": crawlertest.Tree(60, 8)})
		result := crawlertest.Crawl(t, following(pageLimit(limit), retrying(2)), site.URL)
		addsUp(t, result)
		equal(t, "pages", result.Pages, min(limit, 60))
		equal(t, "requests", int64(len(site.Hits())), min(limit, 60)+result.Retries)
		equal(t, fmt.Sprint("ended by a limit of ", limit), result.Reason == crawler.ReasonPageLimit, limit < 60)
	}
}

func TestPageLimitInsideAChainKeepsItsRecords(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{"/": crawlertest.Redirect(302, "/a"), "/a": crawlertest.Redirect(302, "/b"), "/b": crawlertest.Page()})
	result := crawlertest.Crawl(t, following(pageLimit(2)), site.URL)
	addsUp(t, result)
	equal(t, "redirects", result.Redirects, 2)
	requested(t, site, "/", "/a")
}
