package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors"
)

func TestBadConfigIsRefusedByName(t *testing.T) {
	for words, spoil := range map[string]func(*crawler.Config){
		"middleware.Standard": func(c *crawler.Config) { c.Middleware = nil },
		"Middleware[0]":       func(c *crawler.Config) { c.Middleware = []crawler.Middleware{{}} },
		`"a/b"`:               func(c *crawler.Config) { c.Middleware = []crawler.Middleware{{Name: "a/b"}} },
		`two named "a"`:       func(c *crawler.Config) { c.Middleware = []crawler.Middleware{{Name: "a"}, {Name: "a"}} },
		"Extractors[1]":       func(c *crawler.Config) { c.Extractors = []crawler.Extractor{extractors.Links(), nil} },
		"Sinks[0]":            func(c *crawler.Config) { c.Sinks = []crawler.Sink{nil} },
		"Concurrency":         func(c *crawler.Config) { c.Concurrency = -1 },
		"Timeout":             func(c *crawler.Config) { c.Timeout = -1 },
		"MaxBody":             func(c *crawler.Config) { c.MaxBody = -1 },
		"MaxHeader":           func(c *crawler.Config) { c.MaxHeader = -1 },
		"MaxURL":              func(c *crawler.Config) { c.MaxURL = -1 },
		"MaxLinks":            func(c *crawler.Config) { c.MaxLinks = -1 },
		"MaxRedirects":        func(c *crawler.Config) { c.MaxRedirects = -1 },
		"Config.State":        func(c *crawler.Config) { c.Mode = crawler.ModeRecrawl },
		"Mode 9":              func(c *crawler.Config) { c.Mode = 9 },
	} {
		config := crawler.Config{Middleware: []crawler.Middleware{}}
		spoil(&config)
		_, err := crawler.New(config)
		mentions(t, err, words)
	}
}

func TestBadSeedIsRefusedBeforeAnyRequest(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Page())
	for seed, words := range map[string]string{
		"ftp://files.test/":                        "ftp://files.test/",
		"/relative":                                "/relative",
		"http://a b.test/":                         "a b.test",
		"http://me:hunter2@a.test/":                "a.test",
		"http://me:hunter2@a b.test/":              "b.test",
		site.URL + "/" + strings.Repeat("x", 9000): "longer than",
	} {
		result, err := crawlertest.New(t, following()).Try(t.Context(), site.URL, seed)
		mentions(t, err, words)
		equal(t, "reason", result.Reason, crawler.ReasonFailed)
		if strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the error shows a password: %v", err)
		}
	}
	_, err := crawlertest.New(t, following()).Try(t.Context())
	mentions(t, err, "no seeds")
	requested(t, site)
}

func TestFailingStartHookFailsTheRun(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Page())
	for _, start := range []func() error{func() error { return errBoom }, func() error { panic(errBoom) }} {
		login := crawler.Middleware{Name: "login", Start: func(context.Context, *crawler.Crawl, *crawler.Middleware) error { return start() }}
		_, err := crawlertest.New(t, following(login)).Try(t.Context(), site.URL)
		mentions(t, err, "login")
		equal(t, "wraps the cause", errors.Is(err, errBoom), true)
	}
	requested(t, site)
}

func TestCrawlerRunsOnceButConfigServesMany(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Tree(20, 3))
	config := following(depthLimit(1))
	c := crawlertest.New(t, config)
	equal(t, "pages", c.Crawl(site.URL).Pages, 4)
	_, err := c.Run(t.Context(), site.URL)
	equal(t, "a second Run", err, crawler.ErrEnded)
	equal(t, "a late Add", c.Add(crawler.Request{URL: site.URL}), crawler.ErrEnded)

	var crawls sync.WaitGroup
	for range 4 {
		c := crawlertest.New(t, config)
		crawls.Go(func() {
			result, err := c.Try(t.Context(), site.URL)
			equal(t, "error", err, nil)
			equal(t, "pages", result.Pages, 4)
		})
	}
	crawls.Wait()
}
