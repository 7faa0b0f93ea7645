package crawler_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
)

// raw answers with bytes that net/http's server would not send.
func raw(answer string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			io.WriteString(conn, answer)
			conn.Close()
		}
	}
}

func TestEachFaultCostsOneRecordOfItsKind(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Routes{
		"/":         crawlertest.Page(),
		"/cut":      crawlertest.Cut("<p>"),
		"/garbage":  raw("not HTTP\r\n\r\n"),
		"/silent":   raw(""),
		"/chunks":   raw("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n"),
		"/gzip":     crawlertest.Header("Content-Encoding", "gzip", crawlertest.Text("\x1f\x8b but not gzip")),
		"/location": crawlertest.Redirect(302, "http://[bad"),
		"/huge":     raw("HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n"),
		"/loop":     crawlertest.Redirect(302, "/loop"),
	})
	untrusted := crawlertest.NewSite(t, crawlertest.Page(), crawlertest.TLS())
	want := map[string]crawler.Kind{
		site.URL:                  "",
		site.URL + "/missing":     crawler.KindHTTP,
		site.URL + "/cut":         crawler.KindProtocol,
		site.URL + "/garbage":     crawler.KindProtocol,
		site.URL + "/silent":      crawler.KindProtocol,
		site.URL + "/chunks":      crawler.KindProtocol,
		site.URL + "/gzip":        crawler.KindProtocol,
		site.URL + "/location":    crawler.KindProtocol,
		site.URL + "/huge":        crawler.KindTooLarge,
		site.URL + "/loop":        crawler.KindRedirectLoop,
		untrusted.URL:             crawler.KindTLS,
		"https" + site.URL[4:]:    crawler.KindTLS,
		"http://no.invalid:8080/": crawler.KindDNS,
		"http://refused.test/":    crawler.KindConnect, // crawlertest does not dial port 80
	}
	result := crawlertest.Crawl(t, crawler.Config{}, slices.Collect(maps.Keys(want))...)
	addsUp(t, result)
	for url, kind := range want {
		r := result.Record(url)
		equal(t, url, kindOf(r), kind)
		equal(t, url+" by errors.Is", errors.Is(r.Error, kind), kind != "")
		equal(t, url+" as another kind", errors.Is(r.Error, crawler.KindAuth), false)
	}
	_, ok := errors.AsType[*net.DNSError](result.Record("http://no.invalid:8080/").Error)
	equal(t, "the DNS error is in the chain", ok, true)
	_, ok = errors.AsType[*tls.CertificateVerificationError](result.Record(untrusted.URL).Error)
	equal(t, "the certificate error is in the chain", ok, true)
}

func TestTimeoutCoversHeaderAndBody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := crawler.Config{Timeout: time.Second}
		site := inMemory(t, &config, crawlertest.Routes{"/header": crawlertest.After(nil, nil), "/body": crawlertest.Stall("<p>"), "/": crawlertest.Delay(999*time.Millisecond, crawlertest.Page())})
		result := crawlertest.Crawl(t, config, site.URL, site.URL+"/header", site.URL+"/body")
		equal(t, "just in time", kindOf(result.Record(site.URL)), "")
		for _, target := range []string{"/header", "/body"} {
			r := result.Record(site.URL + target)
			equal(t, target, kindOf(r), crawler.KindTimeout)
			equal(t, "is DeadlineExceeded", errors.Is(r.Error, context.DeadlineExceeded), true)
			equal(t, "duration", r.DurationMS, 1000)
		}
	})
}

func TestFetchHooksChooseTheKind(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Page())
	for _, c := range []struct {
		answer func() error
		kind   crawler.Kind
		wraps  bool
	}{
		{func() error { return crawler.Errorf(crawler.KindRobots, "rule: %w", errBoom) }, crawler.KindRobots, true},
		{func() error { return fmt.Errorf("%w: %w", crawler.KindBlocked, errBoom) }, crawler.KindBlocked, true},
		{func() error { return crawler.KindAuth }, crawler.KindAuth, false},
		{func() error { return crawler.Skip("dull") }, crawler.KindSkipped, false},
		{func() error { return errBoom }, crawler.KindExtract, true},
		{func() error { panic(errBoom) }, crawler.KindExtract, true},
		{func() error { return nil }, crawler.KindExtract, false},
	} {
		hook := func(context.Context, *crawler.Request, crawler.Fetcher) (*crawler.Response, error) {
			return nil, c.answer()
		}
		result := crawlertest.Crawl(t, following(crawler.Middleware{Name: "own", Fetch: hook}), site.URL)
		r := result.Record(site.URL)
		equal(t, "kind", kindOf(r), c.kind)
		equal(t, "wraps the cause", errors.Is(r.Error, errBoom), c.wraps)
		equal(t, "attempts", r.Attempts, 0)
		equal(t, "AnyPage", result.AnyPage, false)
	}
	requested(t, site)
}

func TestDialGuardRefusesBeforeConnecting(t *testing.T) {
	inner := crawlertest.NewSite(t, crawlertest.Page(), crawlertest.Host("inner.test"))
	outer := crawlertest.NewSite(t, crawlertest.Redirect(302, inner.URL), crawlertest.Host("outer.test"))
	guard := onStart("guard", func(crawl *crawler.Crawl, _ *crawler.Middleware) {
		crawl.GuardDials(func(_ context.Context, host string, addrs []netip.Addr) ([]netip.Addr, error) {
			if host == "inner.test" {
				return nil, errBoom
			}
			return addrs, nil
		})
	})
	equal(t, "kind", kindOf(crawlertest.Crawl(t, following(guard), outer.URL).Record(inner.URL)), crawler.KindPrivateAddress)
	equal(t, "connections", inner.Connections(), 0)
}

func TestOwnKindWithASlashIsCounted(t *testing.T) {
	site := crawlertest.NewSite(t, crawlertest.Page())
	fail := func(*crawler.Page) error { return crawler.Errorf("shop/price", "no price") }
	result := crawlertest.Crawl(t, crawler.Config{Extractors: []crawler.Extractor{fail}}, site.URL)
	equal(t, "failures", result.Failures["shop/price"], 1)
	equal(t, "pending", result.Pending, 0)
}
