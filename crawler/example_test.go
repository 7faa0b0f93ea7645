package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/gocolly/colly/v2"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
)

// shop serves a front page, which links to a product and to a page that is missing.
func shop() *httptest.Server {
	return httptest.NewServer(crawlertest.Routes{
		"/":    crawlertest.Page("/tea", "/rum"),
		"/tea": crawlertest.HTML(`<article><h3>Tea</h3><p class="price">3.50</p></article>`),
	})
}

func Example() {
	site := shop()
	defer site.Close()

	type Product struct{ Name, Price string }
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(middleware.MaxDepth(3)),
		Extractors: []crawler.Extractor{extractors.Links()},
	})
	if err != nil {
		panic(err)
	}
	c.OnHTML("article", func(p *crawler.Page, e *colly.HTMLElement) error {
		p.Emit(Product{Name: e.ChildText("h3"), Price: e.ChildText(".price")})
		return nil
	})
	for record, err := range c.Records(context.Background(), site.URL) {
		if err != nil {
			panic(err)
		}
		for _, product := range crawler.ItemsOf[Product](record) {
			fmt.Println(product.Name, product.Price)
		}
	}
	// Output: Tea 3.50
}

func ExampleCrawler_Run() {
	site := shop()
	defer site.Close()

	c, err := crawler.New(crawler.Config{Middleware: middleware.Standard(), Extractors: []crawler.Extractor{extractors.Links()}})
	if err != nil {
		panic(err)
	}
	c.OnError(func(r crawler.Record) { fmt.Println(r.Error, errors.Is(r.Error, crawler.KindHTTP)) })
	summary, err := c.Run(context.Background(), site.URL)
	fmt.Println(summary.Reason, summary.Pages, summary.Failed, err)
	// Output:
	// http: 404 Not Found true
	// finished 2 1 <nil>
}

func ExamplePage_FollowRequest() {
	site := shop()
	defer site.Close()

	c, err := crawler.New(crawler.Config{Middleware: middleware.Standard()})
	if err != nil {
		panic(err)
	}
	c.OnHTML("a", func(p *crawler.Page, e *colly.HTMLElement) error {
		return p.FollowRequest(crawler.Request{URL: e.Attr("href"), Label: "product", Data: map[string]string{"link": e.Text}})
	}, crawler.Label(""))
	c.OnHTML("h3", func(p *crawler.Page, e *colly.HTMLElement) error {
		fmt.Println(e.Text, "was linked as", p.Request.Data["link"])
		return nil
	}, crawler.Label("product"))
	if _, err := c.Run(context.Background(), site.URL); err != nil {
		panic(err)
	}
	// Output: Tea was linked as /tea
}

func ExampleCrawler_Add() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<title>Results for %q</title>", r.PostFormValue("q"))
	}))
	defer site.Close()

	c, err := crawler.New(crawler.Config{Middleware: middleware.Standard()})
	if err != nil {
		panic(err)
	}
	err = c.Add(crawler.Request{
		Method: http.MethodPost, URL: site.URL + "/search", Body: []byte("q=tea"),
		Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
	})
	if err != nil {
		panic(err)
	}
	for record, err := range c.Records(context.Background()) {
		fmt.Println(record.Method, record.Title, err)
	}
	// Output: POST Results for "tea" <nil>
}

func ExampleMiddleware() {
	site := shop()
	defer site.Close()

	sober := crawler.Middleware{Name: "sober", Admit: func(req *crawler.Request) error {
		if strings.HasSuffix(req.URL, "/rum") {
			return errors.New("no spirits")
		}
		return nil
	}}
	c, err := crawler.New(crawler.Config{Middleware: middleware.Standard(sober), Extractors: []crawler.Extractor{extractors.Links()}})
	if err != nil {
		panic(err)
	}
	summary, err := c.Run(context.Background(), site.URL)
	fmt.Println(summary.Pages, summary.TurnedAway, err)
	// Output: 2 map[sober:1] <nil>
}

// colly's own callbacks see each exchange, robots.txt included.
func ExampleConfig_collector() {
	site := shop()
	defer site.Close()

	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(),
		Collector: func(c *colly.Collector) {
			c.OnRequest(func(r *colly.Request) { fmt.Println(r.Method, r.URL.Path) })
		},
	})
	if err != nil {
		panic(err)
	}
	if _, err := c.Run(context.Background(), site.URL+"/tea"); err != nil {
		panic(err)
	}
	// Output:
	// GET /robots.txt
	// GET /tea
}

func ExampleCrawler_Summary() {
	site := shop()
	defer site.Close()

	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(middleware.MaxPages(1)),
		Extractors: []crawler.Extractor{extractors.Must(extractors.Follow("a"))},
	})
	if err != nil {
		panic(err)
	}
	for record, err := range c.Records(context.Background(), site.URL) {
		fmt.Println(record.Status, err)
	}
	fmt.Println(c.Summary().Reason, c.Summary().Pending)
	// Output:
	// 200 <nil>
	// page limit 2
}
