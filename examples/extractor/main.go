// Extractor shows an extractor of one's own, which reads typed items from pages.
//
//	go run ./examples/extractor [URL]
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/examples/internal/demo"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
)

func main() {
	seeds, stop := demo.Seeds(os.Args[1:])
	err := run(context.Background(), os.Stdout, seeds)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

type book struct {
	Title string
	Price float64
}

// books is a crawler.Extractor. Its error fails the one page, and the crawl goes on.
func books(p *crawler.Page) error {
	if !p.Response.IsHTML() {
		return nil
	}
	document, err := p.Document()
	if err != nil {
		return err
	}
	label := document.Find(".price").First()
	if label.Length() == 0 {
		return nil
	}
	price, err := strconv.ParseFloat(strings.TrimSpace(label.Text()), 64)
	if err != nil {
		return fmt.Errorf("price: %w", err)
	}
	p.Emit(book{Title: document.Find("h1").Text(), Price: price})
	return nil
}

func run(ctx context.Context, out io.Writer, seeds []string) error {
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(middleware.MaxPages(50)),
		Extractors: []crawler.Extractor{extractors.Links(), books},
	})
	if err != nil {
		return err
	}
	c.OnError(func(r crawler.Record) { fmt.Fprintf(out, "failed %s %q\n", r.URL, r.Error) })
	for record, err := range c.Records(ctx, seeds...) {
		if err != nil {
			return err
		}
		for _, b := range crawler.ItemsOf[book](record) {
			fmt.Fprintf(out, "%6.2f %q\n", b.Price, b.Title)
		}
	}
	return nil
}
