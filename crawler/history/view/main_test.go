package view_test

import (
	"html"
	"io"
	"regexp"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/trawl/trawl/crawler"
	ct "github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/crawler/history"
	"github.com/trawl/trawl/extractors"
	"github.com/trawl/trawl/middleware"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// Text that means something in each of the formats.
const (
	oddTitle = `</script><img src=x> "\N" ]]> &lt; é`
	oddPath  = `/odd'?a=\&amp;b`
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// crawled returns a crawl that has something for each part of a report, and its site's URL.
func crawled(t *testing.T, more ...crawler.Middleware) (*history.Crawl, string) {
	t.Helper()
	site := ct.NewSite(t, ct.Routes{
		"/robots.txt": ct.Text("User-agent: *\nDisallow: /no\n"),
		"/":           ct.Page("/docs/a", "/docs/copy", "/old", "/loop", "/no", "/1.zip", "/2.zip", "/flaky", "/mail", "/controls", oddPath),
		"/docs/a":     ct.HTML("<a href=/lost></a>"),
		"/docs/copy":  ct.HTML("<a href=/lost></a>"),
		"/old":        ct.Redirect(301, "/docs/a"),
		"/loop":       ct.Redirect(302, "/loop"),
		"/mail":       ct.Redirect(302, "mailto:a@b.test"),
		"/flaky":      ct.InTurn(ct.Status(500), ct.HTML("at last")),
		"/controls":   ct.HTML("<title>a\x1b[2Jb\u202ec\u009bd</title>"),
		"/lost":       ct.Status(404),
		"*":           ct.HTML("<title>" + html.EscapeString(oddTitle) + "</title>"),
	})
	c := ct.New(t, crawler.Config{
		History: true, Extractors: []crawler.Extractor{extractors.Links()},
		Middleware: middleware.Standard(append(more,
			middleware.Exclude(regexp.MustCompile(`\.zip$`)), middleware.Retries(middleware.RetryOptions{FirstWait: 1}))...),
	})
	c.Crawl(site.URL)
	return must(history.Open(t.Context(), c.State())), site.URL
}

func written[T any](t *testing.T, write func(io.Writer, T) error, value T) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text, value); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// wantPhrases looks for phrases in text, whatever the width of its white space.
func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		if !strings.Contains(flat, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}
