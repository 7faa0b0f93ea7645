package extractors_test

import (
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler"
	. "github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors"
)

func using(all ...crawler.Extractor) crawler.Config { return crawler.Config{Extractors: all} }

func TestAssets(t *testing.T) {
	site := NewSite(t, Routes{
		"/": Header("Link", `<font>; rel=preload; as=font, </no>; rel=preconnect`, HTML(`<base href="/s/">
			<link rel="Shortcut Icon" href="icon"><link rel="stylesheet" href="m.css"><link rel="canonical" href="no">
			<style>@import "inline"; /* url(no) */</style><script src="js">"<img src=no>"</script><script></script>
			<!-- <img src=no> --><a href="no"></a><img src=""><img src="data:,x"><noscript><img src="plain"></noscript>`+
			strings.Repeat("<div>", 600)+`<picture><source srcset="a,1 1x, b 2x"><IMG SRC="c?x&amp;y"></picture>
			<video poster="poster" src="film"></video><p style="background: url(&quot;bg&quot;)">`)),
		"/s/m.css": Content("text/css", `p{background:url(../up)}`),
	})
	Crawl(t, using(extractors.Assets()), site.URL)
	wantRequests(t, site, "/ /font /s/icon /s/m.css /s/inline /s/js /s/plain /s/a,1 /s/b /s/c?x&y /s/poster /s/film /s/bg /up")
}

func TestAssetsInXHTML(t *testing.T) {
	site := NewSite(t, Routes{"/": Content("application/xhtml+xml", `<script src="js"/><img src="a"/>`)})
	Crawl(t, using(extractors.Assets()), site.URL)
	wantRequests(t, site, "/ /js /a")
}
