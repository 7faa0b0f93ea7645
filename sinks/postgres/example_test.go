package postgres_test

import (
	"context"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
	"github.com/trawl/trawl/sinks/postgres"
)

func ExampleOpen() {
	ctx := context.Background()
	tables, err := postgres.Open(ctx, "postgres://trawl@db.example/crawls", postgres.Options{})
	if err != nil {
		panic(err)
	}
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(),
		Extractors: []crawler.Extractor{extractors.Links()},
		Sinks:      []crawler.Sink{tables},
	})
	if err != nil {
		panic(err)
	}
	if _, err := c.Run(ctx, "https://news.example/"); err != nil {
		panic(err)
	}
}
