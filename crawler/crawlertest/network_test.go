package crawlertest_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
)

type fixedAnswer []netip.Addr

func (a fixedAnswer) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return a, nil
}

func TestConfineDialsOnlyTestServers(t *testing.T) {
	dialled := false
	base := &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: func(context.Context, string, string) (net.Conn, error) {
		dialled = true
		return nil, net.ErrClosed
	}}
	crawlertest.Confine(crawler.Config{}).Transport(base)
	if base.Proxy != nil {
		t.Error("the environment's proxy is still in use")
	}
	for address, want := range map[string]bool{
		"127.0.0.1:40000": true, "[::1]:40000": true, "a.test:40000": true,
		"192.0.2.1:40000": false, "[2001:db8::1]:40000": false, "a.test:80": false,
	} {
		dialled = false
		if _, err := base.DialContext(t.Context(), "tcp", address); dialled != want {
			t.Errorf("%s: dialled is %v, with %v", address, dialled, err)
		}
	}
}

func TestConfineResolvesOnlyToLoopback(t *testing.T) {
	mixed := fixedAnswer{netip.MustParseAddr("192.0.2.1"), netip.IPv6Loopback()}
	for _, c := range []struct {
		resolver   crawler.Resolver
		host, want string
	}{{nil, "a.b.test", "[127.0.0.1]"}, {nil, "a.example", "[]"}, {mixed, "a.example", "[::1]"}} {
		addrs, _ := crawlertest.Confine(crawler.Config{Resolver: c.resolver}).Resolver.LookupNetIP(t.Context(), "ip", c.host)
		if got := fmt.Sprint(addrs); got != c.want {
			t.Errorf("%s: got %s, want %s", c.host, got, c.want)
		}
	}
}

func TestEachKindOfSiteCanBeCrawled(t *testing.T) {
	for _, options := range [][]crawlertest.Option{nil, {crawlertest.Host("a.test")}, {crawlertest.TLS()}, {crawlertest.InMemory()}, {crawlertest.InMemory(), crawlertest.TLS()}} {
		site := crawlertest.NewSite(t, crawlertest.Routes{"/?q=1": crawlertest.Page()}, options...)
		result := crawlertest.Crawl(t, crawler.Config{Transport: crawlertest.Transport(site)}, site.URL+"/?q=1", site.URL)
		if result.Record(site.URL+"/?q=1").Title != "/?q=1" || result.Record(site.URL).Status != http.StatusNotFound || len(site.Hits("/")) != 1 {
			t.Errorf("%s: got %+v", site.URL, result.Records)
		}
	}
}
