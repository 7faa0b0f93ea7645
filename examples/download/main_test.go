package main

import (
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/crawlertest"
)

func TestShowsHeadersAndBody(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{"/": crawlertest.Redirect(302, "/page"), "/page": crawlertest.Header("X-Shop", "open", crawlertest.Text("one\x1b\ntwo"))})
	var out strings.Builder
	if err := run(t.Context(), &out, []string{site.URL}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"200 " + site.URL + "/page\n", "X-Shop: open\n", "\n\none\ntwo\n"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
	if err := run(t.Context(), &out, []string{site.URL + "/missing"}); err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("got %v for a missing page", err)
	}
}
