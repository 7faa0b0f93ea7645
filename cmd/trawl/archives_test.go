package main

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
)

func TestReplay(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/": crawlertest.Page("/ill", "/a"), "/ill": crawlertest.Status(500), "/a": crawlertest.Page("/deep"),
	})
	archive := filepath.Join(t.TempDir(), "a.warc.gz")
	trawl(t, "crawl", site.URL, "-o", archive, "--max-depth", "1", "--retries", "0").want(0)
	hits := len(site.Hits())

	records := trawl(t, "crawl", site.URL, "--replay", archive, "--delay", "1h").want(0).records()
	var missing, failed int
	for _, r := range records {
		if r.Attempts != 1 {
			t.Errorf("%s took %d attempts", r.URL, r.Attempts)
		}
		if errors.Is(r.Error, crawler.KindSkipped) {
			missing++
		} else if r.Status == 500 {
			failed++
		}
	}
	if len(records) != 4 || missing != 1 || failed != 1 || len(site.Hits()) != hits {
		t.Errorf("got %v, with %d requests", records, len(site.Hits())-hits)
	}

	content := contentOf(t, archive)
	trawl(t, "crawl", site.URL, "--replay", archive, "-o", archive).want(2, "also the input of --replay")
	trawl(t, "crawl", site.URL, "--replay", tempFile(t, "cut.warc.gz", content[:len(content)-20])).want(0, "cut short or damaged")
	trawl(t, "crawl", site.URL, "--replay", tempFile(t, "x.warc", "text")).want(1, "x.warc: it is not a WARC archive")
	trawl(t, "crawl", site.URL, "--replay", archive+".none").want(2, "--replay")
}
