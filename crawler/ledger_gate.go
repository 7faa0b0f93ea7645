package crawler

import (
	"net/http"
	"slices"

	"github.com/trawl/trawl/crawler/weburl"
	"github.com/trawl/trawl/internal/store"
)

// A gate is a URL that pages redirect to for a cookie, and that sends the visitor back. It is
// requested once and sends back one visitor, so the other pages that led to it are asked again,
// now that the cookie is set. One that still leads there is taken through the gate by itself.

// passGate is given a chain whose last URL has just redirected to target. If that URL is a
// gate, it sends the other visitors on their way, and returns what is left of the chain.
func (l *ledger) passGate(chain []store.Hop, target store.Key, setsCookie bool, hops int) []store.Hop {
	last := len(chain) - 1
	if last == 0 {
		return chain
	}
	next, back := chainSteps(chain), hopIndex(chain, target.ID)
	gate := map[int]bool{last: true}
	for i := back; i >= 0 && !gate[i]; i = next[i] {
		gate[i] = true
	}
	var visitors []int
	for i := range chain {
		if !gate[i] && gate[next[i]] && (next[i] != back || back == last) {
			visitors = append(visitors, i)
		}
	}
	// A URL that sends nobody back is taken for a gate only if it sets a new cookie, and either
	// many wait on it or it leads to a page that the crawl already has.
	bounced := back >= 0 && back != last
	if bounced {
		key := chain[last].Entry.Key()
		mark := l.frontier.Mark(key)
		mark.Gate = true
		l.frontier.SetMark(key, mark)
	} else if back == last || !setsCookie || len(visitors) < 2 && (!l.holds(target.Host) || !l.entered(l.frontier.Mark(target))) {
		return chain
	}

	groups, rest := splitChain(chain, next, visitors, func(i int) bool { return bounced || !chain[i].Reasked })
	for _, group := range groups {
		visitor := group[len(group)-1].Entry
		l.retryGate(arrival{Request: *visitor.Target, depth: visitor.Depth, parent: visitor.URL, hops: hops}, group)
	}
	return rest
}

// setsNewCookie reports whether a response sets a cookie that its request lacked. Many sites
// renew theirs in every answer, which makes no gate.
func setsNewCookie(res *Response) bool {
	return slices.ContainsFunc(res.Header["Set-Cookie"], func(line string) bool {
		cookie, err := http.ParseSetCookie(line)
		return err != nil || len((&http.Request{Header: res.Request.Header}).CookiesNamed(cookie.Name)) == 0
	})
}

// retryGate takes on a chain whose last URL leads to a gate that has already been answered.
func (l *ledger) retryGate(gate arrival, chain []store.Hop) {
	if visitor := &chain[len(chain)-1]; !visitor.Reasked {
		visitor.Reasked = true
		l.revisit(*visitor, chain, gate.hops)
		return
	}
	l.push(gate.Key(), &store.Item{
		Request: gate.Request, Parent: gate.parent, Depth: gate.depth, Begun: true,
		Progress: store.Progress{Counted: true, Hops: gate.hops, Chain: chain, Through: true},
	})
}

// chainSteps returns, for each hop, the index of the hop that it redirects to, or -1.
func chainSteps(chain []store.Hop) []int {
	index := make(map[weburl.ID]int, len(chain))
	for i, hop := range chain {
		index[hop.Entry.ID()] = i + 1
	}
	next := make([]int, len(chain))
	for i, hop := range chain {
		next[i] = index[hop.Entry.Target.ID()] - 1
	}
	return next
}

// splitChain gives each chosen visitor a chain of its own, which ends in it and has the hops that
// lead to it. It also returns the hops that are in none.
func splitChain(chain []store.Hop, next, visitors []int, chosen func(int) bool) (groups [][]store.Hop, rest []store.Hop) {
	before := make(map[int][]int)
	for i, target := range next {
		before[target] = append(before[target], i)
	}
	taken := make([]bool, len(chain))
	var gather func(group []store.Hop, i int) []store.Hop
	gather = func(group []store.Hop, i int) []store.Hop {
		taken[i] = true
		for _, earlier := range before[i] {
			group = gather(group, earlier)
		}
		return append(group, chain[i])
	}
	for _, i := range visitors {
		if chosen(i) {
			groups = append(groups, gather(nil, i))
		}
	}
	for i, hop := range chain {
		if !taken[i] {
			rest = append(rest, hop)
		}
	}
	return groups, rest
}
