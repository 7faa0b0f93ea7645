package htmlscan

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// generatedPage is dense in tags, like API documentation, and irregular, so that
// the branch predictor can't learn it.
func generatedPage() []byte {
	random := rand.New(rand.NewPCG(1, 2))
	page := []byte(`<!DOCTYPE html><title>Reference</title><meta name="viewport" content="width=device-width"><script>if (a < b) run()</script>`)
	for len(page) < 1<<20 {
		word := strings.Repeat("x", 1+random.IntN(12))
		page = fmt.Appendf(page, []string{
			`<a href="../%[1]s/Type.html#method()" title="class in %[1]s">%[1]s</a>`,
			`<a href="/search?q=%[1]s&amp;page=2"><code>%[1]s</code></a>`,
			"<div class=\"block %[1]s\">Returns the %[1]s, or null if there is none.</div>\n",
			`<span class="%[1]s">%[1]s</span>&nbsp;`,
			"<li><code>%[1]s</code></li>\n",
			"<p>The %[1]s is kept until it is next needed, and is then read again from the start.</p>\n",
			"<!-- %[1]s -->\n",
		}[random.IntN(7)], word)
	}
	return page
}

func readForCrawl(o *Outline, page []byte) {
	o.Scan(page, false)
	for _, l := range o.Links {
		o.Href(l)
	}
	for range o.Meta("robots") {
	}
}

func TestAReusedOutlineDoesNotAllocate(t *testing.T) {
	var o Outline
	page := generatedPage()
	if allocations := testing.AllocsPerRun(5, func() { readForCrawl(&o, page) }); allocations > 0 {
		t.Errorf("%v allocations for a page", allocations)
	}
}

func BenchmarkOutline(b *testing.B) {
	var o Outline
	page := generatedPage()
	readForCrawl(&o, page)
	run := func(name string, read func()) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			b.ReportAllocs()
			for b.Loop() {
				read()
			}
		})
	}
	run("scan", func() { o.Scan(page, false) })
	run("scan and hrefs", func() { readForCrawl(&o, page) })
	run("texts", func() {
		for _, l := range o.Links {
			o.Text(l)
		}
	})
}
