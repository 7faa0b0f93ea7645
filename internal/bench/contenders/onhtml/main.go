// Onhtml crawls a site with trawl as a library, and reads one field of each page in a callback.
//
//	onhtml SELECTOR URL
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gocolly/colly/v2"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/internal/bench/contenders/loopback"
	"github.com/trawl/trawl/middleware"
	"github.com/trawl/trawl/sinks"
)

type field struct {
	Text string `json:"text"`
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: onhtml SELECTOR URL")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(selector, seed string) error {
	out, err := sinks.File("out.jsonl")
	if err != nil {
		return err
	}
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Standard(middleware.Politeness(middleware.PolitenessOptions{PerHost: 16})),
		Extractors: []crawler.Extractor{extractors.Links()},
		Sinks:      []crawler.Sink{out},
		Transport:  loopback.Confine,
	})
	if err != nil {
		return err
	}
	c.OnHTML(selector, func(p *crawler.Page, e *colly.HTMLElement) error {
		if e.Text != "" {
			p.Emit(field{e.Text})
		}
		return nil
	})
	summary, err := c.Run(context.Background(), seed)
	fmt.Println("figure fields", summary.Items)
	return err
}
