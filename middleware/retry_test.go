package middleware_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/middleware"
)

func TestWhatIsRetried(t *testing.T) {
	for attempts, failures := range map[int][]http.Handler{
		4: {crawlertest.Status(408), crawlertest.Status(429), crawlertest.Status(500), crawlertest.Status(502), crawlertest.Status(503), crawlertest.Status(504), crawlertest.Cut("<p>"), crawlertest.Stall("<p>")},
		1: {crawlertest.Status(404), crawlertest.Status(403), crawlertest.Status(501)},
	} {
		for i, failure := range failures {
			inBubble(t, fmt.Sprint(attempts, " attempts, case ", i), func(t *testing.T) {
				site, result := crawlSite(t, crawlertest.Routes{"/": failure})
				same(t, "requests", len(site.Hits("/")), attempts)
				same(t, "attempts", result.Record(site.URL+"/").Attempts, attempts)
			})
		}
	}
	for failure, retries := range map[error]int64{
		crawler.KindConnect: 3, crawler.KindTLS: 0, crawler.KindTooLarge: 0, crawler.KindPrivateAddress: 0, crawler.KindAuth: 0,
		crawler.Errorf(crawler.KindDNS, "%w", &net.DNSError{Err: "server misbehaving"}):             3,
		crawler.Errorf(crawler.KindDNS, "%w", &net.DNSError{Err: "no such host", IsNotFound: true}): 0,
	} {
		inBubble(t, failure.Error(), func(t *testing.T) {
			fail := crawler.Middleware{Name: "fail", Fetch: func(context.Context, *crawler.Request, crawler.Fetcher) (*crawler.Response, error) {
				return nil, failure
			}}
			config := crawler.Config{Middleware: middleware.Without(middleware.Standard(fail), middleware.NameRobots)}
			same(t, "retries", crawlertest.Crawl(t, config, "http://site.test/").Retries, retries)
		})
	}
}

func TestRetryWaitsGrowToTheirCap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site, _ := crawlSite(t, crawlertest.Routes{"/": crawlertest.Status(500)}, middleware.Retries(middleware.RetryOptions{Attempts: 10}))
		hits, jittered := site.Hits("/"), false
		same(t, "requests", len(hits), 10)
		for i := 1; i < len(hits); i++ {
			wait, middle := hits[i].At.Sub(hits[i-1].At), min(250*time.Millisecond<<i, 30*time.Second)
			if jittered = jittered || wait != middle; wait < middle*3/4 || wait > middle*3/2 {
				t.Errorf("wait %d is %v, want about %v", i, wait, middle)
			}
		}
		same(t, "jittered", jittered, true)
	})
}

func TestHandshakeThatIsCutOffIsRetried(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	retry := middleware.Retries(middleware.RetryOptions{FirstWait: time.Millisecond})
	result := crawlertest.Crawl(t, crawler.Config{Middleware: []crawler.Middleware{retry}}, "https://"+listener.Addr().String())
	same(t, "retries", result.Retries, 3)
}
