// Fetchlist fetches a list of URLs, a few at a time, and prints each as it finishes. One that
// fails or takes too long gets its error, and the rest go on.
//
//	go run ./examples/fetchlist [-concurrency 8] [-timeout 10s] [URL...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/examples/internal/demo"
	"github.com/trawl/trawl/middleware"
)

func main() {
	concurrency := flag.Int("concurrency", 8, "requests in flight")
	timeout := flag.Duration("timeout", 10*time.Second, "time allowed for each request")
	flag.Parse()

	urls, stop := demo.Seeds(flag.Args())
	err := run(context.Background(), os.Stdout, urls, *concurrency, *timeout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, urls []string, concurrency int, timeout time.Duration) error {
	c, err := crawler.New(crawler.Config{
		Middleware:  middleware.Standard(middleware.Retries(middleware.RetryOptions{Attempts: 1})),
		Concurrency: concurrency,
		Timeout:     timeout,
	})
	if err != nil {
		return err
	}
	// Run refuses a list that has a bad URL. Adding them one by one lets the others go ahead.
	for _, url := range urls {
		if err := c.Add(crawler.Request{URL: url}); err != nil {
			fmt.Fprintf(out, "invalid  %q\n", err)
		}
	}
	for record, err := range c.Records(ctx) {
		switch {
		case err != nil:
			return err
		case errors.Is(record.Error, crawler.KindTimeout):
			fmt.Fprintf(out, "too slow %s\n", record.URL)
		case record.Error != nil:
			fmt.Fprintf(out, "failed   %s %q\n", record.URL, record.Error)
		default:
			fmt.Fprintf(out, "%-8d %s, %d bytes in %.0f ms\n", record.Status, record.URL, record.Size, record.DurationMS)
		}
	}
	return nil
}
