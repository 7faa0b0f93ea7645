package crawlertest

import (
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/trawl/trawl/crawler"
)

// Resolver answers 127.0.0.1 for localhost and the names under .test, and knows no other.
type Resolver struct{}

// LookupNetIP implements [crawler.Resolver].
func (Resolver) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	if name := strings.TrimSuffix(host, "."); name != "localhost" && !strings.HasSuffix(name, ".test") {
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})}, nil
}

// Confine returns a copy of config that reaches only test servers. It looks names up in
// [Resolver], or keeps the loopback answers of config's own; it ignores the environment's
// proxies; and it dials no other address, nor a port below 1024, where the machine's real
// services are. Only a Config.Transport that does its own dialling gets past it.
func Confine(config crawler.Config) crawler.Config {
	if config.Resolver == nil {
		config.Resolver = Resolver{}
	}
	config.Resolver = loopbackAnswers{config.Resolver}
	own := config.Transport
	config.Transport = func(base *http.Transport) http.RoundTripper {
		base.Proxy = nil
		dial := base.DialContext
		base.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			if !mayBeTestServer(address) {
				return nil, &net.OpError{Op: "dial", Net: network, Err: fmt.Errorf("crawlertest: %s is not a test server", address)}
			}
			return dial(ctx, network, address)
		}
		if own == nil {
			return base
		}
		return own(base)
	}
	return config
}

func mayBeTestServer(address string) bool {
	host, port, _ := net.SplitHostPort(address)
	number, _ := strconv.Atoi(port)
	literal, err := netip.ParseAddr(host)
	return number >= 1024 && (err != nil || literal.IsLoopback())
}

type loopbackAnswers struct{ crawler.Resolver }

func (r loopbackAnswers) LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error) {
	addrs, err := r.Resolver.LookupNetIP(ctx, network, host)
	return slices.DeleteFunc(slices.Clone(addrs), func(addr netip.Addr) bool { return !addr.IsLoopback() }), err
}

// Transport returns a Config.Transport that trusts those of the sites that use [TLS], and
// reaches those that are [InMemory]. Other sites need none.
func Transport(sites ...*Site) func(base *http.Transport) http.RoundTripper {
	return func(base *http.Transport) http.RoundTripper {
		pipes := map[string]*pipeListener{}
		for _, site := range sites {
			port := "80"
			if site.tls {
				// Every httptest server has the one certificate, which is not for names under .test.
				port, base.TLSClientConfig.ServerName, base.TLSClientConfig.RootCAs = "443", "127.0.0.1", x509.NewCertPool()
				base.TLSClientConfig.RootCAs.AddCert(site.server.Certificate())
			}
			if listener, ok := site.server.Listener.Addr().(*pipeListener); ok {
				pipes[net.JoinHostPort(site.name, port)] = listener
			}
		}
		dial := base.DialContext
		base.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			if listener := pipes[address]; listener != nil {
				return listener.dial()
			}
			return dial(ctx, network, address)
		}
		return base
	}
}

// A pipeListener accepts connections that exist only in memory. It is its own address.
type pipeListener struct {
	name   string
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newPipeListener(name string) *pipeListener {
	return &pipeListener{name: name, conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (l *pipeListener) dial() (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.conns <- server:
		return client, nil
	case <-l.closed:
		return nil, &net.OpError{Op: "dial", Net: l.Network(), Addr: l, Err: net.ErrClosed}
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *pipeListener) Addr() net.Addr  { return l }
func (l *pipeListener) Network() string { return "pipe" }
func (l *pipeListener) String() string  { return l.name }
