package sinks

import (
	"context"

	"github.com/trawl/trawl/crawler"
)

// Func makes a sink of a function, which is called for each record, from one goroutine. Its error
// ends the crawl.
type Func func(ctx context.Context, record crawler.Record) error

// Write calls f for each record, until it fails.
func (f Func) Write(ctx context.Context, records []crawler.Record) error {
	for _, record := range records {
		if err := f(ctx, record); err != nil {
			return err
		}
	}
	return nil
}

// Close does nothing.
func (Func) Close() error { return nil }
