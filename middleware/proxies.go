package middleware

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/weburl"
)

// ParseProxy reads the URL of a proxy, as in "socks5://name:password@host:1080". The scheme is
// http, https, socks5 or socks5h, and http if there is none. The error quotes nothing.
func ParseProxy(address string) (*url.URL, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || len(u.Path) > 1 || u.RawQuery+u.Fragment != "":
		return nil, errors.New("expected [scheme://][name:password@]host[:port], with signs such as / and # in a password percent-encoded")
	case !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme):
		return nil, errors.New("the scheme must be http, https, socks5 or socks5h")
	}
	u.Path = ""
	return u, nil
}

// Proxies sends every request, side fetches too, through the given proxies in turn. Each is a URL
// that [ParseProxy] accepts. The environment is then ignored, nothing goes direct, and only the
// proxies look up the names of sites. Each proxy keeps its own connections alive; with several,
// HTTP/2 is off, as its one connection to a site would use one proxy.
//
// A proxy that cannot be reached or refuses its credentials is rested, and the request goes to the
// next without spending an attempt. If all keep failing, for 5 seconds at the start or a minute
// later on, the crawl ends with an error of [crawler.KindConnect].
func Proxies(addresses ...string) crawler.Middleware {
	if len(addresses) == 0 {
		return invalid(NameProxies, errors.New("no proxy was given"))
	}
	urls := make([]*url.URL, len(addresses))
	for i, address := range addresses {
		var err error
		if urls[i], err = ParseProxy(address); err != nil {
			return invalid(NameProxies, fmt.Errorf("proxy %d: %w", i+1, err))
		}
	}
	return crawler.Middleware{Name: NameProxies, Start: func(_ context.Context, crawl *crawler.Crawl, m *crawler.Middleware) error {
		// net/http would offer HTTP/2 to an https proxy as well, and then fail to speak it.
		if len(urls) > 1 || urls[0].Scheme == "https" {
			crawl.AdjustTransport(func(base *http.Transport) {
				base.Protocols = new(http.Protocols)
				base.Protocols.SetHTTP1(true)
			})
		}
		m.Fetch = newProxyPool(crawl, urls).fetch
		return nil
	}}
}

func (p *proxyPool) fetch(ctx context.Context, req *crawler.Request, next crawler.Fetcher) (*crawler.Response, error) {
	if req.Proxy != nil {
		return next(ctx, req)
	}
	var last proxyTrial // that failed in a way that may be the site's doing
	for range p.proxies {
		proxy, ok := p.pick(last.proxy)
		if !ok {
			break
		}
		trial := tryProxy(ctx, req, proxy, next)
		switch {
		case ctx.Err() != nil:
			return trial.res, trial.err
		case trial.proxyFault(p.hasServed(proxy)) != nil:
			p.rest(proxy, trial.proxyFault(false), trial.took)
		case !trial.inDoubt():
			if trial.err == nil {
				p.served(proxy)
			}
			if trial.err == nil && last.proxy != nil {
				p.rest(last.proxy, errors.New("it could not fetch what another proxy could"), last.took)
			}
			return trial.res, trial.err
		// A second proxy shows whose fault it is. That costs the site a request, so it is only for
		// a proxy that was in doubt already.
		case !p.doubt(proxy) || last.proxy != nil || req.Method != http.MethodGet && req.Method != http.MethodHead:
			return trial.res, trial.err
		default:
			last = trial
		}
	}
	if last.proxy != nil {
		return last.res, last.err
	}
	wake := p.nextWake()
	p.crawl.PauseHost(weburl.Hostname(req.URL), wake, "resting proxies")
	return nil, crawler.Defer(wake)
}

// A proxyTrial is one request through one proxy.
type proxyTrial struct {
	proxy *proxy
	// relayed says that the proxy read the request, so the answer may be its own.
	relayed bool
	res     *crawler.Response
	err     error
	took    time.Duration
}

func tryProxy(ctx context.Context, req *crawler.Request, p *proxy, next crawler.Fetcher) proxyTrial {
	sent, began := *req, time.Now()
	sent.Proxy = p.url
	res, err := next(ctx, &sent)
	relayed := weburl.Scheme(req.URL) == "http" && strings.HasPrefix(p.url.Scheme, "http")
	return proxyTrial{proxy: p, relayed: relayed, res: res, err: err, took: time.Since(began)}
}

// proxyFault returns the failure, if it is surely the proxy's.
func (t proxyTrial) proxyFault(hasServed bool) error {
	if op, ok := errors.AsType[*net.OpError](t.err); ok {
		// net/http has no types for what a SOCKS server says.
		if op.Op == "proxyconnect" || op.Op == "socks connect" && containsAny(op.Err.Error(), "authentication", "username/password", "protocol version") {
			return op.Err
		}
	}
	if t.res == nil || !t.relayed {
		return nil
	}
	// A site can send 407 too, but proxies do not pass its Proxy-Authenticate on. tinyproxy
	// answers a wrong password with 401.
	if t.res.Status == http.StatusProxyAuthRequired && (!hasServed || t.res.Header["Proxy-Authenticate"] != nil) ||
		t.res.Status == http.StatusUnauthorized && strings.Contains(t.res.Header.Get("WWW-Authenticate"), `realm="Tinyproxy"`) {
		return fmt.Errorf("the proxy answered %d %s", t.res.Status, http.StatusText(t.res.Status))
	}
	return nil
}

// inDoubt reports a failure that either the proxy or the site could have caused.
func (t proxyTrial) inDoubt() bool {
	if t.err != nil {
		return t.res == nil && mayPass(nil, t.err)
	}
	// Squid answers 503 when it cannot connect. A site that asks for a wait, or puts up a wall, is not asked again.
	unavailable := t.res.Status == http.StatusServiceUnavailable && t.res.Header["Retry-After"] == nil && wallName(t.res, nil) == ""
	return t.relayed && (unavailable || t.res.Status == http.StatusBadGateway || t.res.Status == http.StatusGatewayTimeout)
}
