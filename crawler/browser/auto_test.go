package browser_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/browser"
)

func needsScript(markup string) bool {
	return browser.NeedsScript(crawler.NewResponse(&crawler.Request{}, http.StatusOK, nil, []byte(markup)))
}

func TestNeedsScript(t *testing.T) {
	const bundle = `<script defer src="/static/main.3f2a.js"></script>`
	words := func(n int) string { return strings.Repeat("<p>Ten letters</p>", n/10) }
	menus := "<header><nav>" + words(1500) + "</nav></header>"
	for name, c := range map[string]struct {
		markup string
		want   bool
	}{
		"empty shell":              {`<div id="root"></div>` + bundle, true},
		"shell in upper case":      {`<DIV ID=root></DIV><SCRIPT SRC=a.js></SCRIPT>`, true},
		"shell with a spinner":     {bundle + `<div id="shell"><svg><text>` + words(900) + `</text></svg>Loading…</div>`, true},
		"shell between menus":      {menus + `<div id='app'>Loading...</div><footer>` + words(600) + `</footer>` + bundle, true},
		"shell and cookie notice":  {`<app-root></app-root>` + words(900) + bundle, true},
		"shell and much data":      {`<style>` + words(900) + `</style><script type="application/json">"` + words(900) + `"</script>` + bundle, true},
		"shell and a comment":      {`<!-- ` + words(900) + ` -->` + bundle, true},
		"shell with a skeleton":    {menus + `<div id="app"><!--app-html--><div class="spinner"><i></i></div> <p>Loading…</p></div>` + bundle, true},
		"shell of a dashboard":     {`<div id="root"></div><script src="/analytics/main.js"></script>`, true},
		"picture between menus":    {menus + `<main><div><img src="a.png"></div></main>` + bundle, false},
		"plea":                     {words(300) + `<noscript>Please enable JavaScript.</noscript>` + bundle, true},
		"script that writes":       {words(300) + `<script>for (const q of data) document.write("<p>" + q)</script>`, true},
		"script alone":             {`<title>Wait</title><script>go()</script>`, true},
		"redirect by script":       {`<p>You are being taken to the new site. <script>location = '/new'</script>`, true},
		"article":                  {bundle + words(600) + `<noscript>Please enable JavaScript to comment.</noscript>`, false},
		"article with a widget":    {`<div id="app"></div>` + words(2500) + bundle, false},
		"rendered on the server":   {`<div id="root">` + words(300) + `</div>` + bundle, false},
		"short page with menus":    {bundle + `<noscript>JavaScript is disabled.</noscript>` + menus + `<main>No entries</main>`, false},
		"no script":                {`<div id="root"></div>`, false},
		"data only":                {`<script type="application/ld+json">{}</script>`, false},
		"tiny page with a counter": {`<p>Soon</p><script async src="https://www.googletagmanager.com/gtag/js?id=1"></script><script>window.dataLayer = []</script>`, false},
		"tiny page with a setting": {`<a href="/a">A</a><script>var version = 3</script>`, false},
		"redirect with a fallback": {`<script>location = 'a'</script><noscript><meta http-equiv="Refresh" content="0;a"></noscript>`, false},
	} {
		if got := needsScript(c.markup); got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func FuzzNeedsScript(f *testing.F) {
	f.Add(`<!-- a --><nav><div id="root">Loading</div></nav><script src=a></script><noscript>x`)
	f.Add("<svg/><scr\x00ipt></")
	f.Fuzz(func(t *testing.T, markup string) {
		if needsScript(markup) && !strings.Contains(strings.ToLower(markup), "<script") {
			t.Errorf("%q has no script", markup)
		}
	})
}
