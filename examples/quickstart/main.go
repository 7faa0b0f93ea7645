// Quickstart crawls up to 50 pages of a site and prints what it finds. Without a URL it crawls
// a small local site.
//
//	go run ./examples/quickstart [URL]
package main

import (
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

func run(ctx context.Context, out io.Writer, seeds []string) error {
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(middleware.MaxPages(50)), // scope, robots.txt, politeness, retries
		Extractors: []crawler.Extractor{extractors.Links()},
	})
	if err != nil {
		return err
	}
	for record, err := range c.Records(ctx, seeds...) {
		// %q keeps a site's control characters out of the terminal.
		switch {
		case err != nil:
			return err
		case record.Error != nil:
			fmt.Fprintf(out, "failed    %s %q\n", record.URL, record.Error)
		case record.Redirect != "":
			fmt.Fprintf(out, "redirect  %s %q\n", record.URL, record.Redirect)
		default:
			fmt.Fprintf(out, "page      %s %q\n", record.URL, record.Title)
		}
	}
	stats := c.Stats()
	fmt.Fprintf(out, "pages: %d, redirects: %d, failed: %d\n", stats.Pages, stats.Redirects, stats.Failed)
	return nil
}
