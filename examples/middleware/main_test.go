package main

import (
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/examples/internal/demo"
	"github.com/trawl/trawl/extractors"
)

func TestSmallSiteFitsTheBudget(t *testing.T) {
	seeds, stop := demo.Seeds(nil)
	defer stop()
	var out strings.Builder
	if err := run(t.Context(), &out, seeds); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"finished: 4 pages"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestBudgetStopsTheCrawl(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{"/": crawlertest.Page("/big"), "/big": crawlertest.HTML("<a href=/more>" + strings.Repeat(" ", 1000))})
	result := crawlertest.Crawl(t, crawler.Config{
		Middleware: []crawler.Middleware{byteBudget(1000)},
		Extractors: []crawler.Extractor{extractors.Links()},
	}, site.URL)
	if result.Reason != "byte budget" || len(site.Hits()) != 2 {
		t.Errorf("ended as %q after %v", result.Reason, site.Targets())
	}
}
