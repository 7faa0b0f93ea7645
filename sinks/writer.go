package sinks

import (
	"context"
	"io"

	"github.com/trawl/trawl/crawler"
)

// A WriterSink writes each batch to an io.Writer as it comes, and never closes the writer.
type WriterSink struct{ document document }

// JSONL returns a sink that writes JSON Lines: one object on each line.
func JSONL(w io.Writer, opts ...Option) *WriterSink {
	return &WriterSink{document{format: &jsonFormat{}, items: newOptions(opts).items, to: w}}
}

// JSON returns a sink that writes one JSON array, which Close completes.
func JSON(w io.Writer, opts ...Option) *WriterSink {
	return &WriterSink{document{format: &jsonFormat{array: true}, items: newOptions(opts).items, to: w}}
}

// CSV returns a sink that writes a header and rows.
//
// Records have a column for each JSON field, in use or not, with error spread over error_kind and
// error_message. Lists and objects are JSON text. Text that a spreadsheet would run as a formula
// gets an apostrophe in front.
func CSV(w io.Writer, opts ...Option) *WriterSink {
	o := newOptions(opts)
	return &WriterSink{document{format: newCSV(o), items: o.items, to: w}}
}

// Write implements [crawler.Sink].
func (s *WriterSink) Write(_ context.Context, records []crawler.Record) error {
	return s.document.write(records)
}

// Close completes the document.
func (s *WriterSink) Close() error { return s.document.end() }
