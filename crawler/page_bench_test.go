package crawler_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/gocolly/colly/v2"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
	"github.com/trawl/trawl/sinks"
)

// endlessSite answers without a network. Each page is its markup, and a link to one new page.
type endlessSite struct{ markup string }

func (s endlessSite) RoundTrip(req *http.Request) (*http.Response, error) {
	n, _ := strconv.Atoi(strings.TrimPrefix(req.URL.Path, "/docs/"))
	next := "<a href=" + strconv.Itoa(n+1) + ">Next</a>"
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}, ContentLength: int64(len(s.markup) + len(next)),
		Body: io.NopCloser(io.MultiReader(strings.NewReader(s.markup), strings.NewReader(next))),
	}, nil
}

// BenchmarkPage takes pages of 26 KB with 200 links from the queue to a line of JSON, through
// the standard middleware and everything else but the socket.
func BenchmarkPage(b *testing.B) {
	markup := "<!doctype html><title>Reference</title><h1>Reference</h1>"
	for i := range 200 {
		markup += fmt.Sprintf(`<div class="summary"><a href="../docs/%d#part-%d" title="a type"><code>Type</code></a> returns the value that it was given.</div>`, i%40, i)
	}
	run := func(name string, setUp func(*crawler.Crawler)) {
		b.Run(name, func(b *testing.B) {
			c, err := crawler.New(crawler.Config{
				Middleware: middleware.Standard(middleware.MaxPages(b.N)),
				Extractors: []crawler.Extractor{extractors.Links()},
				Sinks:      []crawler.Sink{sinks.JSONL(io.Discard)},
				Transport:  func(*http.Transport) http.RoundTripper { return endlessSite{markup} },
			})
			if err != nil {
				b.Fatal(err)
			}
			setUp(c)
			b.SetBytes(int64(len(markup)))
			b.ReportAllocs()
			b.ResetTimer()
			if summary, err := c.Run(b.Context(), "http://site.test/docs/0"); err != nil || summary.Pages != int64(b.N) {
				b.Fatalf("%d pages of %d: %v", summary.Pages, b.N, err)
			}
		})
	}
	run("links", func(*crawler.Crawler) {})
	run("OnHTML", func(c *crawler.Crawler) {
		c.OnHTML("h1", func(p *crawler.Page, e *colly.HTMLElement) error {
			p.Emit(e.Text)
			return nil
		})
	})
}
