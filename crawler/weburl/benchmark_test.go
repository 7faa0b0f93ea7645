package weburl_test

import (
	"testing"

	"github.com/trawl/trawl/crawler/weburl"
)

const pageURL = "https://docs.example.com/api/java.base/java/util/List.html"

var commonLinks = []struct{ name, ref string }{
	{"fragment", "#method-summary"},
	{"relative", "../lang/Object.html#equals(java.lang.Object)"},
	{"query", "/search?q=caf%c3%a9&page=2"},
	{"non-ASCII", "/wiki/Café au lait"},
	{"same host", "https://docs.example.com/index.html"},
	{"other host", "http://www.Example.org:8080/a/b.html"},
	{"other scheme", "mailto:someone@example.com"},
}

// readLink does what a crawl does with each link.
func readLink(b *weburl.Base, room, ref []byte) {
	if u, err := b.Append(room, ref); err == nil {
		weburl.Identify(u)
	}
}

func TestCommonLinksDoNotAllocate(t *testing.T) {
	var base weburl.Base
	room := make([]byte, 0, 256)
	for _, link := range commonLinks {
		ref := []byte(link.ref)
		allocations := testing.AllocsPerRun(10, func() {
			base.Reset(pageURL, nil)
			readLink(&base, room, ref)
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations", link.name, allocations)
		}
	}
}

func BenchmarkLink(b *testing.B) {
	var base weburl.Base
	base.Reset(pageURL, nil)
	room := make([]byte, 0, 256)
	run := func(name string, ref []byte) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				readLink(&base, room, ref)
			}
		})
	}
	for _, link := range commonLinks {
		run(link.name, []byte(link.ref))
	}
	run("international host", []byte("https://café.example/"))
}

func BenchmarkParse(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := weburl.Parse(pageURL); err != nil {
			b.Fatal(err)
		}
	}
}
