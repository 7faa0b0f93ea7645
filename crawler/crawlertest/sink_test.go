package crawlertest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler"
)

// A listSink keeps a list of URLs wherever load and store put it. It is sound unless given a flaw.
type listSink struct {
	load    func() []string
	store   func([]string)
	flaw    string
	pending []string
}

func (s *listSink) Name() string { return "list" }

func (s *listSink) Restore(_ context.Context, at crawler.Checkpoint) error {
	urls := s.load()
	n, _ := strconv.Atoi(string(at.Position))
	switch {
	case s.flaw == "never discards", s.flaw == "keeps an old crawl" && at.Position == nil:
		n = len(urls)
	case s.flaw == "always starts empty":
		n = 0
	}
	s.store(urls[:min(n, len(urls))])
	return nil
}

func (s *listSink) Write(_ context.Context, records []crawler.Record) error {
	for _, r := range records {
		s.pending = append(s.pending, r.URL)
	}
	return nil
}

func (s *listSink) flush() {
	s.store(append(s.load(), s.pending...))
	s.pending = nil
}

func (s *listSink) Prepare(context.Context) ([]byte, error) {
	position := []byte(strconv.Itoa(len(s.load()) + len(s.pending)))
	switch s.flaw {
	case "flushes only in Close", "flushes only in Publish":
	case "has no position":
		position = nil
	default:
		s.flush()
	}
	return position, nil
}

func (s *listSink) Publish(context.Context) error {
	if s.flaw == "flushes only in Publish" {
		s.flush()
	}
	return nil
}

func (s *listSink) Close() error {
	if s.flaw != "needs a State" {
		s.flush()
	}
	return nil
}

// listOutput keeps the list in a file, or as a database would, out of the suite's reach.
func listOutput(t *testing.T, place, flaw string) SinkOutput {
	var output SinkOutput
	var table []string
	load, store := func() []string { return slices.Clone(table) }, func(urls []string) { table = urls }
	switch place {
	case "file":
		output.Folder = t.TempDir()
		path := filepath.Join(output.Folder, "urls")
		load = func() []string {
			text, _ := os.ReadFile(path)
			return strings.Fields(string(text))
		}
		store = func(urls []string) {
			if err := os.WriteFile(path, []byte(strings.Join(urls, "\n")), 0o600); err != nil {
				t.Error(err)
			}
		}
	case "database with Kill":
		output.Kill = func(crawler.DurableSink) {}
	}
	output.Open = func() (crawler.DurableSink, error) { return &listSink{load: load, store: store, flaw: flaw}, nil }
	output.URLs = func() ([]string, error) { return load(), nil }
	return output
}

func TestSinkSuiteTellsSoundFromBroken(t *testing.T) {
	caughtBy := map[string]string{
		"never discards":          "killed after Prepare",
		"keeps an old crawl":      "a new crawl begins afresh",
		"always starts empty":     "a resumed crawl continues",
		"flushes only in Close":   "killed after Publish",
		"flushes only in Publish": "killed after the state's commit",
		"has no position":         "no records",
		"needs a State":           "without a State",
	}
	cases := sinkCases()
	for _, place := range []string{"file", "database", "database with Kill"} {
		t.Run(place, func(t *testing.T) {
			TestDurableSink(t, func(t *testing.T) SinkOutput { return listOutput(t, place, "") })
			for flaw, name := range caughtBy {
				c := cases[slices.IndexFunc(cases, func(c sinkCase) bool { return c.name == name })]
				if c.try(t, listOutput(t, place, flaw)) == nil {
					t.Errorf("a sink that %s passed %q", flaw, name)
				}
			}
		})
	}
}
