package postgres

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/internal/pgtest"
	"github.com/trawl/trawl/internal/sqltable/sqltest"
)

var update = flag.Bool("update", false, "dump tables of the current version anew, with pg_dump; never once that version is released")

// writeAt restores a sink to a checkpoint, and writes one more page, which is not committed.
func writeAt(t *testing.T, url string, checkpoint crawler.Checkpoint, page string) {
	sink, err := Open(t.Context(), url, Options{})
	must(t, err)
	defer sink.Close()
	record := sqltest.Sample()
	record.URL = page
	must(t, sink.Restore(t.Context(), checkpoint))
	must(t, sink.Write(t.Context(), []crawler.Record{record}))
}

func TestStoredTablesOfEveryVersionAreContinued(t *testing.T) {
	url := pgtest.Database(t)
	checkpoint := at(t, url).Crawl(t, sqltest.Sample())
	current := "testdata/version-" + pgtest.Column[string](t, url, "select version::text from trawl_output")[0]
	if *update {
		writeAt(t, url, checkpoint, "https://site.test/uncommitted")
		dump, err := exec.CommandContext(t.Context(), "pg_dump", "--inserts", "--no-owner", url).Output()
		must(t, err)
		position, err := json.Marshal(checkpoint)
		must(t, err)
		must(t, os.MkdirAll(current, 0o755))
		must(t, os.WriteFile(current+"/tables.sql", regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|SET .*|)\n`).ReplaceAll(dump, nil), 0o644))
		must(t, os.WriteFile(current+"/checkpoint.json", position, 0o644))
	}
	if _, err := os.Stat(current); err != nil {
		t.Fatal("the current version has no stored tables: run this test with -update")
	}
	fixtures, _ := filepath.Glob("testdata/version-*")
	for _, fixture := range fixtures {
		dump, err := os.ReadFile(fixture + "/tables.sql")
		must(t, err)
		position, err := os.ReadFile(fixture + "/checkpoint.json")
		must(t, err)
		var stored crawler.Checkpoint
		must(t, json.Unmarshal(position, &stored))
		db := emptied(t, url)
		pgtest.Exec(t, url, string(dump))

		writeAt(t, url, stored, "https://site.test/b")
		db.Want(t, "select url || ' ' || price from pages join items on _url = url order by 1", "https://site.test/a 2.5", "https://site.test/b 2.5")
	}
}
