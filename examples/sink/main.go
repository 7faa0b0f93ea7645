// Sink shows an output of one's own: a sitemap in text form, with one URL on each line.
//
//	go run ./examples/sink [URL] > sitemap.txt
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"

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

// sitemap is a crawler.Sink. The crawler calls it from one goroutine, so it needs no lock.
type sitemap struct{ out *bufio.Writer }

// Write is given each batch of records. Its error ends the crawl.
func (s sitemap) Write(_ context.Context, records []crawler.Record) error {
	for _, r := range records {
		if r.Error != nil || r.Redirect != "" || r.NoIndex {
			continue
		}
		if _, err := fmt.Fprintln(s.out, r.URL); err != nil {
			return err
		}
	}
	return nil
}

// Close is called once, however the crawl ends.
func (s sitemap) Close() error { return s.out.Flush() }

func run(ctx context.Context, out io.Writer, seeds []string) error {
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(middleware.MaxPages(1000)),
		Extractors: []crawler.Extractor{extractors.Links()},
		Sinks:      []crawler.Sink{sitemap{bufio.NewWriter(out)}},
	})
	if err != nil {
		return err
	}
	_, err = c.Run(ctx, seeds...)
	return err
}
