package extractors_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors"
)

func TestLinksFollowsEveryKindOfAnchor(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/": crawlertest.HTML(`<base href="/d/"><meta http-equiv=refresh content="0; url=refresh"><A HREF=a#1></A><a href=a#2></a><area href=area>
			<iframe src=frame></iframe><a href="mailto:a@b.test"></a><!-- <a href=comment> --><img src=image><a href=text></a>`),
		"*": crawlertest.Text("<a href=/not-html>"),
	})
	crawlertest.Crawl(t, crawler.Config{Extractors: []crawler.Extractor{extractors.Links()}}, site.URL)
	if got, want := slices.Sorted(slices.Values(site.Targets())), []string{"/", "/d/a", "/d/area", "/d/frame", "/d/refresh", "/d/text"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLinksAllocatesNothingForAKnownLink(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Page(slices.Repeat([]string{"/", "./#top"}, 1000)...))
	links := extractors.Links()
	crawlertest.Crawl(t, crawler.Config{Extractors: []crawler.Extractor{func(p *crawler.Page) error {
		if n := testing.AllocsPerRun(100, func() { _ = links(p) }); n >= 100 { // other goroutines count too
			t.Errorf("%v allocations for 2,000 links", n)
		}
		return nil
	}}}, site.URL)
}

func TestNextHeaderIsFollowedOnAnyType(t *testing.T) {
	for _, extractor := range []crawler.Extractor{extractors.Links(), extractors.NextHeader()} {
		site := crawlertest.NewSite(t, crawlertest.Routes{
			"/":  crawlertest.Header("Link", "</9>; rel=last", crawlertest.Header("Link", "</2>; rel=next", crawlertest.Content("application/json", "[]"))),
			"/2": crawlertest.Header("Link", `<3>; rel="next"`, crawlertest.HTML("<base href=/elsewhere/>")),
		})
		crawlertest.Crawl(t, crawler.Config{Extractors: []crawler.Extractor{extractor}}, site.URL)
		if got, want := site.Targets(), []string{"/", "/2", "/3"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestListLinksListsAndFollowsNothing(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.HTML("<a href=b#x rel=' nofollow\nme'> Tea &amp;\n<b>rum</b></a><a href=tel:1>Call</a><a href=/a></a><a href=b>Again</a>"))
	result := crawlertest.Crawl(t, crawler.Config{Extractors: []crawler.Extractor{extractors.ListLinks()}}, site.URL)
	want := []crawler.Link{{URL: site.URL + "/b", Text: "Tea & rum", Rel: "nofollow me"}, {URL: site.URL + "/a"}, {URL: site.URL + "/b", Text: "Again"}}
	if got := result.Record(site.URL).Links; !slices.Equal(got, want) || len(site.Hits()) != 1 {
		t.Errorf("got %v after requests for %q, want %v", got, site.Targets(), want)
	}
}

func TestListLinksIsBounded(t *testing.T) {
	for markup, most := range map[string]int{
		strings.Repeat("<a href=x></a>", crawler.DefaultMaxLinks+1):                                                                 crawler.DefaultMaxLinks,
		"<base href=/" + strings.Repeat("x", 8192-len("http://127.0.0.1:40000//x")) + "/>" + strings.Repeat("<a href=x></a>", 5000): 4096,
	} {
		site := crawlertest.NewSite(t, crawlertest.HTML(markup))
		result := crawlertest.Crawl(t, crawler.Config{Extractors: []crawler.Extractor{extractors.ListLinks()}}, site.URL)
		if n := len(result.Record(site.URL).Links); n < most-1 || n > most || len(result.Warnings) != 1 {
			t.Errorf("%d links, want %d, with warnings %q", n, most, result.Warnings)
		}
	}
}

func TestLinksReadsLooselyTypedPagesAndRefreshHeaders(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/":  crawlertest.Content("text/html, text/html", "<a href=/a>"),
		"/a": crawlertest.Content("text/html charset=utf-8", "<a href=/b>"),
		"/b": crawlertest.Header("Refresh", "0; URL='c'", crawlertest.HTML("<base href=/elsewhere/>")),
		"/c": crawlertest.Header("Refresh", "30", crawlertest.HTML("<svg><title/><style/></svg><a href=/d>")),
	})
	crawlertest.Crawl(t, crawler.Config{Extractors: []crawler.Extractor{extractors.Links()}}, site.URL)
	if got, want := site.Targets(), []string{"/", "/a", "/b", "/c", "/d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
