// Spa reads the prices from a shop whose pages are empty until their script has run. It needs
// Chromium. Without a URL it crawls a small local shop.
//
//	go run ./examples/spa [URL]
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"

	"github.com/gocolly/colly/v2"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/browser"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
)

type book struct{ name, price string }

func main() {
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, seeds []string) error {
	if len(seeds) == 0 {
		local := httptest.NewServer(shop())
		defer local.Close()
		seeds = []string{local.URL}
	}
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(
			middleware.MaxPages(50),
			browser.Render(browser.Options{When: browser.NeedsScript}), // plain pages skip the browser
		),
		Extractors: []crawler.Extractor{extractors.Links()},
	})
	if err != nil {
		return err
	}
	c.OnHTML("article", func(p *crawler.Page, e *colly.HTMLElement) error {
		p.Emit(book{e.ChildText("h1"), e.ChildText(".price")})
		return nil
	})
	for record, err := range c.Records(ctx, seeds...) {
		if err != nil {
			return err
		}
		for _, b := range crawler.ItemsOf[book](record) {
			fmt.Fprintf(out, "%q costs %q\n", b.name, b.price)
		}
	}
	return nil
}
