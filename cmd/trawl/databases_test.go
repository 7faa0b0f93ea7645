package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/internal/pgtest"
)

func TestADatabaseForBothFlagsHoldsEachItemOnce(t *testing.T) {
	site, database := crawlertest.NewSite(t, crawlertest.Tree(5, 2)), pgtest.Database(t)
	alias := pgtest.NewProxy(t, database).URL + "&pool_max_conns=2"
	trawl(t, "crawl", site.URL, "-o", database, "-o", alias).want(statusUsage, "given twice")
	trawl(t, "crawl", site.URL, "--field", "name=title", "--items", alias, "-o", database, "--items", database).want(0)
	counts := pgtest.Column[int](t, database, "select count(*) from pages union all select count(name) from items")
	if !slices.Equal(counts, []int{5, 5}) {
		t.Errorf("pages and items number %v", counts)
	}
}

func TestABadDatabaseIsRefusedBeforeAnyRequest(t *testing.T) {
	site := anyPage(t)
	trawl(t, "crawl", site.URL, "-o", tempFile(t, "notes.db", strings.Repeat("notes ", 50))).want(1, "notes.db", "not a database")
	trawl(t, "crawl", site.URL, "-o", filepath.Join(tempFile(t, "file", ""), "a.parquet")).want(1, "a.parquet")
	trawl(t, "crawl", site.URL, "-o", "postgres://me:1/secret@db.test/d").want(2, "percent-encode").without("secret")

	proxy := pgtest.NewProxy(t, pgtest.Database(t))
	proxy.Cut()
	trawl(t, "crawl", site.URL, "-o", proxy.URL+"&password=secret").want(1, "output postgres://127.0.0.1:").without("secret")
	if hits := site.Targets(); len(hits) > 0 {
		t.Errorf("requested %v", hits)
	}
}
