package main

import (
	"slices"
	"testing"

	"github.com/trawl/trawl/crawler/crawlertest"
)

func TestSitemapsAssetsAndMeta(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/":            crawlertest.HTML(`<html lang="cy"><link rel="alternate" type="application/rss+xml" href="/private/feed"><img src="/i.png">`),
		"/sitemap.xml": crawlertest.Text(`<urlset><url><loc>/a</loc><lastmod>2024-05-01</lastmod></url><url><loc>/private/b</loc></url></urlset>`),
	})
	records := trawl(t, "crawl", site.URL, "--sitemaps", "--assets", "--with", "meta", "--exclude", "/private/").want(0).records()
	if hits := site.Hits("/private/feed", "/private/b"); len(hits) > 0 {
		t.Errorf("requested %+v", hits)
	}
	if meta := records[site.URL+"/"].Meta; len(records) != 3 || records[site.URL+"/a"].Data["lastmod"] != "2024-05-01" || meta == nil || meta.Language != "cy" {
		t.Errorf("records %+v", records)
	}
}

func TestFeedsAreBoundByTheHostsOfTheScope(t *testing.T) {
	hosts := []string{"site.test", "feeds.site.test", "second.test", "landing.test", "outside.test"}
	for scope, want := range map[string][]string{
		"host":   {"second.test", "landing.test"},
		"prefix": {"second.test", "landing.test"},
		"domain": {"site.test", "feeds.site.test", "second.test", "landing.test"},
		"any":    hosts,
	} {
		t.Run(scope, func(t *testing.T) {
			var sites []*crawlertest.Site
			serve := func(host string, routes crawlertest.Routes) {
				sites = append(sites, crawlertest.NewSite(t, routes, crawlertest.InMemory(), crawlertest.Host(host)))
			}
			var links string
			for _, host := range hosts {
				links += `<link rel="alternate" type="application/rss+xml" href="http://` + host + `/feed">`
				serve(host, crawlertest.Routes{
					"/docs/old": crawlertest.Redirect(301, "http://landing.test/docs/"),
					"/docs/":    crawlertest.Page("http://blog.site.test/docs/post"), // so the landing has joined the scope by then
				})
			}
			serve("blog.site.test", crawlertest.Routes{"/docs/": crawlertest.Page(), "/docs/post": crawlertest.HTML(links)})

			p := &plan{}
			for _, g := range []group{&scopeFlags{scope: scope}, &discoveryFlags{sitemaps: true}} {
				if err := g.apply(p); err != nil {
					t.Fatal(err)
				}
			}
			config := p.assemble()
			config.Middleware, config.Transport = p.middleware, crawlertest.Transport(sites...)
			crawlertest.Crawl(t, config, "http://blog.site.test/docs/", "http://second.test/docs/old")
			for i, host := range hosts {
				if read := len(sites[i].Hits("/feed")) > 0; read != slices.Contains(want, host) {
					t.Errorf("the feed on %s: read is %v", host, read)
				}
			}
		})
	}
}
