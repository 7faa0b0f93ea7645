package linkcheck_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/crawler/linkcheck"
	"github.com/trawl/trawl/middleware"
)

func Example() {
	site := httptest.NewServer(crawlertest.Routes{
		"/":      crawlertest.Page("/guide#install", "/guide#upgrade", "/pricing"),
		"/guide": crawlertest.HTML(`<h2 id="install">Install</h2> <a href="/pricing">Pricing</a>`),
	})
	defer site.Close()

	config := crawler.Config{Middleware: middleware.Standard()}
	report, _, err := linkcheck.Run(context.Background(), config, linkcheck.Options{}, site.URL)
	if err != nil {
		panic(err)
	}
	for _, link := range report.Broken {
		line := fmt.Sprintf("%s (%s) on %s", link.URL, link.Error.Message, link.LinkedFrom)
		fmt.Println(strings.ReplaceAll(line, site.URL, ""))
	}
	// Output:
	// /guide#upgrade (the page has no such anchor) on [/]
	// /pricing (404 Not Found) on [/ /guide]
}
