package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/trawl/trawl/examples/internal/demo"
)

func TestListsOnlyPages(t *testing.T) {
	seeds, stop := demo.Seeds(nil)
	defer stop()
	var out strings.Builder
	if err := run(t.Context(), &out, seeds); err != nil {
		t.Fatal(err)
	}
	got := slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(out.String(), seeds[0], "")))
	if want := []string{"/", "/books", "/books/kidnapped", "/books/moby-dick"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
