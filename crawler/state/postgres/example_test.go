package postgres_test

import (
	"context"
	"os"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/state/postgres"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
	"github.com/trawl/trawl/sinks"
)

// Each process that runs this joins the same crawl.
func ExampleNew() {
	state, err := postgres.New("postgres://trawl@db.example/crawls", postgres.Options{Name: "news"})
	if err != nil {
		panic(err)
	}
	c, err := crawler.New(crawler.Config{
		State:      state,
		Middleware: middleware.Standard(middleware.Scope(middleware.ScopeDomain)),
		Extractors: []crawler.Extractor{extractors.Links()},
		Sinks:      []crawler.Sink{sinks.JSONL(os.Stdout)},
	})
	if err != nil {
		panic(err)
	}
	if _, err := c.Run(context.Background(), "https://news.example/"); err != nil {
		panic(err)
	}
}
