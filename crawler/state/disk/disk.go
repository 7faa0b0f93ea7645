// Package disk keeps a crawl in a folder, so that it can be resumed after any interruption.
//
// One crawler uses a folder at a time. The folder holds the crawl's cookies, so only its owner
// can read it.
package disk

import (
	"context"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/trawl/trawl/internal/store"
)

// ErrInUse is wrapped by the error for a folder that is already open, in this process or another.
var ErrInUse = store.ErrInUse

// A State is a folder that keeps a crawl. It is a value for crawler.Config.State.
type State struct {
	dir string
	fs  vfs.FS
}

// New returns the state in dir. The first run creates the folder, or takes it over if it is empty.
func New(dir string) *State { return &State{dir: dir, fs: vfs.Default} }

// String returns the folder's path.
func (s *State) String() string { return s.dir }

// Open is called by the crawler.
func (s *State) Open(_ context.Context, access store.Access) (store.Store, error) {
	if s.dir == "" {
		return nil, errors.New("state: the folder has no name")
	}
	lock, err := claimFolder(s.dir, access)
	if err != nil {
		return nil, fmt.Errorf("state %s: %w", s.dir, err)
	}
	db, err := openDatabase(s.dir, s.fs, lock, access)
	if err != nil {
		return nil, fmt.Errorf("state %s: %w", s.dir, errors.Join(err, lock.Close()))
	}
	return db, nil
}
