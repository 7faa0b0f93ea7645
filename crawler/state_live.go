package crawler

import (
	"context"
	"errors"
	"sync"

	"github.com/trawl/trawl/internal/store"
)

// ErrNotRunning is the error of reading a [Crawler.State] before its run has begun, or of
// reading a crawl that was not in memory after the run has closed it.
var ErrNotRunning = errors.New("crawler: the crawl is not running")

// State returns a view of the crawl as of its last commit, for reading while it runs. A crawl in
// memory has the outcomes and links of its URLs only with [Config.History], and stays readable
// after the run.
func (c *Crawler) State() State { return &c.live }

// liveState lends out the run's store, and keeps that from being closed under a reader.
type liveState struct {
	mu    sync.RWMutex
	store store.Store
}

func (s *liveState) Open(_ context.Context, access store.Access) (store.Store, error) {
	if access != store.ReadOnly {
		return nil, errors.New("crawler: the State of a Crawler can only be read")
	}
	return liveStore{s}, nil
}

func (s *liveState) set(to store.Store) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store = to
}

func readLive[T any](s *liveState, read func(store.Store) (T, error)) (value T, _ error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.store == nil {
		return value, ErrNotRunning
	}
	return read(s.store)
}

type liveStore struct{ *liveState }

func (l liveStore) Durable() bool {
	durable, _ := readLive(l.liveState, func(s store.Store) (bool, error) { return s.Durable(), nil })
	return durable
}

func (l liveStore) Marks(ctx context.Context, keys []store.Key) ([]store.Mark, error) {
	return readLive(l.liveState, func(s store.Store) ([]store.Mark, error) { return s.Marks(ctx, keys) })
}

func (l liveStore) Entry(ctx context.Context, key store.Key) (*store.Entry, error) {
	return readLive(l.liveState, func(s store.Store) (*store.Entry, error) { return s.Entry(ctx, key) })
}

func (l liveStore) Entries(ctx context.Context, after *store.Key, limit int) ([]*store.Entry, error) {
	return readLive(l.liveState, func(s store.Store) ([]*store.Entry, error) { return s.Entries(ctx, after, limit) })
}

func (l liveStore) Lanes(ctx context.Context) ([]store.LaneSize, error) {
	return readLive(l.liveState, func(s store.Store) ([]store.LaneSize, error) { return s.Lanes(ctx) })
}

func (l liveStore) Items(ctx context.Context, lane store.Lane, after uint64, limit int) ([]*store.Item, error) {
	return readLive(l.liveState, func(s store.Store) ([]*store.Item, error) { return s.Items(ctx, lane, after, limit) })
}

func (l liveStore) Value(ctx context.Context, key string) ([]byte, error) {
	return readLive(l.liveState, func(s store.Store) ([]byte, error) { return s.Value(ctx, key) })
}

func (l liveStore) Values(ctx context.Context, prefix string) (map[string][]byte, error) {
	return readLive(l.liveState, func(s store.Store) (map[string][]byte, error) { return s.Values(ctx, prefix) })
}

func (l liveStore) Counters(ctx context.Context) (map[string]int64, error) {
	return readLive(l.liveState, func(s store.Store) (map[string]int64, error) { return s.Counters(ctx) })
}

func (liveStore) Commit(context.Context, *store.Batch) error { return errors.ErrUnsupported }

func (liveStore) Close() error { return nil }
