package storetest

import (
	"context"
	"io/fs"

	"github.com/trawl/trawl/internal/store"
)

// A Memory is a state that claims to be durable and keeps its crawl from one Open to the next. It
// does no I/O, so it works inside testing/synctest.
type Memory struct{ kept *store.Memory }

// NewMemory returns an empty state.
func NewMemory() *Memory { return new(Memory) }

// Open implements crawler.State.
func (m *Memory) Open(_ context.Context, access store.Access) (store.Store, error) {
	if m.kept == nil {
		if access == store.ReadOnly {
			return nil, fs.ErrNotExist
		}
		m.kept = store.NewMemory()
	}
	return lasting{m.kept}, nil
}

type lasting struct{ *store.Memory }

func (lasting) Durable() bool { return true }
