package crawlertest_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/middleware"
)

// In a test, [crawlertest.NewSite] and [crawlertest.Crawl] do the serving and confining.
func ExampleInTurn() {
	site := httptest.NewServer(crawlertest.Routes{
		"/": crawlertest.InTurn(crawlertest.Status(http.StatusBadGateway), crawlertest.HTML("<title>Back</title>")),
	})
	defer site.Close()

	retry := middleware.Retries(middleware.RetryOptions{FirstWait: time.Millisecond})
	c, err := crawler.New(crawlertest.Confine(crawler.Config{Middleware: middleware.Standard(retry)}))
	if err != nil {
		panic(err)
	}
	for record, err := range c.Records(context.Background(), site.URL) {
		fmt.Println(record.Title, record.Attempts, err)
	}
	// Output: Back 2 <nil>
}
