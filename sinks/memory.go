package sinks

import (
	"context"
	"slices"
	"sync"

	"github.com/trawl/trawl/crawler"
)

// Memory is a sink that keeps every record. The zero value is ready.
type Memory struct {
	mu      sync.Mutex
	records []crawler.Record
}

// Records returns the records so far, in the order of their arrival. It may be called during the crawl.
func (m *Memory) Records() []crawler.Record {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.records)
}

// Write implements [crawler.Sink].
func (m *Memory) Write(_ context.Context, records []crawler.Record) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.records = append(m.records, records...)
	return nil
}

// Close keeps the records.
func (*Memory) Close() error { return nil }
