// Sqlsink crawls a site into a table of its own design, through a durable database/sql sink.
// Kill it and run it again: each page is in the table once.
//
//	go run ./examples/sqlsink FOLDER URL
package main

import (
	"context"
	"database/sql"
	"log"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/state/disk"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: sqlsink FOLDER URL")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, folder, seed string) error {
	db, err := sql.Open("sqlite", filepath.Join(folder, "titles.db"))
	if err != nil {
		return err
	}
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(),
		Extractors: []crawler.Extractor{extractors.Links()},
		Sinks:      []crawler.Sink{&titleSink{db: db}},
		State:      disk.New(filepath.Join(folder, "state")),
	})
	if err != nil {
		return err
	}
	_, err = c.Run(ctx, seed)
	return err
}
