// Package loopback keeps the benchmark's contenders on this machine.
package loopback

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
)

// Confine makes a transport use no proxy, and refuse every address that is not a loopback
// literal. So it looks no name up either.
func Confine(t *http.Transport) http.RoundTripper {
	dial := t.DialContext
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	t.Proxy = nil
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
			return nil, fmt.Errorf("%s is not a loopback address", address)
		}
		return dial(ctx, network, address)
	}
	return t
}
