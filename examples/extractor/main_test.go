package main

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/examples/internal/demo"
)

func TestListsTheBooks(t *testing.T) {
	seeds, stop := demo.Seeds(nil)
	defer stop()
	var out strings.Builder
	if err := run(t.Context(), &out, seeds); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`12.50 "Moby-Dick"`, `7.00 "Kidnapped"`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestBadPriceFailsItsPage(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.HTML("<p class=price>free</p>"))
	result := crawlertest.Crawl(t, crawler.Config{Extractors: []crawler.Extractor{books}}, site.URL)
	if err := result.Record(site.URL).Error; !errors.Is(err, strconv.ErrSyntax) {
		t.Errorf("got %v", err)
	}
}
