package crawler_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
)

// A node is one URL of a random web: a page with links, a redirect or a failure.
type node struct {
	links    []string
	redirect string
	status   int
	flaky    bool
	delay    time.Duration
}

type web map[string]node

func randomWeb(r *rand.Rand, hosts int) (w web, seeds []string) {
	urls := make([]string, 5+r.IntN(35))
	for i := range urls {
		urls[i] = fmt.Sprintf("http://h%d.test/%d", r.IntN(hosts), i)
	}
	pick := func() string { return urls[r.IntN(len(urls))] }
	w = web{}
	for _, url := range urls {
		n := node{status: 200, flaky: r.IntN(8) == 0, delay: time.Duration(r.IntN(100)) * time.Millisecond}
		switch kind := r.IntN(10); {
		case kind < 3:
			n.status, n.redirect = 302, pick()
		case kind < 4:
			n.status = 404
		default:
			for range r.IntN(6) {
				n.links = append(n.links, pick())
			}
		}
		w[url] = n
	}
	return w, []string{pick(), pick(), pick()}
}

func (w web) serve(t *testing.T, hosts int) (sites []*crawlertest.Site) {
	routes := crawlertest.Routes{}
	for url, n := range w {
		answer := crawlertest.Page(n.links...)
		if n.status != 200 {
			answer = crawlertest.Redirect(n.status, n.redirect)
		}
		if n.flaky {
			answer = crawlertest.InTurn(crawlertest.Status(503), answer)
		}
		routes[url[strings.LastIndex(url, "/"):]] = crawlertest.Delay(n.delay, answer)
	}
	for i := range hosts {
		sites = append(sites, crawlertest.NewSite(t, routes, crawlertest.InMemory(), crawlertest.Host(fmt.Sprintf("h%d.test", i))))
	}
	return sites
}

// depths is the model: the shortest path to each URL within the limit, where a redirect is free.
func (w web) depths(seeds []string, limit int) map[string]int {
	depths := map[string]int{}
	var reach func(url string, depth int)
	reach = func(url string, depth int) {
		if known, ok := depths[url]; url == "" || depth > limit || ok && known <= depth {
			return
		}
		depths[url] = depth
		reach(w[url].redirect, depth)
		for _, link := range w[url].links {
			reach(link, depth+1)
		}
	}
	for _, seed := range seeds {
		reach(seed, 0)
	}
	return depths
}

func (w web) loops(url string) bool {
	for range len(w) + 1 {
		url = w[url].redirect
	}
	return url != ""
}

func TestRandomWebsMatchTheModel(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { crawlRandomWeb(t, rand.New(rand.NewPCG(seed, 1))) })
		})
	}
}

func crawlRandomWeb(t *testing.T, r *rand.Rand) {
	hosts, limit, limited := 1+r.IntN(3), r.IntN(6), r.IntN(3) > 0
	w, seeds := randomWeb(r, hosts)
	sites := w.serve(t, hosts)
	config := following(retrying(2))
	if limited {
		config.Middleware = append(config.Middleware, depthLimit(limit))
	} else {
		limit = len(w)
	}
	config.Concurrency, config.MaxRedirects, config.History, config.Transport = 1+r.IntN(8), 40, r.IntN(2) == 0, crawlertest.Transport(sites...)
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	result, err := crawlertest.New(t, config).Try(ctx, seeds...)
	equal(t, "error", err, nil)

	depths := w.depths(seeds, limit)
	addsUp(t, result)
	inOrder(t, "records", result.URLs(), slices.Sorted(maps.Keys(depths))...)
	for _, record := range result.Records {
		url, n := record.URL, w[record.URL]
		equal(t, url+" status", record.Status, n.status)
		equal(t, url+" is a loop", kindOf(record) == crawler.KindRedirectLoop, w.loops(url))
		// A record that was written before another host showed a shorter path keeps its depth.
		if record.Depth < depths[url] || record.Depth > limit || limited && hosts == 1 && record.Depth != depths[url] {
			t.Errorf("%s has depth %d, and its shortest path is %d", url, record.Depth, depths[url])
		}
	}

	requests, refused := map[string]int{}, map[string]bool{}
	for _, site := range sites {
		for _, target := range site.Targets() {
			requests[site.URL+target]++
		}
	}
	for url := range depths {
		if want := map[bool]int{false: 1, true: 2}[w[url].flaky]; !w.loops(url) {
			equal(t, url+" requests", requests[url], want)
		}
		for _, link := range w[url].links {
			if _, entered := depths[link]; !entered {
				refused[link] = true
			}
		}
	}
	equal(t, "turned away", result.TurnedAway["depth"], int64(len(refused)))
}
