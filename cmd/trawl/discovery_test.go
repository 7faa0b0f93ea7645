package main

import (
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
