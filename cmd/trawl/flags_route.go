package main

import (
	"github.com/spf13/cobra"

	"github.com/trawl/trawl/middleware"
)

// routeFlags say where requests seem to come from.
type routeFlags struct {
	proxies []string
	device  string
}

func (g *routeFlags) register(cmd *cobra.Command) {
	g.device = "desktop"
	proxy := func(arg string) (string, error) {
		_, err := middleware.ParseProxy(arg)
		return arg, err
	}
	f := section(cmd, "Requests")
	f.add("proxy", "", repeated("URL", &g.proxies, proxy), "An http, https or socks5 proxy for every request, in place of the environment's. Several take turns, and one that fails is rested.")
	f.add("device", "", choice(&g.device, "desktop", "mobile"), "Whose pages to ask for, by user agent and client hints.")
}

func (g *routeFlags) apply(p *plan) error {
	if len(g.proxies) > 0 {
		p.use(middleware.Proxies(g.proxies...))
	}
	if g.device == "mobile" {
		p.use(middleware.Mobile())
	}
	return nil
}
