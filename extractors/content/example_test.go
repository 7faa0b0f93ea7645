package content_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"

	"golang.org/x/net/html"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors/content"
	"github.com/trawl/trawl/middleware"
)

func ExampleMarkdown() {
	site := httptest.NewServer(crawlertest.Routes{"/": crawlertest.HTML(`
		<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>
		<main><h1>Brewing</h1><p>Warm the pot, then give black tea <em>four</em> minutes.</p></main>`)})
	defer site.Close()

	c, err := crawler.New(crawler.Config{Middleware: middleware.Standard(), Extractors: []crawler.Extractor{content.Markdown()}})
	if err != nil {
		panic(err)
	}
	for record, err := range c.Records(context.Background(), site.URL) {
		if err != nil {
			panic(err)
		}
		fmt.Println(record.Markdown)
	}
	// Output:
	// # Brewing
	//
	// Warm the pot, then give black tea *four* minutes.
}

func ExampleExtract() {
	document, err := html.Parse(strings.NewReader(`<nav><a href="/">Home</a></nav><main><p>Warm the pot first.</p></main>`))
	if err != nil {
		panic(err)
	}
	fmt.Println(content.Extract(document, "https://tea.example/brewing").Text())
	// Output: Warm the pot first.
}
