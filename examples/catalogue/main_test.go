package main

import (
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/crawlertest"
)

func TestWritesEveryBook(t *testing.T) {
	site := crawlertest.NewSite(t, shop())
	var table, notes strings.Builder
	if err := run(t.Context(), &table, &notes, site.URL); err != nil {
		t.Fatal(err)
	}
	const want = `title,link,price,was,_url
Moby-Dick,/books/1,12.5,,/
Kidnapped,/books/2,7,9,/
"Typhoon, first edition",/books/3,1250,,/page/2
`
	if got := strings.NewReplacer(site.URL, "", "\r", "").Replace(table.String()); got != want || notes.String() != "The books cost £1269.50 in all.\n" {
		t.Errorf("got\n%s%s", got, &notes)
	}
}
