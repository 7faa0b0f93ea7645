package main

import (
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/crawlertest"
)

func TestReadsEveryPage(t *testing.T) {
	var out strings.Builder
	err := run(t.Context(), &out, crawlertest.NewSite(t, harbour()).URL+"/landings")
	if want := "9007199254740993 1 May Kittiwake [cod ling]\n9007199254740994 2 May Fulmar [hake]\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v", &out, err)
	}
}
