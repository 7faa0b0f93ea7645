package crawler

import (
	"context"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/trawl/trawl/internal/store"
)

// An arrival is a request on its way to the Admit chain.
type arrival struct {
	store.Request
	depth  int
	parent string
	hops   int
	asked  time.Time // for a hop, when the URL that redirected was requested
}

// The journal is where any goroutine leaves changes for the ledger's next commit: requests,
// values, counters and exchanges. No method of it waits for the ledger, so a plugin may call one
// from anywhere.
type journal struct {
	// wake tells the ledger that there are arrivals, or that the crawl may have ended.
	wake chan struct{}

	mu         sync.Mutex
	store      store.Store
	arrivals   []arrival
	taken      chan struct{} // unless nil, closed when the ledger next takes the arrivals
	closed     bool          // to arrivals
	background int
	exchanges  []Exchange
	values     map[string][]byte // uncommitted
	committing map[string][]byte // on their way to the store
	watchers   []watcher
	totals     map[string]int64
	deltas     map[string]int64 // the uncommitted part of totals

	pass         int
	recorded     int64
	began, ended time.Time
}

func newJournal() *journal {
	return &journal{wake: make(chan struct{}, 1), values: map[string][]byte{}, totals: map[string]int64{}, deltas: map[string]int64{}}
}

// open connects the journal to the store, and loads the counters of the manifest's pass.
func (j *journal) open(ctx context.Context, s store.Store, manifest *store.Manifest) error {
	counters, err := s.Counters(ctx)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.store, j.pass, j.began = s, manifest.Pass, time.Now()
	j.totals = countersOf(manifest, counters)
	return err
}

func countersOf(manifest *store.Manifest, all map[string]int64) map[string]int64 {
	totals, prefix := map[string]int64{}, manifest.CounterPrefix()
	for key, total := range all {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			totals[name] = total
		}
	}
	return totals
}

func (j *journal) signal() {
	select {
	case j.wake <- struct{}{}:
	default:
	}
}

func (j *journal) add(arrivals []arrival) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return ErrEnded
	}
	j.arrivals = append(j.arrivals, arrivals...)
	j.signal()
	return nil
}

// congestion returns nil if few arrivals are waiting, and else a channel that closes when they are taken.
func (j *journal) congestion() <-chan struct{} {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.taken == nil && len(j.arrivals) >= commitArrivals/4 {
		j.taken = make(chan struct{})
	}
	return j.taken
}

func (j *journal) takeArrivals() []arrival {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.takeArrivalsLocked()
}

func (j *journal) takeArrivalsLocked() []arrival {
	arrivals := j.arrivals
	if j.taken != nil {
		close(j.taken)
	}
	j.arrivals, j.taken = nil, nil
	return arrivals
}

func (j *journal) addBackground(n int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.background += n; j.background == 0 {
		j.signal()
	}
}

// busy reports whether requests may yet arrive from this process.
func (j *journal) busy() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.background > 0 || len(j.arrivals) > 0
}

// closeIfIdle refuses further arrivals if none is waiting and no background work could bring one.
func (j *journal) closeIfIdle() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.closed = len(j.arrivals) == 0 && j.background == 0
	return j.closed
}

func (j *journal) close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.closed, j.ended = true, time.Now()
}

func (j *journal) archive(exchanges []Exchange) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.exchanges = append(j.exchanges, exchanges...)
}

func (j *journal) set(key string, value []byte) {
	if len(value) == 0 {
		value = nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.values[key] = value
}

func (j *journal) get(ctx context.Context, key string) ([]byte, error) {
	j.mu.Lock()
	value, ok := j.values[key]
	if !ok {
		value, ok = j.committing[key]
	}
	j.mu.Unlock()
	if ok {
		return value, nil
	}
	return j.store.Value(ctx, key)
}

type watcher struct {
	prefix string
	apply  func(key string, value []byte)
}

func (j *journal) watch(ctx context.Context, prefix string, apply func(key string, value []byte)) error {
	j.mu.Lock()
	j.watchers = append(j.watchers, watcher{prefix, apply})
	j.mu.Unlock()
	values, err := j.store.Values(ctx, prefix)
	for key, value := range values {
		apply(key[len(prefix):], value)
	}
	return err
}

func (j *journal) watched() (prefixes []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, w := range j.watchers {
		prefixes = append(prefixes, w.prefix)
	}
	return prefixes
}

// refresh takes in the totals of a whole fleet, and the values that its other workers set.
func (j *journal) refresh(totals map[string]int64, values map[string][]byte) {
	j.mu.Lock()
	for key, delta := range j.deltas {
		totals[key] += delta
	}
	j.totals = totals
	maps.DeleteFunc(values, func(key string, _ []byte) bool { _, newer := j.values[key]; return newer })
	watchers := j.watchers
	j.mu.Unlock()

	for key, value := range values {
		for _, w := range watchers {
			if rest, ok := strings.CutPrefix(key, w.prefix); ok {
				w.apply(rest, value)
			}
		}
	}
}

func (j *journal) count(key string, delta int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.totals[key] += delta
	j.deltas[key] += delta
}

// countAll adds a round of the ledger's counts at once, so that the totals always add up.
func (j *journal) countAll(deltas map[string]int64, recorded int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.recorded += recorded
	for key, delta := range deltas {
		j.totals[key] += delta
		j.deltas[key] += delta
	}
}

func (j *journal) counter(key string) int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.totals[key]
}

func (j *journal) stats() Stats {
	j.mu.Lock()
	defer j.mu.Unlock()
	stats := statsFrom(j.totals)
	stats.Pass, stats.Recorded = j.pass, j.recorded
	switch {
	case j.began.IsZero():
	case j.ended.IsZero():
		stats.Elapsed = time.Since(j.began)
	default:
		stats.Elapsed = j.ended.Sub(j.began)
	}
	return stats
}

// flushValues moves the values into a batch. The requests that arrived before them must be
// committed too, so it returns those.
func (j *journal) flushValues(batch *store.Batch) []arrival {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.committing, j.values = j.values, map[string][]byte{}
	batch.Values = maps.Clone(j.committing)
	return j.takeArrivalsLocked()
}

// flushCounters moves the counters' changes into a batch, and returns the exchanges.
func (j *journal) flushCounters(batch *store.Batch, prefix string) []Exchange {
	j.mu.Lock()
	defer j.mu.Unlock()
	batch.Counters = make(map[string]int64, len(j.deltas))
	for key, delta := range j.deltas {
		batch.Counters[prefix+key] = delta
	}
	clear(j.deltas)
	exchanges := j.exchanges
	j.exchanges = nil
	return exchanges
}

// committed says that the store now answers for the values that were flushed.
func (j *journal) committed() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.committing = nil
}
