package crawler

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/andybalholm/cascadia"
	"github.com/antchfx/xpath"
	"github.com/gocolly/colly/v2"
)

// An Extractor reads a 2xx response: it fills in the record, emits items or follows links. It is
// called from many goroutines.
//
// Its error or panic fails the page as [KindExtract], unless the error is an [*Error] of another
// kind. A failed page has no items, and the links that the failing function followed are dropped.
type Extractor func(p *Page) error

// A Match binds a callback to some requests. With several, all must hold.
type Match func(req *Request) bool

// Label matches the requests that have the label. Those without one have the label "".
func Label(label string) Match {
	return func(req *Request) bool { return req.Label == label }
}

// URLPattern matches the requests whose URL contains a match of the pattern.
func URLPattern(pattern *regexp.Regexp) Match {
	return func(req *Request) bool { return pattern.MatchString(req.URL) }
}

type callbacks struct {
	pages  []Extractor
	errors []func(Record)
	err    error // from a bad selector, reported by Run
}

// OnResponse registers a callback for each 2xx response. Callbacks run after the extractors, in
// the order of their registration and under the rules of an [Extractor].
func (c *Crawler) OnResponse(callback func(p *Page) error, where ...Match) {
	c.callbacks.pages = append(c.callbacks.pages, func(p *Page) error {
		if slices.ContainsFunc(where, func(matches Match) bool { return !matches(p.Request) }) {
			return nil
		}
		return callback(p)
	})
}

// OnHTML registers a callback for each element of an HTML page that a CSS selector matches.
// e.Request.Visit follows a URL as [Page.Follow] does, but has an error for a link such as "#top".
// A bad selector fails the run before its first request.
func (c *Crawler) OnHTML(selector string, callback func(p *Page, e *colly.HTMLElement) error, where ...Match) {
	matcher, err := cascadia.Compile(selector)
	if err != nil {
		c.callbacks.err = errors.Join(c.callbacks.err, fmt.Errorf("OnHTML selector %q: %w", selector, err))
		return
	}
	c.OnResponse(func(p *Page) error { return p.eachHTML(matcher, callback) }, where...)
}

// OnXML is like [Crawler.OnHTML] for an XPath query, over XML as well as HTML.
func (c *Crawler) OnXML(query string, callback func(p *Page, e *colly.XMLElement) error, where ...Match) {
	if _, err := xpath.Compile(query); err != nil {
		c.callbacks.err = errors.Join(c.callbacks.err, fmt.Errorf("OnXML query %q: %w", query, err))
		return
	}
	c.OnResponse(func(p *Page) error { return p.eachXML(query, callback) }, where...)
}

// OnError registers a callback for each record that has an Error: once for a URL, after its last
// attempt. These callbacks are called from one goroutine, and the crawl waits for them.
func (c *Crawler) OnError(callback func(r Record)) {
	c.callbacks.errors = append(c.callbacks.errors, callback)
}
