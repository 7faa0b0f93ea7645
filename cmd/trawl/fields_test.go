package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler/crawlertest"
)

func TestItemsGoToTheirOutput(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/":    crawlertest.HTML(`<li><a href="/tea">Tea</a></li><a rel="next" href="/two"></a>`),
		"/two": crawlertest.HTML(`<li><a href="/coffee">Coffee</a></li>`),
	})
	path := filepath.Join(t.TempDir(), "items.csv")
	trawl(t, "crawl", site.URL, "--follow", "a[rel=next]", "--each", "li", "--field", "name=a", "--field", "link=a@href", "--field", "price=b", "--items", path).
		want(0, "field price (b) was empty on every page")
	if got := strings.NewReplacer(site.URL, "", "\r", "").Replace(contentOf(t, path)); got != "name,link,price,_url\nTea,/tea,,/\nCoffee,/coffee,,/two\n" {
		t.Errorf("got %q", got)
	}
}

func TestItemsTravelInTheRecords(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/":         crawlertest.Content("application/json", `{"id": 1, "next": "x"}`),
		"/?after=x": crawlertest.Content("application/json", `{"id": 9007199254740993}`),
	})
	if r := trawl(t, "crawl", site.URL, "--cursor", "after=$.next", "--field", "id=$.id").want(0); !strings.Contains(r.stdout, `"items":[{"id":9007199254740993}]`) {
		t.Errorf("got %s", r.stdout)
	}
}

func TestBadSelectorsAreRefusedBeforeAnyRequest(t *testing.T) {
	site := anyPage(t)
	for phrase, flags := range map[string][]string{
		"--follow":         {"--follow", "a["},
		"--each: JSONPath": {"--each", "$[", "--field", "a=$.a"},
		"--field: field a": {"--field", "a=//b["},
		"needs a name":     {"--field", "a[rel=next]"},
		"need at least":    {"--items", "-"},
		"not items":        {"--field", "a=b", "--items", t.TempDir() + "/"},
	} {
		trawl(t, append([]string{"crawl", site.URL}, flags...)...).want(2, phrase)
	}
	if len(site.Hits()) > 0 {
		t.Errorf("requested %v", site.Targets())
	}
}
