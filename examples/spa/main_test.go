package main

import (
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/browser"
)

func TestBuiltInShop(t *testing.T) {
	if _, err := browser.Find(""); err != nil {
		t.Skip(err)
	}
	var out strings.Builder
	if err := run(t.Context(), &out, nil); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"Moby-Dick" costs "12.50"`, `"Kidnapped" costs "7.00"`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}
