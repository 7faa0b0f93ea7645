// Catalogue reads a paged catalogue into typed structs, and writes them as CSV.
//
//	go run ./examples/catalogue
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
	"github.com/trawl/trawl/sinks"
)

// A book's css tags say where its values are, and its json tags name the columns.
type book struct {
	Title string   `css:"h3" json:"title"`
	Link  string   `css:"h3 a@href" json:"link"`
	Price float64  `css:".price" json:"price"`
	Was   *float64 `css:"del" json:"was"`
}

func main() {
	site := httptest.NewServer(shop())
	err := run(context.Background(), os.Stdout, os.Stderr, site.URL)
	site.Close()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, table, notes io.Writer, seed string) error {
	books := extractors.Must(extractors.Items[book]("li.book"))
	nextPage := extractors.Must(extractors.Follow("a.next"))
	total := 0.0
	addUp := sinks.Func(func(_ context.Context, record crawler.Record) error {
		for _, b := range crawler.ItemsOf[book](record) {
			total += b.Price
		}
		return nil
	})
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(),
		Extractors: []crawler.Extractor{books, nextPage},
		Sinks:      []crawler.Sink{sinks.CSV(table, sinks.ItemsOnly()), addUp},
	})
	if err != nil {
		return err
	}
	summary, err := c.Run(ctx, seed)
	if err != nil {
		return err
	}
	for _, warning := range summary.Warnings { // such as a field that has stopped matching
		fmt.Fprintln(notes, "warning:", warning)
	}
	fmt.Fprintf(notes, "The books cost £%.2f in all.\n", total)
	return nil
}
