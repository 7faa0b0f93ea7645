package view_test

import (
	"context"
	"log"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/crawler/history"
	"github.com/trawl/trawl/crawler/history/view"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
)

func ExampleExplanation() {
	site := httptest.NewServer(crawlertest.Routes{"/": crawlertest.Page("/files"), "/files": crawlertest.Page("/all.zip")})
	defer site.Close()

	ctx := context.Background()
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(middleware.Exclude(regexp.MustCompile(`\.zip$`))),
		Extractors: []crawler.Extractor{extractors.Links()},
		History:    true,
	})
	check(err)
	_, err = c.Run(ctx, site.URL)
	check(err)

	crawl, err := history.Open(ctx, c.State())
	check(err)
	defer crawl.Close()
	x, err := crawl.Explain(ctx, "/all.zip")
	check(err)

	var text strings.Builder
	check(view.Explanation(&text, x))
	_, _ = os.Stdout.WriteString(strings.ReplaceAll(text.String(), site.URL, ""))
	// Output:
	// /all.zip
	// Turned away by exclude: matches \.zip$
	//
	//   Depth     2
	//   Found on  /files
	//
	// Path from a seed
	//   0  / (200)
	//   1  /files (200)
	//   2  /all.zip (turned away by exclude)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
