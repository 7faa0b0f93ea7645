package dedupe_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/extractors/dedupe"
	"github.com/trawl/trawl/middleware"
)

func ExampleExact() {
	article := crawlertest.HTML("<p>Warm the pot, then give black tea four minutes.</p>")
	site := httptest.NewServer(crawlertest.Routes{"/": crawlertest.Page("/tea", "/tea?print"), "/tea": article, "/tea?print": article})
	defer site.Close()

	c, err := crawler.New(crawler.Config{
		Middleware:  middleware.Standard(dedupe.Exact()),
		Extractors:  []crawler.Extractor{extractors.Links()},
		Concurrency: 1, // so that the first link is the original
	})
	if err != nil {
		panic(err)
	}
	for record, err := range c.Records(context.Background(), site.URL) {
		if err != nil {
			panic(err)
		}
		if record.DuplicateOf != "" {
			fmt.Println(strings.TrimPrefix(record.URL, site.URL), "repeats", strings.TrimPrefix(record.DuplicateOf, site.URL))
		}
	}
	// Output: /tea?print repeats /tea
}
