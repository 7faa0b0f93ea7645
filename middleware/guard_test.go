package middleware_test

import (
	"context"
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/crawlertest"
	"github.com/trawl/trawl/middleware"
)

// twoLoopbacks gives inner.test an address of its own, on which nothing is ever dialled.
type twoLoopbacks struct{}

func (twoLoopbacks) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	if host == "inner.test" {
		return []netip.Addr{netip.MustParseAddr("127.0.0.2")}, nil
	}
	return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
}

func TestGuard(t *testing.T) {
	alias := crawlertest.NewSite(t, crawlertest.Page(), crawlertest.Host("alias.test"))
	inner := strings.Replace(alias.URL, "alias", "inner", 1) + "/"
	seed := crawlertest.NewSite(t, crawlertest.Page(alias.URL, inner), crawlertest.Host("seed.test"))

	config := standard(nil, middleware.Scope(middleware.ScopeAny), middleware.PrivateAddressGuard(middleware.GuardOptions{Strict: true}))
	config.Resolver = twoLoopbacks{}
	wantFailure(t, crawlertest.Crawl(t, config, seed.URL).Record(seed.URL+"/"), crawler.KindPrivateAddress, "seed.test (127.0.0.1)")
	same(t, "connections when strict", seed.Connections(), 0)

	config.Middleware = middleware.Standard(middleware.Scope(middleware.ScopeAny))
	result := crawlertest.Crawl(t, config, seed.URL)
	same(t, "status at the seed's address", result.Record(alias.URL+"/").Status, http.StatusOK)
	wantFailure(t, result.Record(inner), crawler.KindPrivateAddress, "--allow-private")
}
