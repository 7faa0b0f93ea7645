package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/trawl/trawl/internal/store"
)

// A database is an open state.
type database struct {
	dir  string
	fuse *fuse
	lock io.Closer

	mu     sync.RWMutex // held to write by Close alone, since Pebble panics if it is used afterwards
	pebble *pebble.DB   // nil once closed
}

func openDatabase(dir string, files vfs.FS, lock io.Closer, access store.Access) (*database, error) {
	d := &database{dir: dir, fuse: &fuse{FS: files}, lock: lock}
	path := filepath.Join(dir, databaseName)
	if _, err := files.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, errNoCrawl
	} else if err != nil {
		return nil, err
	}
	db, err := pebble.Open(path, options(d.fuse, access))
	if errors.Is(err, pebble.ErrDBDoesNotExist) {
		return nil, errNoCrawl
	}
	if failure := cmp.Or(d.fuse.err(), damage(err)); failure != nil {
		if err == nil {
			_ = db.Close() // the failure says more
		}
		return nil, failure
	}
	d.pebble = db
	return d, nil
}

func options(f *fuse, access store.Access) *pebble.Options {
	o := &pebble.Options{
		FS: f, ReadOnly: access == store.ReadOnly, Logger: logger{f},
		// Named, so that a newer Pebble does not change what is stored.
		FormatMajorVersion: pebble.FormatTableFormatV6,
		// A resumed crawl first replays a memtable or two. They are taken out of the cache, whose
		// rest holds the filters of 20 million URLs.
		CacheSize: 52 << 20, MemTableSize: 8 << 20,
		// Marks fall evenly, so each compaction rewrites a whole level of them: make few.
		L0CompactionThreshold: 16,
		// A commit that waited for a compaction would wait for ever once the fuse has blown.
		L0StopWritesThreshold: 1000,
		// Sockets need descriptors too.
		MaxOpenFiles: 256,
		EventListener: &pebble.EventListener{
			BackgroundError: func(err error) {
				if !errors.Is(err, pebble.ErrCancelledCompaction) {
					f.blow(damage(err))
				}
			},
			DataCorruption: func(info pebble.DataCorruptionInfo) { f.blow(damage(info.Details)) },
		},
	}
	// Most look-ups are for URLs that are new. The other levels inherit this.
	o.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	// No file spans two tables, or the queue, which only grows at its ends, would be rewritten with the marks.
	o.Experimental.SpanPolicyFunc = func(first []byte) (pebble.SpanPolicy, []byte, error) {
		return pebble.SpanPolicy{}, table(first[0]).end(), nil
	}
	return o
}

// damage marks Pebble's errors for unreadable files as the store's.
func damage(err error) error {
	if pebble.IsCorruptionError(err) && !errors.Is(err, store.ErrDamaged) {
		return fmt.Errorf("%w: %w", store.ErrDamaged, err)
	}
	return err
}

// logger keeps Pebble off stderr, and from ending the process.
type logger struct{ fuse *fuse }

func (logger) Infof(string, ...any)                {}
func (logger) Errorf(string, ...any)               {}
func (l logger) Fatalf(format string, args ...any) { l.fuse.blow(fmt.Errorf(format, args...)) }

// use runs an operation, which counts only if the fuse holds until it is over.
func (d *database) use(operation func() error) error {
	d.mu.RLock()
	defer d.mu.RUnlock()
	err := d.fuse.err()
	if d.pebble == nil {
		err = pebble.ErrClosed
	} else if err == nil {
		err = damage(operation())
		err = cmp.Or(d.fuse.err(), err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", d.dir, err)
	}
	return nil
}

// Durable implements store.Store.
func (*database) Durable() bool { return true }

// Close implements store.Store. A failure after the last commit has lost nothing, and is not reported.
func (d *database) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pebble == nil {
		return nil
	}
	err := errors.Join(d.pebble.Close(), d.lock.Close())
	if d.pebble = nil; err != nil && d.fuse.err() == nil {
		return fmt.Errorf("%s: %w", d.dir, err)
	}
	return nil
}
