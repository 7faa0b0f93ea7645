package main

import (
	"github.com/spf13/cobra"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/extractors"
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
		feeds := newFeedScope(p.middleware)
		g.limits.AllowFeed = feeds.allows
		p.use(crawler.Middleware{Name: "feed-scope", Start: feeds.start}, extractors.Sitemaps(g.limits))
	}
	if g.assets {
		p.config.Extractors = append(p.config.Extractors, extractors.Assets())
	}
	return nil
}
