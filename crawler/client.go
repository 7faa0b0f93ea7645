package crawler

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/trawl/trawl/internal/wire"
)

// proxyKey carries [Request.Proxy] to the transport.
type proxyKey struct{}

func (r *run) newClient() (*wire.Client, error) {
	return wire.NewClient(wire.Options{
		Concurrency: r.config.Concurrency, MaxHeader: r.config.MaxHeader, Resolver: r.config.Resolver,
		Collector: r.config.Collector, Permit: r.permit, Transport: r.transport, Misused: r.fail,
	})
}

func (r *run) transport(base *http.Transport) http.RoundTripper {
	r.base, base.Proxy, base.OnProxyConnectResponse = base, environmentProxy(), checkTunnel
	var transport http.RoundTripper = base
	if r.config.Transport != nil {
		transport = r.config.Transport(base)
	}
	standing := base.Proxy
	base.Proxy = func(req *http.Request) (proxy *url.URL, err error) {
		ctx := req.Context()
		if proxy, _ = ctx.Value(proxyKey{}).(*url.URL); proxy == nil && standing != nil {
			proxy, err = standing(req)
		}
		if a := attemptOf(ctx); a != nil {
			a.proxy.Store(proxy)
		}
		if addr, notLiteral := netip.ParseAddr(req.URL.Hostname()); proxy != nil && notLiteral == nil {
			_, err = r.guard(ctx, req.URL.Hostname(), []netip.Addr{addr})
		}
		return proxy, err
	}
	return transport
}

// permit is asked before each connection.
func (r *run) permit(ctx context.Context, host string, addrs []netip.Addr) ([]netip.Addr, error) {
	if a := attemptOf(ctx); a != nil {
		if proxy := a.proxy.Load(); proxy != nil && strings.EqualFold(proxy.Hostname(), host) {
			return addrs, nil
		}
	}
	return r.guard(ctx, host, addrs)
}

func (r *run) guard(ctx context.Context, host string, addrs []netip.Addr) (_ []netip.Addr, err error) {
	for _, guard := range r.guards {
		if addrs, err = guard(ctx, host, addrs); err != nil {
			return nil, asError(err, KindPrivateAddress)
		}
		if len(addrs) == 0 {
			return nil, Errorf(KindPrivateAddress, "no address of %s may be dialled", host)
		}
	}
	return addrs, nil
}
