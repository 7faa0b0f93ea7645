package sinks_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
	"github.com/trawl/trawl/sinks"
)

// A sink belongs in [crawler.Config.Sinks]. These examples call it as the crawler would.
func ExampleJSONL() {
	sink := sinks.JSONL(os.Stdout)
	defer sink.Close()

	page := crawler.Record{URL: "https://shop.example/", Status: 200, Title: "Tea & cake"}
	if err := sink.Write(context.Background(), []crawler.Record{page}); err != nil {
		log.Print(err)
	}
	// Output: {"url":"https://shop.example/","status":200,"depth":0,"title":"Tea & cake"}
}

func ExampleItemsOnly() {
	type Product struct {
		Name  string  `json:"name"`
		Price float64 `json:"price,omitempty"`
	}
	sink := sinks.CSV(os.Stdout, sinks.ItemsOnly())
	defer sink.Close()

	page := crawler.Record{URL: "https://shop.example/", Items: []crawler.Item{Product{Name: "Water"}, Product{"Tea", 2.5}}}
	if err := sink.Write(context.Background(), []crawler.Record{page}); err != nil {
		log.Print(err)
	}
	// Output:
	// name,price,_url
	// Water,,https://shop.example/
	// Tea,2.5,https://shop.example/
}

func ExampleFunc() {
	failures := sinks.Func(func(_ context.Context, r crawler.Record) error {
		if r.Error != nil {
			fmt.Println(r.URL, r.Error.Kind)
		}
		return nil
	})

	records := []crawler.Record{
		{URL: "https://shop.example/", Status: 200},
		{URL: "https://shop.example/slow", Error: &crawler.Error{Kind: crawler.KindTimeout}},
	}
	if err := failures.Write(context.Background(), records); err != nil {
		log.Print(err)
	}
	// Output: https://shop.example/slow timeout
}

func ExampleFile() {
	ctx := context.Background()
	site := httptest.NewServer(crawlertest.Routes{"/": crawlertest.Page("/tea", "/rum"), "/tea": crawlertest.Page()})
	defer site.Close()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	file, err := sinks.File(filepath.Join(dir, "shop.jsonl"))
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
	lines, err := os.ReadFile(file.Name())
	fmt.Println(strings.Count(string(lines), "\n"), "records", err)
	// Output: 3 records <nil>
}
