package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/trawl/trawl/crawler"
	"github.com/trawl/trawl/internal/store"
)

// A step is a moment in a commit at which a process can die.
type step string

func steps() []step {
	return []step{
		"restore a", "restore b", "write a", "prepare a", "write b", "prepare b", "before commit", "after commit", "publish a", "publish b",
	}
}

var errCrash = errors.New("the process died")

// A crash is the death of one run. After it, the run changes neither its state nor its outputs.
type crash struct {
	at    step
	armed atomic.Bool
	dead  atomic.Bool
}

// reach returns errCrash if the run dies at this step, or is already dead.
func (c *crash) reach(s step) error {
	if s == c.at && c.armed.Load() {
		c.dead.Store(true)
	}
	if c.dead.Load() {
		return errCrash
	}
	return nil
}

type mortalState struct {
	crawler.State
	crash *crash
}

func (m mortalState) Open(ctx context.Context, access store.Access) (store.Store, error) {
	s, err := m.State.Open(ctx, access)
	if err != nil {
		return nil, err
	}
	if shared, ok := s.(store.Shared); ok {
		return mortalShared{shared, m.crash}, nil
	}
	return mortalStore{s, m.crash}, nil
}

type mortalShared struct {
	store.Shared
	crash *crash
}

func (m mortalShared) Commit(ctx context.Context, batch *store.Batch) error {
	return mortalStore{m.Shared, m.crash}.Commit(ctx, batch)
}

func (m mortalShared) Sync(ctx context.Context, report store.Report) (*store.News, error) {
	if m.crash.dead.Load() {
		return nil, errCrash
	}
	return m.Shared.Sync(ctx, report)
}

type mortalStore struct {
	store.Store
	crash *crash
}

func (m mortalStore) Commit(ctx context.Context, batch *store.Batch) error {
	if err := m.crash.reach("before commit"); err != nil {
		return err
	}
	if err := m.Store.Commit(ctx, batch); err != nil {
		return err
	}
	return m.crash.reach("after commit")
}

// An output is a durable sink that outlives its runs, as a file does.
type output struct {
	name      string
	crash     *crash // of the current run
	records   []crawler.Record
	published int
}

func (o *output) reach(action string) error { return o.crash.reach(step(action + " " + o.name)) }

func (o *output) Name() string { return "output " + o.name }
func (o *output) Close() error { return nil }

func (o *output) Restore(_ context.Context, at crawler.Checkpoint) error {
	size, _ := strconv.Atoi(string(at.Position)) // none is 0
	switch {
	case o.crash.dead.Load():
		return errCrash
	case size > len(o.records):
		return fmt.Errorf("it has %d of its %d records", len(o.records), size)
	case size < o.published && at.Position != nil:
		return fmt.Errorf("%d records were published, but only %d committed", o.published, size)
	}
	o.records, o.published = slices.Clip(o.records[:size]), size
	return o.reach("restore")
}

func (o *output) Write(_ context.Context, records []crawler.Record) error {
	if o.crash.dead.Load() {
		return errCrash
	}
	err := o.reach("write")
	if err != nil {
		records = records[:(len(records)+1)/2]
	}
	o.records = append(o.records, records...)
	return err
}

func (o *output) Prepare(context.Context) ([]byte, error) {
	return []byte(strconv.Itoa(len(o.records))), o.reach("prepare")
}

func (o *output) Publish(context.Context) error {
	err := o.reach("publish")
	if err == nil {
		o.published = len(o.records)
	}
	return err
}
