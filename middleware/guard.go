package middleware

import (
	"context"
	"net/netip"
	"slices"
	"sync"

	"code.dny.dev/ssrf"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/weburl"
)

// GuardOptions configure [PrivateAddressGuard].
type GuardOptions struct {
	// Strict exempts no seed. It is for a service that crawls the URLs that its users give.
	Strict bool
}

// PrivateAddressGuard keeps a page from steering the crawler to an address that is not on the
// public internet: loopback, private, link-local and the other special ranges. The address is
// judged when it is dialled, so neither a DNS name nor an odd spelling hides it. Such a URL
// fails as [crawler.KindPrivateAddress].
//
// Proxies are exempt, and so are the addresses to which a seed's host first resolves in the run,
// on every port and under any name.
func PrivateAddressGuard(options GuardOptions) crawler.Middleware {
	return crawler.Middleware{Name: NamePrivateAddressGuard, Start: func(ctx context.Context, crawl *crawler.Crawl, m *crawler.Middleware) (err error) {
		g := newGuard()
		crawl.GuardDials(g.permit)
		if !options.Strict {
			g.seeds, err = newSeedSet(ctx, crawl, weburl.Hostname)
			m.Admit = g.seeds.admit
		}
		return err
	}}
}

type guard struct {
	ranges *ssrf.Guardian
	seeds  *seedSet // of host names; nil when strict

	mu       sync.Mutex
	resolved map[string]bool // seeds' hosts whose first addresses have been seen
	exempt   map[netip.Addr]bool
}

func newGuard() *guard {
	return &guard{ranges: ssrf.New(), resolved: map[string]bool{}, exempt: map[netip.Addr]bool{}}
}

func (g *guard) permit(_ context.Context, host string, addrs []netip.Addr) ([]netip.Addr, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.isSeed(host) && !g.resolved[host] {
		g.resolved[host] = true
		for _, addr := range addrs {
			if !g.isPublic(addr) {
				g.exempt[addr] = true
			}
		}
	}
	allowed := slices.DeleteFunc(slices.Clone(addrs), func(addr netip.Addr) bool {
		return !g.isPublic(addr) && !g.exempt[addr] && !g.isSeed(addr.String())
	})
	if len(allowed) > 0 || len(addrs) == 0 {
		return allowed, nil
	}
	if address := addrs[0].String(); address != host {
		host += " (" + address + ")"
	}
	if g.seeds == nil { // in a strict crawl, the message is read by the service's users
		return nil, crawler.Errorf(crawler.KindPrivateAddress, "%s is not on the public internet", host)
	}
	return nil, crawler.Errorf(crawler.KindPrivateAddress,
		"%s is not on the public internet; to allow it, use --allow-private or leave out the %s middleware", host, NamePrivateAddressGuard)
}

func (g *guard) isSeed(host string) bool { return g.seeds != nil && g.seeds.has(host) }

func (g *guard) isPublic(addr netip.Addr) bool {
	// On an IPv6-only network, every IPv4 site has an address of this form (RFC 6052 §2.1).
	if ssrf.IPv6NAT64Prefix.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return g.ranges.SafeAddr(addr.Unmap()) == nil
}
