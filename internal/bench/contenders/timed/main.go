// Timed fetches its arguments with trawl as a library, ten at a time and without robots.txt, and
// prints how long that took.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/internal/bench/contenders/loopback"
	"github.com/trawl/trawl/middleware"
)

const inFlight = 10

func main() {
	began := time.Now()
	standard := middleware.Standard(middleware.Politeness(middleware.PolitenessOptions{PerHost: inFlight}))
	c, err := crawler.New(crawler.Config{
		Middleware: middleware.Without(standard, middleware.NameRobots), Concurrency: inFlight, Transport: loopback.Confine,
	})
	if err == nil {
		_, err = c.Run(context.Background(), os.Args[1:]...)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("figure seconds", time.Since(began).Seconds())
}
