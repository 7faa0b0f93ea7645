package main

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/internal/terminal"
)

const (
	progressInterval = 250 * time.Millisecond
	// rateSamples is how many intervals the rate is taken over.
	rateSamples = 20
)

// showProgress is a hook that keeps the status line up to date, if stderr is a terminal.
func (con *console) showProgress(ctx context.Context, c *crawler.Crawler) (func() error, error) {
	if con.quiet || con.columns() == 0 {
		return nil, nil
	}
	ctx, stop := context.WithCancel(ctx)
	var drawer sync.WaitGroup
	drawer.Go(func() {
		defer con.status.Clear()
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		recent := []crawler.Stats{{}}
		for {
			select {
			case <-ticker.C:
				recent = append(recent[max(len(recent)-rateSamples, 0):], c.Stats())
				con.status.Show(progressLine(recent[0], recent[len(recent)-1], c.Hosts(1)), con.columns())
			case <-ctx.Done():
				return
			}
		}
	})
	return func() error { stop(); drawer.Wait(); return nil }, nil
}

// progressLine describes the crawl now, with its rate since earlier. What matters most comes
// first, since a narrow terminal cuts the end.
func progressLine(earlier, now crawler.Stats, busiest []crawler.HostStatus) string {
	parts := []string{now.Elapsed.Truncate(time.Second).String(), terminal.Counted(now.Pages, "page")}
	if now.Failed > 0 {
		parts = append(parts, humanize.Comma(now.Failed)+" failed")
	}
	parts = append(parts, humanize.Comma(now.Pending)+" to go")
	if span := now.Elapsed - earlier.Elapsed; span > 0 {
		parts = append(parts, rate(now.Recorded-earlier.Recorded, span)+"/s")
	}
	parts = append(parts, humanize.IBytes(uint64(now.Bytes)))
	switch {
	case now.Paused:
		parts = append(parts, "paused")
	case now.InFlight == 0 && len(busiest) > 0 && time.Until(busiest[0].Until) > time.Second:
		parts = append(parts, fmt.Sprintf("waiting %s: %s", time.Until(busiest[0].Until).Round(time.Second), busiest[0].Waiting))
	}
	return strings.Join(parts, "  ")
}

func rate(n int64, span time.Duration) string {
	perSecond := float64(n) / span.Seconds()
	if perSecond < 10 {
		return fmt.Sprintf("%.1f", perSecond)
	}
	return humanize.Comma(int64(perSecond))
}
