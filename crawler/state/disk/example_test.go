package disk_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/crawler/state/disk"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
)

func ExampleNew() {
	site := httptest.NewServer(crawlertest.Tree(10, 3))
	defer site.Close()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	for _, limit := range []int{4, 100} {
		c, err := crawler.New(crawler.Config{
			State:      disk.New(dir),
			Middleware: middleware.Standard(middleware.MaxPages(limit)),
			Extractors: []crawler.Extractor{extractors.Links()},
		})
		if err != nil {
			panic(err)
		}
		summary, err := c.Run(context.Background(), site.URL)
		fmt.Printf("%s: %d in this run, %d in all, %v\n", summary.Reason, summary.Recorded, summary.Pages, err)
	}
	// Output:
	// page limit: 4 in this run, 4 in all, <nil>
	// finished: 6 in this run, 10 in all, <nil>
}
