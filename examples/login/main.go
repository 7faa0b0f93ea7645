// Login prints a catalogue that is behind a form, and logs in again whenever the session lapses.
//
//	SHOP_PASSWORD=… go run ./examples/login https://shop.example ann
package main

import (
	"context"
	"fmt"
	"log"
	"net/url"
	"os"

	"github.com/gocolly/colly/v2"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: SHOP_PASSWORD=… login URL USER")
	}
	shop, fields := os.Args[1], url.Values{"user": {os.Args[2]}, "password": {os.Getenv("SHOP_PASSWORD")}}
	login := middleware.Login(middleware.LoginOptions{URL: shop + "/login", Fields: fields})
	c, err := crawler.New(crawler.Config{Middleware: middleware.Standard(login), Extractors: []crawler.Extractor{extractors.Links()}})
	if err != nil {
		log.Fatal(err)
	}
	c.OnHTML(".product", func(_ *crawler.Page, e *colly.HTMLElement) error {
		_, err := fmt.Printf("%q costs %q\n", e.ChildText("h2"), e.ChildText(".price"))
		return err
	})
	if _, err := c.Run(context.Background(), shop+"/catalogue"); err != nil {
		log.Fatal(err)
	}
}
