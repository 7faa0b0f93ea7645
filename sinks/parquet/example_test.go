package parquet_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
	"github.com/trawl/trawl/sinks/parquet"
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

	file, err := parquet.Open(filepath.Join(dir, "shop.parquet"), parquet.Options{})
	if err != nil {
		panic(err)
	}
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(),
		Extractors: []crawler.Extractor{extractors.Links()},
		Sinks:      []crawler.Sink{file},
	})
	if err != nil {
		panic(err)
	}
	if _, err := c.Run(ctx, site.URL); err != nil {
		panic(err)
	}
	fmt.Println(os.ReadDir(dir))
	// Output: [- shop.parquet] <nil>
}
