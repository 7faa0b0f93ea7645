package browser_test

import (
	"context"
	"fmt"

	"github.com/gocolly/colly/v2"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/browser"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
)

func ExampleRender() {
	render := browser.Render(browser.Options{When: browser.NeedsScript, WaitFor: ".price"})
	c, err := crawler.New(crawler.Config{Middleware: middleware.Standard(render), Extractors: []crawler.Extractor{extractors.Links()}})
	if err != nil {
		panic(err)
	}
	c.OnHTML(".price", func(p *crawler.Page, e *colly.HTMLElement) error {
		fmt.Println(p.Request.URL, e.Text)
		return nil
	})
	if _, err := c.Run(context.Background(), "https://shop.example/"); err != nil {
		panic(err)
	}
}
