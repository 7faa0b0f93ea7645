package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/extractors"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errBoom = errors.New("boom")

// following is the configuration of a crawl that follows every link.
func following(middleware ...crawler.Middleware) crawler.Config {
	return crawler.Config{Middleware: middleware, Extractors: []crawler.Extractor{extractors.Links()}}
}

// inMemory serves handler for a test on synctest's clock, and points config at it.
func inMemory(t *testing.T, config *crawler.Config, handler http.Handler) *crawlertest.Site {
	site := crawlertest.NewSite(t, handler, crawlertest.InMemory())
	config.Transport = crawlertest.Transport(site)
	return site
}

// onStart is a middleware that only uses its handle on the crawl.
func onStart(name string, use func(crawl *crawler.Crawl, m *crawler.Middleware)) crawler.Middleware {
	return crawler.Middleware{Name: name, Start: func(_ context.Context, crawl *crawler.Crawl, m *crawler.Middleware) error {
		use(crawl, m)
		return nil
	}}
}

func depthLimit(limit int) crawler.Middleware {
	return onStart("depth", func(crawl *crawler.Crawl, m *crawler.Middleware) {
		crawl.OrderByDepth()
		m.Admit = func(req *crawler.Request) error {
			if req.Depth > limit {
				return errors.New("too deep")
			}
			return nil
		}
	})
}

func pageLimit(limit int64) crawler.Middleware {
	return onStart("pages", func(crawl *crawler.Crawl, _ *crawler.Middleware) { crawl.LimitPages(limit) })
}

// retrying tries again at once after an error or a 5xx.
func retrying(attempts int) crawler.Middleware {
	return crawler.Middleware{Name: "retry", Fetch: func(ctx context.Context, req *crawler.Request, next crawler.Fetcher) (*crawler.Response, error) {
		res, err := next(ctx, req)
		if req.Attempt < attempts && !crawler.IsVerdict(err) && (err != nil || res.Status >= 500) {
			return res, crawler.Retry(0, err)
		}
		return res, err
	}}
}

type sinkFunc func(records []crawler.Record) error

func (f sinkFunc) Write(_ context.Context, records []crawler.Record) error { return f(records) }
func (sinkFunc) Close() error                                              { return nil }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func inOrder[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// requested checks all that a site was asked for, in any order.
func requested(t *testing.T, site *crawlertest.Site, want ...string) {
	t.Helper()
	inOrder(t, "requests", slices.Sorted(slices.Values(site.Targets())), slices.Sorted(slices.Values(want))...)
}

func mentions(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one that mentions %q", err, words)
	}
}

func kindOf(r crawler.Record) crawler.Kind {
	if r.Error == nil {
		return ""
	}
	return r.Error.Kind
}

// addsUp checks a summary against its records, and that no request has two.
func addsUp(t *testing.T, result crawlertest.Result) {
	t.Helper()
	want := crawler.Stats{Failures: map[crawler.Kind]int64{}, Statuses: map[int]int64{}}
	seen := map[string]bool{}
	for _, r := range result.Records {
		if r.Method == "" && seen[r.URL] {
			t.Errorf("%s has a second record", r.URL)
		}
		seen[r.Method+r.URL] = true
		switch {
		case r.Error != nil:
			want.Failed++
			want.Failures[r.Error.Kind]++
		case r.Redirect != "":
			want.Redirects++
		default:
			want.Pages++
		}
		if r.Status != 0 {
			want.Statuses[r.Status]++
		}
		want.Bytes += r.Size
		want.Items += int64(len(r.Items))
	}
	totals := func(s crawler.Stats) string {
		return fmt.Sprint(s.Pages, s.Redirects, s.Failed, s.Failures, s.Statuses, s.Bytes, s.Items)
	}
	equal(t, "totals", totals(result.Stats), totals(want))
	equal(t, "Recorded", result.Recorded, int64(len(result.Records)))
	equal(t, "Entered", result.Entered, result.Recorded+result.Pending)
	equal(t, "InFlight", result.InFlight, 0)
	if result.Pending < 0 || result.Reason == crawler.ReasonFinished && result.Pending != 0 {
		t.Errorf("%d pending in a crawl that ended as %q", result.Pending, result.Reason)
	}
}
