package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/trawl/trawl/middleware"
)

// budgetFlags say when to stop.
type budgetFlags struct {
	depth, pages int
	time         time.Duration
}

func (g *budgetFlags) register(cmd *cobra.Command) {
	g.depth = -1
	f := section(cmd, "When to stop")
	f.add("max-depth", "", count(&g.depth, 0), "Go at most this many links from a seed; 0 is the seeds alone.")
	f.add("max-pages", "", count(&g.pages, 1), "Request at most this many URLs. robots.txt and retries do not count.")
	f.add("max-time", "", duration(&g.time), "Start no request after this long, as in 90s or 2h.")
}

func (g *budgetFlags) apply(p *plan) error {
	if g.depth >= 0 {
		p.use(middleware.MaxDepth(g.depth))
	}
	if g.pages > 0 {
		p.use(middleware.MaxPages(g.pages))
	}
	if g.time > 0 {
		p.use(middleware.MaxTime(g.time))
	}
	return nil
}
