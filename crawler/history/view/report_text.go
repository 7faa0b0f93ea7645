package view

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/crawler/history"
	"github.com/trawl/trawl/internal/terminal"
)

// Report writes a report as plain text.
func Report(w io.Writer, r *history.Report) error {
	var t text
	t.line("Crawl of " + subject(r))
	t.line(progress(r))
	t.totals(r)
	t.groups("Failures", r.Failures, true)
	t.groups("Turned away", r.TurnedAway, true)
	t.groups("Changes", r.Changes, false)
	t.chains(r.Chains)
	t.ranking("Slowest pages", r.Slowest, func(o *history.Outcome) string { return milliseconds(o.DurationMS) })
	t.ranking("Largest pages", r.Largest, func(o *history.Outcome) string { return size(o.Size) })
	t.groups("Duplicates: "+terminal.Counted(r.Copies, "page")+", under the URL of the original", r.Duplicates, false)
	t.depths(r.Depths)
	t.hosts(r.Hosts)
	return t.writeTo(w)
}

func (t *text) totals(r *history.Report) {
	s, away := r.Stats, sum(r.TurnedAway)
	row := func(label string, n int64, note string) {
		t.line("", label, fmt.Sprintf("%*s  %s", len(humanize.Comma(max(s.Entered, away, s.Retries))), humanize.Comma(n), note))
	}
	t.heading("Totals")
	row("Entered", s.Entered, "")
	row("  Pages", s.Pages, size(s.Bytes))
	row("  Redirects", s.Redirects, "")
	row("  Failed", s.Failed, "")
	row("  Pending", s.Pending, "")
	row("Turned away", away, "")
	row("Retries", s.Retries, "")
	if n := s.Changes[crawler.ChangeUnchanged]; n > 0 {
		row("Unchanged", n, "")
	}
}

func (t *text) groups(title string, groups []history.Group, withCause bool) {
	if len(groups) > 0 {
		t.heading(title)
	}
	for _, g := range groups {
		shared := sharedCause(g)
		if shared == "" {
			t.line("  " + g.Name + ": " + humanize.Comma(g.Count))
		} else {
			t.line("  " + g.Name + ": " + humanize.Comma(g.Count) + " (" + shared + ")")
		}
		for _, e := range g.Examples {
			t.line("    " + address(e))
			if !withCause {
				continue
			}
			if why := cause(e); why != shared {
				t.line("      " + why)
			}
			if e.Parent != "" {
				t.line("      found on " + e.Parent)
			}
		}
		if len(g.Examples) > 0 {
			t.others("  ", more(g))
		}
	}
}

func (t *text) chains(chains []history.Chain) {
	if len(chains) > 0 {
		t.heading("Longest redirect chains")
	}
	for _, chain := range chains {
		for i, e := range chain.Hops {
			t.line("  " + strings.Repeat("  -> ", min(i, 1)) + address(e) + " (" + brief(e) + ")")
		}
		if chain.Loop {
			t.line("    -> " + chain.Hops[len(chain.Hops)-1].Redirect + " (a loop)")
		}
	}
}

func (t *text) ranking(title string, entries []*history.Entry, figure func(*history.Outcome) string) {
	if len(entries) > 0 {
		t.heading(title)
	}
	width := 0
	for _, e := range entries {
		width = max(width, len(figure(e.Outcome)))
	}
	for _, e := range entries {
		t.line("", fmt.Sprintf("%*s", width, figure(e.Outcome)), address(e))
	}
}

func (t *text) depths(all []history.Tally) {
	depths, others := first(all, maxDepths)
	rows := [][]string{{"depth", "pages", "redirects", "failed", "pending"}}
	for depth, tally := range depths {
		rows = append(rows, tallyRow(strconv.Itoa(depth), tally))
	}
	t.table("Depths", rows)
	t.others("", others)
}

func (t *text) hosts(all []history.Host) {
	hosts, others := first(all, maxHosts)
	rows := [][]string{{"host", "pages", "redirects", "failed", "pending", "size", "mean time"}}
	for _, host := range hosts {
		rows = append(rows, append(tallyRow(host.Name, host.Tally), size(host.Bytes), milliseconds(host.MeanMS)))
	}
	t.table("Hosts", rows)
	t.others("", others)
}

func tallyRow(name string, n history.Tally) []string {
	return []string{name, humanize.Comma(n.Pages), humanize.Comma(n.Redirects), humanize.Comma(n.Failed), humanize.Comma(n.Pending)}
}

func (t *text) others(indent string, n int64) {
	if n > 0 {
		t.line(indent + "  and " + humanize.Comma(n) + " more")
	}
}
