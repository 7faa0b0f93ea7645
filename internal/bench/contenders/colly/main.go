// Colly crawls a site the way colly's own examples do, and writes a line of JSON for each response.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/gocolly/colly/v2"

	"github.com/trawl/trawl/internal/bench/contenders/loopback"
)

const connections = 16

type record struct {
	URL    string `json:"url"`
	Status int    `json:"status"`
	Size   int    `json:"size"`
}

func main() {
	field := flag.String("field", "", "also read the text of what this CSS selector matches")
	flag.Parse()
	seed, err := url.Parse(flag.Arg(0))
	check(err)
	file, err := os.Create("out.jsonl")
	check(err)
	out := bufio.NewWriter(file)

	c := colly.NewCollector(colly.AllowedDomains(seed.Hostname()), colly.Async())
	c.WithTransport(loopback.Confine(&http.Transport{MaxIdleConnsPerHost: connections}))
	c.SetRequestTimeout(0) // on few cores, the goroutines that parse can starve a download past the default
	check(c.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: connections}))
	c.OnHTML("a[href]", func(e *colly.HTMLElement) {
		// colly would fetch a page again for each fragment that leads to it.
		if link, _, _ := strings.Cut(e.Attr("href"), "#"); link != "" {
			_ = e.Request.Visit(link) // it fails for each link that is known or leads away
		}
	})
	var mu sync.Mutex
	fields := map[string]bool{} // by page and position, as a page may be fetched twice
	if *field != "" {
		c.OnHTML(*field, func(e *colly.HTMLElement) {
			mu.Lock()
			defer mu.Unlock()
			if e.Text != "" {
				fields[fmt.Sprint(e.Request.URL, e.Index)] = true
			}
		})
	}
	c.OnResponse(func(r *colly.Response) {
		mu.Lock()
		defer mu.Unlock()
		check(json.NewEncoder(out).Encode(record{r.Request.URL.String(), r.StatusCode, len(r.Body)}))
	})
	check(c.Visit(seed.String()))
	c.Wait()
	check(out.Flush())
	check(file.Close())
	fmt.Println("figure fields", len(fields))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
