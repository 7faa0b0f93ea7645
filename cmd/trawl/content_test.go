package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/crawlertest"
)

func TestTextMarkdownAndDuplicates(t *testing.T) {
	page := crawlertest.HTML(`<nav><a href="/copy">Menu</a></nav><h1>Guide</h1>`)
	site := crawlertest.NewSite(t, crawlertest.Routes{"/": page, "/copy": page})
	records := trawl(t, "crawl", site.URL, "--with", "text,markdown", "--dedupe", "near").want(0).records()
	if home := records[site.URL+"/"]; home.Text != "Guide" || home.Markdown != "# Guide" || records[site.URL+"/copy"].DuplicateOf != home.URL {
		t.Errorf("got %+v", records)
	}

	dir := t.TempDir()
	trawl(t, "crawl", site.URL, "--with", "markdown", "-o", dir+"/").want(0)
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*.md"))
	if len(files) != 2 || strings.TrimSpace(contentOf(t, files[0])) != "# Guide" {
		t.Errorf("found %v", files)
	}
}

func TestContentFlagsAreChecked(t *testing.T) {
	site := anyPage(t)
	trawl(t, "crawl", site.URL, "--dedupe", "fuzzy").want(2, "exact")
	trawl(t, "crawl", site.URL, "--similarity", "90").want(2, "--dedupe near")
	trawl(t, "crawl", site.URL, "--dedupe", "near", "--similarity", "101").want(2, "70 to 100")
	trawl(t, "crawl", site.URL, "--pdf-memory", "1MiB").want(2, "32MiB")
	wantFetched(t, site)
}
