package extractors

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/internal/robots"
)

// readFeeds queues the feeds that a page announces.
func (d *discovery) readFeeds(p *crawler.Page) {
	if p.Response.Header["Link"] == nil && (!p.Response.IsHTML() || !mayAnnounceFeed(p.Text())) {
		return
	}
	var feeds []listing
	for t := range tags(p) {
		if t.name != atom.Link || !t.hasRel("alternate", "feed") {
			continue
		}
		switch t.mediaType() {
		case "application/rss+xml", "application/atom+xml", "application/rdf+xml":
			if url := linkURL(p, t); url != "" && len(feeds) <= d.MaxFeeds && d.AllowFeed(p.Request.URL, url) {
				feeds = append(feeds, listing{URL: url, Role: feedRole, Site: p.Request.URL, Depth: p.Request.Depth + 1})
			}
		}
	}
	if len(feeds) == 0 || d.obeysRobots.Load() && isNoFollow(p) {
		return
	}
	if feeds = d.claim(p.Context(), feeds...); len(feeds) > 0 {
		d.crawl.Set(sourceKey+id(p.Request.URL), []byte{1})
		d.enqueue(feeds...)
	}
}

// mayAnnounceFeed spares most pages the tokenizer. Some templates escape the plus of "rss+xml".
func mayAnnounceFeed(markup []byte) bool {
	return bytes.Contains(markup, []byte("+xml")) || bytes.Contains(markup, []byte("+XML")) || bytes.Contains(markup, []byte(";xml"))
}

// isNoFollow errs towards yes: it heeds an X-Robots-Tag that is addressed to another crawler.
func isNoFollow(p *crawler.Page) bool {
	lists := slices.AppendSeq(slices.Clone(p.Response.Header["X-Robots-Tag"]), p.Meta("robots"))
	if name := robots.ProductToken(p.Response.Request.Header.Get("User-Agent")); name != "" {
		lists = slices.AppendSeq(lists, p.Meta(name))
	}
	for directive := range strings.SplitSeq(strings.ToLower(strings.Join(lists, ",")), ",") {
		words := strings.FieldsFunc(directive, func(r rune) bool { return !unicode.IsLetter(r) })
		if slices.Contains(words, "nofollow") || slices.Contains(words, "none") && words[0] != "max" {
			return true
		}
	}
	return false
}
