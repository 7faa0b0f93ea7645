package sqlite_test

import (
	"database/sql"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/internal/sqltable/sqltest"
	"github.com/trawl/trawl/sinks/sqlite"
)

func database(t *testing.T, path string) sqltest.Database {
	return sqltest.Database{
		Open: func(itemsOnly bool) (crawler.DurableSink, error) {
			return sqlite.Open(t.Context(), path, sqlite.Options{ItemsOnly: itemsOnly})
		},
		Connect: func() (*sql.DB, error) { return sql.Open("sqlite", path) },
	}
}

func TestDurable(t *testing.T) {
	crawlertest.TestDurableSink(t, func(t *testing.T) crawlertest.SinkOutput {
		folder := t.TempDir()
		output := database(t, filepath.Join(folder, "out.db")).Output()
		output.Folder = folder
		return output
	})
}

func TestTables(t *testing.T) {
	sqltest.Run(t, func(t *testing.T) sqltest.Database { return database(t, filepath.Join(t.TempDir(), "out.db")) })
}

func TestSQLite3ReadsIt(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip("sqlite3 is not on PATH")
	}
	path := filepath.Join(t.TempDir(), "new folder", "50% #1.db")
	database(t, path).Crawl(t, sqltest.Sample())
	got, err := exec.Command("sqlite3", path, `pragma integrity_check;
		select status, date(fetched_at), hex(title), links ->> '$[0].url', price + 1 from pages join items on _url = url`).CombinedOutput()
	if want := "ok\n200|2026-01-02|610062EFBFBD095C0A|https://site.test/b|3.5\n"; err != nil || string(got) != want {
		t.Errorf("got %q, want %q: %v", got, want, err)
	}
}

func TestAnotherFileIsRefusedAndKept(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "notes.db"), strings.Repeat("not a database\n", 20)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := sqlite.Open(t.Context(), path, sqlite.Options{}); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("the error is %v", err)
	}
	if got, _ := os.ReadFile(path); string(got) != content {
		t.Errorf("the file holds %q", got)
	}
}

func TestAnUnusedDatabaseLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	sink, err := sqlite.Open(t.Context(), filepath.Join(folder, "a", "out.db"), sqlite.Options{})
	if err != nil || sink.Close() != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestAnUnusedSinkSparesAnothersRows(t *testing.T) {
	for step, name := range []string{"before the other begins", "after the other has written"} {
		t.Run(name, func(t *testing.T) {
			db := database(t, filepath.Join(t.TempDir(), "out.db"))
			unused, err := db.Open(false)
			if err != nil {
				t.Fatal(err)
			}
			used, err := db.Open(false)
			if err != nil {
				t.Fatal(err)
			}
			if step == 0 {
				err = unused.Close()
			}
			err = errors.Join(err, used.Restore(t.Context(), crawler.Checkpoint{}), used.Write(t.Context(), []crawler.Record{{URL: "a"}}))
			if step == 1 {
				err = errors.Join(err, unused.Close())
			}
			if err := errors.Join(err, used.Close()); err != nil {
				t.Fatal(err)
			}
			db.Want(t, "select url from pages", "a")
		})
	}
}

func TestARefusedResumeLeavesNothing(t *testing.T) {
	at := database(t, filepath.Join(t.TempDir(), "moved.db")).Crawl(t, sqltest.Sample())
	folder := t.TempDir()
	sink, err := sqlite.Open(t.Context(), filepath.Join(folder, "out.db"), sqlite.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(sink.Restore(t.Context(), at), sink.Close()); err == nil || !strings.Contains(err.Error(), "it has 0 of the 1") {
		t.Errorf("the error is %v", err)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}
