package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"

	"golang.org/x/net/http/httpproxy"
)

// environmentProxy chooses a proxy as net/http does, but for two cases in which that would go
// direct against the user's wish: ALL_PROXY, and a value that is not a URL.
func environmentProxy() func(*http.Request) (*url.URL, error) {
	config, all := httpproxy.FromEnvironment(), cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	config.HTTPProxy, config.HTTPSProxy = cmp.Or(config.HTTPProxy, all), cmp.Or(config.HTTPSProxy, all)
	const unusable = "unusable://proxy"
	for _, value := range []*string{&config.HTTPProxy, &config.HTTPSProxy} {
		proxy, _ := (&httpproxy.Config{HTTPProxy: *value}).ProxyFunc()(&url.URL{Scheme: "http", Host: "any.invalid"})
		if *value != "" && (proxy == nil || len(proxy.Path) > 1) {
			*value = unusable
		}
	}
	choose := config.ProxyFunc()
	return func(req *http.Request) (*url.URL, error) {
		proxy, err := choose(req.URL)
		if proxy != nil && proxy.Scheme == "unusable" {
			return nil, Errorf(KindConnect, "the proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not a valid URL")
		}
		return proxy, err
	}
}

// checkTunnel says who refused a CONNECT, where net/http would give only the words of the status.
// A refusal of the proxy's own credentials has the Op of a proxy that cannot be reached.
func checkTunnel(_ context.Context, _ *url.URL, req *http.Request, res *http.Response) error {
	if res.StatusCode == http.StatusOK {
		return nil
	}
	refusal := fmt.Sprintf("the proxy answered %d %s", res.StatusCode, http.StatusText(res.StatusCode))
	if res.StatusCode == http.StatusProxyAuthRequired || res.StatusCode == http.StatusUnauthorized {
		return &net.OpError{Op: "proxyconnect", Net: "tcp", Err: errors.New(refusal)}
	}
	return fmt.Errorf("%s for %s", refusal, req.Host)
}
