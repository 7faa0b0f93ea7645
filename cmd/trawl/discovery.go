package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/weburl"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
)

// discoveryFlags say where URLs are found, other than in links.
type discoveryFlags struct {
	sitemaps, assets bool
	limits           extractors.SitemapOptions
}

func (g *discoveryFlags) register(cmd *cobra.Command) {
	g.limits = extractors.SitemapOptions{MaxSize: extractors.DefaultMaxSitemapSize, MaxURLs: extractors.DefaultMaxSitemapURLs, MaxFeeds: extractors.DefaultMaxFeeds}
	f := section(cmd, "Scope")
	f.toggle("sitemaps", "", &g.sitemaps, "Also take URLs from the sitemaps that robots.txt names, else from /sitemap.xml, and from the feeds that pages announce.")
	f.toggle("assets", "", &g.assets, "Also fetch images, scripts, style sheets and what they refer to, within the scope.")
	f = section(cmd, "Limits")
	f.add("max-sitemap-size", "", size(&g.limits.MaxSize), "How much of one sitemap or feed is read, after decompression.")
	f.add("max-sitemap-urls", "", count(&g.limits.MaxURLs, 1), "How many URLs are taken from one sitemap or feed.")
	f.add("max-feeds", "", count(&g.limits.MaxFeeds, 1), "How many feeds are read for one site.")
}

func (g *discoveryFlags) apply(p *plan) error {
	if g.sitemaps {
		g.limits.AllowFeed = func(page, feed string) bool { return feedInScope(p.middleware, page, feed) }
		p.use(extractors.Sitemaps(g.limits))
	}
	if g.assets {
		p.config.Extractors = append(p.config.Extractors, extractors.Assets())
	}
	return nil
}

// feedInScope binds a feed by --exclude and by the hosts of --scope. --include and a prefix
// describe the pages that are wanted, and a feed that lists them seldom matches.
func feedInScope(all []crawler.Middleware, page, feed string) bool {
	within := weburl.Host(feed) == weburl.Host(page)
	for _, m := range all {
		switch {
		case m.Name == middleware.NameExclude && m.Admit(&crawler.Request{URL: feed, Parent: page, Depth: 1}) != nil:
			return false
		case m.Name == middleware.NameScope && m.Fixed == string(middleware.ScopeAny):
			within = true
		case m.Name == middleware.NameScope && m.Fixed == string(middleware.ScopeDomain):
			within = strings.HasSuffix("."+weburl.Hostname(feed), "."+strings.TrimPrefix(weburl.Hostname(page), "www."))
		}
	}
	return within
}
