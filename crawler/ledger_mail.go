package crawler

import (
	"encoding/json"
	"fmt"

	"github.com/trawl/trawl/internal/store"
)

// A letter asks the worker that holds a host to do what the sender would have done itself, had
// the host been its own. Letters are stored, as a JSON array for each host and commit.
type letter struct {
	Ask ask `json:"ask"`
	// Request is the URL concerned, and the fields after it are those of its arrival or item.
	store.Request
	Depth    int            `json:"depth,omitempty"`
	Parent   string         `json:"parent,omitempty"`
	Progress store.Progress `json:"progress,omitzero"`

	Refusal *store.Refusal `json:"refusal,omitempty"` // for askRefuse
	Failure *Error         `json:"failure,omitempty"` // for askRelease
	// For askArrive past known redirects: the hop that the chain really made, and how many were passed.
	Origin *letter `json:"origin,omitempty"`
	Steps  int     `json:"steps,omitempty"`
}

type ask string

const (
	askEnter   ask = "enter"
	askRefuse  ask = "refuse"
	askArrive  ask = "arrive"
	askPush    ask = "push"
	askRelease ask = "release"
	askRetry   ask = "retry"
	askGone    ask = "gone"
)

func letterFor(what ask, a arrival) letter {
	return letter{Ask: what, Request: a.Request, Depth: a.depth, Parent: a.parent, Progress: store.Progress{Hops: a.hops}}
}

func (m *letter) arrival() arrival {
	return arrival{Request: m.Request, depth: m.Depth, parent: m.Parent, hops: m.Progress.Hops}
}

// holds reports whether this process may write about a host. Outside a fleet it always may.
func (l *ledger) holds(host string) bool { return l.fleet == nil || l.fleet.hosts[host] }

func (l *ledger) post(host string, m letter) {
	l.fleet.outbox[host] = append(l.fleet.outbox[host], m)
	l.fleet.letters++
}

// maxPosted bounds the memory of which links were posted. Forgetting one costs only a second letter.
const maxPosted = 200_000

// postOnce posts a letter about a link, unless it has been posted before at so low a depth.
func (l *ledger) postOnce(key store.Key, m letter) {
	posted, topic := l.fleet.posted, postedLink{key.ID, m.Ask}
	if depth, ok := posted[topic]; ok && depth <= m.Depth {
		return
	}
	if len(posted) >= maxPosted {
		clear(posted)
	}
	posted[topic] = m.Depth
	l.post(key.Host, m)
}

// flushMail moves the outbox into a batch.
func (l *ledger) flushMail(batch *store.Batch) {
	f := l.fleet
	for host, letters := range f.outbox {
		data, err := json.Marshal(letters)
		l.frontier.Check(err)
		batch.Post = append(batch.Post, store.Mail{Host: host, Data: data})
	}
	batch.Consumed, batch.Claim, batch.Busy = f.consumed, f.claim, l.journal.busy()
	clear(f.outbox)
	f.consumed, f.letters = nil, 0
}

// readMail does what other workers asked.
func (l *ledger) readMail(mail []store.Mail) {
	var letters []letter
	var missing []store.Key
	for _, packet := range mail {
		var read []letter
		if err := json.Unmarshal(packet.Data, &read); err != nil {
			l.frontier.Check(fmt.Errorf("mail for %s: %w: %w", packet.Host, store.ErrDamaged, err))
		}
		letters, l.fleet.consumed = append(letters, read...), append(l.fleet.consumed, packet.ID)
	}
	for i := range letters {
		key := letters[i].Key()
		if _, cached := l.frontier.Cached(key.ID); !cached {
			missing = append(missing, key)
		}
	}
	l.frontier.Prefetch(missing)
	for i := range letters {
		l.obey(&letters[i])
	}
}

func (l *ledger) obey(m *letter) {
	switch key := m.Key(); m.Ask {
	case askEnter:
		l.enter(m.arrival(), key)
	case askRefuse:
		l.refuse(m.arrival(), key, *m.Refusal)
	case askArrive:
		next := m
		if m.Origin != nil {
			next = m.Origin
		}
		l.arrive(next.arrival(), m.arrival(), m.Steps, m.Progress.Chain)
	case askPush:
		l.push(key, &store.Item{Request: m.Request, Parent: m.Parent, Depth: m.Depth, Begun: true, Progress: m.Progress})
	case askRelease:
		l.release(m.Progress.Chain, m.Failure)
	case askRetry:
		l.requeueIfFailed(key, l.frontier.Entry(key))
	case askGone:
		l.reportIfGone(key, l.frontier.Entry(key))
	default:
		l.frontier.Check(fmt.Errorf("mail asks to %q: %w", m.Ask, store.ErrDamaged))
	}
}

// push queues an item of a chain, on whichever worker holds its host.
func (l *ledger) push(key store.Key, item *store.Item) {
	if l.holds(key.Host) {
		l.frontier.Push(key, item)
	} else {
		l.post(key.Host, letter{Ask: askPush, Request: item.Request, Depth: item.Depth, Parent: item.Parent, Progress: item.Progress})
	}
}
