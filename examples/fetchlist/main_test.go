package main

import (
	"strings"
	"testing"
	"time"

	"github.com/trawl/trawl/crawler/crawlertest"
)

func TestEachURLGetsItsLine(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{"/": crawlertest.Text("hello"), "/slow": crawlertest.Stall("")})
	urls := []string{site.URL, "nonsense", site.URL + "/missing", site.URL + "/slow"}
	var out strings.Builder
	if err := run(t.Context(), &out, urls, 2, time.Second); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"nonsense", site.URL + "/, 5 bytes", `/missing "http: 404`, "too slow " + site.URL + "/slow"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}
