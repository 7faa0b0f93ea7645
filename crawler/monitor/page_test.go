package monitor

import (
	"html"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/internal/chrometest"
)

func TestThePageInChromium(t *testing.T) {
	const token, markup = "0123456789abcdef", `<img src=x class=crawled><b class=crawled>bold</b>`
	m, release := New(Options{Token: token}), make(chan struct{})
	app := httptest.NewServer(http.StripPrefix("/admin/crawl", m))
	t.Cleanup(app.Close)
	tab := chrometest.Open(t, strings.Replace(app.URL, "//", "//any:"+token+"@", 1)+"/admin/crawl")
	shows := func(selector, text string) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); !strings.Contains(tab.Text(selector), text); time.Sleep(50 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s shows %q, want %q", selector, tab.Text(selector), text)
			}
		}
	}
	shows("#phase", "Starting")

	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/":       crawlertest.Page("/titled", "/slow", "/gone/"+strings.Repeat("long", 60), "http://elsewhere.test/"),
		"/titled": crawlertest.HTML("<title>" + html.EscapeString(markup) + "</title>"),
		"/slow":   crawlertest.After(release, crawlertest.Page("/later")),
		"/later":  crawlertest.Page(),
	})
	busy := crawlertest.NewSite(t, crawlertest.Routes{
		"/": crawlertest.Page("/next"), "/next": crawlertest.Header("Retry-After", "200", crawlertest.Status(http.StatusTooManyRequests)),
	}, crawlertest.Host("busy.test"))
	start(t, m, crawler.Config{}, site.URL, busy.URL)

	shows("#hosts", "Retry-After")
	shows("#pages", "3")
	shows("#statuses", "404")
	contains(t, tab.Text("#kinds")+tab.Text("#refusals")+tab.Text("#phase"), "http", "scope", "Running")
	tab.Wait(`[...document.querySelectorAll('.key b')].some((value) => /\d/.test(value.textContent))`)

	tab.Click("#pause")
	shows("#phase", "Paused")
	close(release)
	shows("#hosts", "the crawl to be resumed")
	equal(t, "requests while paused", len(site.Hits("/later")), 0)
	tab.Click("#pause")
	shows("#pages", "5")
	shows("#hosts-note", "1 with work") // after this, nothing moves under a click

	tab.Type("#question", "/titled\r")
	shows("#answer", markup)
	tab.Click("#answer .link")
	shows("#answer", "a seed")
	tab.Click(".failure")
	shows("#answer", "Failed: 404 Not Found")

	tab.Type("#graph input", "titled")
	shows("#graph-note", "6 URLs")
	tab.Type("#graph input", " bold\r")
	shows("#graph", markup)
	contains(t, tab.Text("#graph"), "Linked from")
	tab.Click("#graph-source [value=stored]")
	shows("#graph-note", "7 URLs with all their links")
	equal(t, "elements made from crawled text", chrometest.Eval[int](tab, "document.querySelectorAll('.crawled').length"), 0)

	tab.Click("#span [value=whole]")
	tab.Wait("performance.getEntriesByType('resource').some((entry) => entry.name.includes('span=whole'))")
	tab.Screenshot("dashboard-light")
	const background = "getComputedStyle(document.body).backgroundColor"
	light := chrometest.Eval[string](tab, background)
	tab.SetDark(true)
	equal(t, "dark is as light", chrometest.Eval[string](tab, background) == light, false)
	tab.Screenshot("dashboard-dark")
	tab.Resize(360, 740)
	equal(t, "overflow on a phone", tab.Overflows(), false)
	tab.Screenshot("dashboard-phone")
}
