package main

import (
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/examples/internal/demo"
)

func TestBuiltInSite(t *testing.T) {
	seeds, stop := demo.Seeds(nil)
	defer stop()
	var out strings.Builder
	if err := run(t.Context(), &out, seeds); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`/books/moby-dick "Moby-Dick"`, `/staff "robots: `, "pages: 4, redirects: 1, failed: 2"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestGivenURL(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{"/": crawlertest.HTML("<title>\x1b[31mRed</title>")})
	seeds, stop := demo.Seeds([]string{site.URL})
	defer stop()
	var out strings.Builder
	if err := run(t.Context(), &out, seeds); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{site.URL + `/ "\x1b[31mRed"`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}
