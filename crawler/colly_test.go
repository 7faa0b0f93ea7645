package crawler_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/gocolly/colly/v2"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/middleware"
)

// A program that is moved over should read what it read under colly, wherever its callbacks are.
func TestCallbacksReadWhatTheyDoUnderColly(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/":     crawlertest.HTML(`<a href="/tea">Teas</a> <a href="/old">Moved</a> <a href="/gone">Gone</a>`),
		"/tea":  crawlertest.HTML(`<h1>Tea</h1>`),
		"/old":  crawlertest.Redirect(http.StatusFound, "/new"),
		"/new":  crawlertest.HTML(`<h1>New</h1>`),
		"/gone": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { respondHTML(w, http.StatusNotFound, `<h1>Sorry</h1>`) }),
	})
	var read []string
	link := func(e *colly.HTMLElement) {
		e.Request.Ctx.Put("link", e.Text)
		_ = e.Request.Visit(e.Attr("href")) // colly returns the 404
	}
	heading := func(e *colly.HTMLElement) {
		read = append(read, fmt.Sprint(e.Text, " from ", e.Request.Ctx.Get("link"), " at ", e.Request.Depth))
	}
	setUp := func(c *colly.Collector) {
		c.OnHTML("a", link)
		c.OnHTML("h1", heading)
		c.OnError(func(r *colly.Response, _ error) {
			read = append(read, fmt.Sprint(r.StatusCode, " from ", r.Ctx.Get("link")))
		})
	}
	for name, crawl := range map[string]func(){
		"colly alone": func() {
			c, transport := colly.NewCollector(), &http.Transport{}
			defer transport.CloseIdleConnections()
			c.WithTransport(transport)
			setUp(c)
			equal(t, "Visit", c.Visit(site.URL), nil)
		},
		"Config.Collector": func() {
			result := crawlertest.Crawl(t, crawler.Config{Concurrency: 1, Collector: setUp}, site.URL)
			equal(t, "data in a record", len(result.Record(site.URL+"/tea").Data), 0)
		},
		"Crawler.OnHTML": func() {
			c := crawlertest.New(t, crawler.Config{Concurrency: 1})
			c.OnHTML("a", func(_ *crawler.Page, e *colly.HTMLElement) error { link(e); return nil })
			c.OnHTML("h1", func(_ *crawler.Page, e *colly.HTMLElement) error { heading(e); return nil })
			status := c.Crawl(site.URL).Record(site.URL + "/gone").Status
			read = append(read, fmt.Sprint(status, " from Gone"))
		},
	} {
		read = nil
		crawl()
		slices.Sort(read)
		equal(t, name, strings.Join(read, "; "), "404 from Gone; New from Moved at 2; Tea from Teas at 2")
	}
}

func TestRobotsAreReadForTheCollectorsAgent(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{"/robots.txt": crawlertest.Text("User-agent: mine\nDisallow: /"), "/": crawlertest.Page()})
	config := crawler.Config{Middleware: middleware.Standard(), Collector: colly.UserAgent("mine/1")}
	equal(t, "kind", kindOf(crawlertest.Crawl(t, config, site.URL).Record(site.URL+"/")), crawler.KindRobots)
}

func TestCollectorVisitInACallbackFailsTheRun(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Page("/a"))
	_, err := crawlertest.New(t, crawler.Config{Collector: func(c *colly.Collector) {
		c.OnHTML("a", func(e *colly.HTMLElement) { _ = c.Visit(e.Request.AbsoluteURL(e.Attr("href"))) })
	}}).Try(t.Context(), site.URL)
	mentions(t, err, "use Request.Visit")
	requested(t, site, "/")
}

func respondHTML(w http.ResponseWriter, status int, markup string) {
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(status)
	w.Write([]byte(markup))
}

func TestCtxValueThatCannotFollowAVisitIsNamed(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Page("/a"))
	c := crawlertest.New(t, crawler.Config{Collector: func(c *colly.Collector) {
		c.OnRequest(func(r *colly.Request) { r.Ctx.Put("count", 7) })
	}})
	c.OnHTML("a", func(_ *crawler.Page, e *colly.HTMLElement) error {
		equal(t, "the value on its own page", fmt.Sprint(e.Request.Ctx.GetAny("count")), "7")
		return e.Request.Visit(e.Attr("href"))
	})
	result := c.Crawl(site.URL)
	if result.Pages != 2 || len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], `"count"`) {
		t.Errorf("got %d pages and the warnings %q", result.Pages, result.Warnings)
	}
}
