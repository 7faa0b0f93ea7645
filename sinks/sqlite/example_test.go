package sqlite_test

import (
	"context"
	"database/sql"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
	"github.com/trawl/trawl/sinks/sqlite"
)

func ExampleOpen() {
	ctx := context.Background()
	site := httptest.NewServer(crawlertest.Routes{"/": crawlertest.Page("/tea", "/rum"), "/tea": crawlertest.Page()})
	defer site.Close()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	path := filepath.Join(dir, "shop.db")
	tables, err := sqlite.Open(ctx, path, sqlite.Options{})
	if err != nil {
		panic(err)
	}
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(),
		Extractors: []crawler.Extractor{extractors.Links()},
		Sinks:      []crawler.Sink{tables},
	})
	if err != nil {
		panic(err)
	}
	if _, err := c.Run(ctx, site.URL); err != nil {
		panic(err)
	}

	db, err := sql.Open("sqlite", path)
	if err != nil {
		panic(err)
	}
	defer db.Close()
	var failed, all int
	err = db.QueryRowContext(ctx, "select count(error_kind), count(*) from pages").Scan(&failed, &all)
	fmt.Println(failed, "of", all, "failed", err)
	// Output: 1 of 3 failed <nil>
}
