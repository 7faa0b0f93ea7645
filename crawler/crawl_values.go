package crawler

import (
	"bytes"
	"context"
)

// Set keeps a value in the crawl's state, under the plugin's name. It can be read at once, is
// committed no later than the page being handled, and lasts from pass to pass. An empty value
// deletes the key.
func (c *Crawl) Set(key string, value []byte) { c.run.journal.set(c.key(key), bytes.Clone(value)) }

// Get returns a value, or nil if there is none. It may read from disk or a database, so it is
// not for an Admit hook. The caller must not modify the result.
func (c *Crawl) Get(ctx context.Context, key string) ([]byte, error) {
	value, err := c.run.journal.get(ctx, c.key(key))
	if err != nil && ctx.Err() == nil {
		c.Fail(err) // a page must not be recorded as failed because the state did
	}
	return value, err
}

// Watch (in Start) calls apply for each stored value whose key begins with prefix, and later for
// those that other processes sharing the crawl set. The key is given without the prefix, and a
// nil value is a deletion.
func (c *Crawl) Watch(ctx context.Context, prefix string, apply func(key string, value []byte)) error {
	return c.run.journal.watch(ctx, c.key(prefix), apply)
}

// Count adds to one of the plugin's counters, which start from zero in each [ModeRecrawl]. With the
// context of an attempt or its page, the change takes effect and commits with that attempt.
// Counters are held in memory, so their keys should be few.
func (c *Crawl) Count(ctx context.Context, key string, delta int64) {
	if a := attemptOf(ctx); a == nil || !a.count(c.key(key), delta) {
		c.run.journal.count(c.key(key), delta)
	}
}

// Counter returns the total of one of the plugin's counters.
func (c *Crawl) Counter(key string) int64 { return c.run.journal.counter(c.key(key)) }

func (c *Crawl) key(key string) string { return c.name + "/" + key }
