package sinks_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/trawl/trawl/crawler"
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

func ExampleItems() {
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
