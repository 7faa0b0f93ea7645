package main

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
)

func storedURLs(path string) ([]string, error) {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	var urls sql.NullString
	err = db.QueryRow(`select group_concat(url, ' ') from titles`).Scan(&urls)
	return strings.Fields(urls.String), err
}

func TestTheSinkIsDurable(t *testing.T) {
	crawlertest.TestDurableSink(t, func(t *testing.T) crawlertest.SinkOutput {
		path := filepath.Join(t.TempDir(), "titles.db")
		return crawlertest.SinkOutput{
			Keeps: true,
			Open: func() (crawler.DurableSink, error) {
				db, err := sql.Open("sqlite", path)
				return &titleSink{db: db}, err
			},
			URLs: func() ([]string, error) { return storedURLs(path) },
		}
	})
}

func TestASecondRunAddsNothing(t *testing.T) {
	site, folder := crawlertest.NewSite(t, crawlertest.Tree(10, 3)), filepath.Join(t.TempDir(), "new")
	for range 2 {
		if err := run(t.Context(), folder, site.URL); err != nil {
			t.Fatal(err)
		}
		if urls, err := storedURLs(filepath.Join(folder, "titles.db")); err != nil || len(urls) != 10 {
			t.Errorf("the table holds %v: %v", urls, err)
		}
	}
}
