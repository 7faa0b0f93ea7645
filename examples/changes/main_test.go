package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/crawlertest"
)

func TestListsEachChangeOnce(t *testing.T) {
	site, folder := crawlertest.NewSite(t, crawlertest.Routes{
		"/": crawlertest.InTurn(crawlertest.Page("/same", "/old"), crawlertest.Page("/same", "/new")),
		"*": crawlertest.Page(),
	}), t.TempDir()
	for night, want := range []string{"", "changed /\ngone /old\nnew /new\n", ""} {
		var out strings.Builder
		if err := run(t.Context(), &out, folder, site.URL); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(slices.Sorted(strings.Lines(strings.ReplaceAll(out.String(), site.URL, ""))), ""); got != want {
			t.Errorf("night %d: got %q, want %q", night, got, want)
		}
	}
}
