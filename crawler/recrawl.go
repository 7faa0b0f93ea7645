package crawler

import (
	"bytes"
	"cmp"
	"net/http"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/http/httpguts"

	"github.com/trawl/trawl/internal/store"
)

// askIfChanged makes a GET conditional on the version that an earlier pass read (RFC 9110 §13.1).
func askIfChanged(req *Request, previous *store.Entry) {
	if previous == nil || previous.Version == nil || req.Method != http.MethodGet {
		return
	}
	if req.Header == nil {
		req.Header = http.Header{}
	}
	for name, value := range map[string]string{"If-None-Match": previous.Version.ETag, "If-Modified-Since": previous.Version.LastModified} {
		if value != "" && httpguts.ValidHeaderFieldValue(value) {
			req.Header.Set(name, value)
		}
	}
}

// compare works out the version that a URL's answer leaves it with, and in a recrawl its change.
func (r *run) compare(res *Response, whole bool, out *result) {
	rec := &out.record
	var was *store.Version
	if out.previous != nil {
		was = out.previous.Version
	}
	var change Change
	switch {
	case whole && rec.Status == http.StatusNotModified && was != nil:
		change, out.stale = ChangeUnchanged, true
		refreshed := *was
		refreshed.ETag = cmp.Or(res.Header.Get("ETag"), was.ETag)
		out.version = &refreshed
	case whole && (rec.Status == http.StatusNotFound || rec.Status == http.StatusGone):
		change = ChangeGone
	case whole && rec.Status < http.StatusBadRequest && (rec.Error == nil || rec.Error.Kind == KindExtract):
		out.version = versionOf(res, rec)
		if change = ChangeChanged; was == nil {
			change = ChangeNew
		} else if bytes.Equal(was.Hash, out.version.Hash) {
			change = ChangeUnchanged
		}
	default:
		out.version, out.stale = was, was != nil
	}
	if r.manifest.Base > 1 {
		rec.Change = change
	}
}

func versionOf(res *Response, rec *Record) *store.Version {
	content := res.body
	if rec.Redirect != "" {
		content = []byte(rec.Redirect)
	}
	hash := xxh3.Hash128(content).Bytes()
	v := &store.Version{Hash: hash[:], Title: rec.Title, NoIndex: rec.NoIndex, DuplicateOf: rec.DuplicateOf}
	// A page that could not be read must be sent again, changed or not.
	if rec.Error == nil && rec.Redirect == "" {
		v.ETag, v.LastModified = res.Header.Get("ETag"), res.Header.Get("Last-Modified")
	}
	return v
}

// eachEntry visits the committed entries while the crawl is sound and not stopped at once, and
// reports whether it reached the end.
func (l *ledger) eachEntry(visit func(key store.Key, entry *store.Entry)) bool {
	var after *store.Key
	for l.attempts.Err() == nil {
		entries, err := l.store.Entries(l.ctx, after, 1024)
		if !l.frontier.Check(err) {
			break
		}
		if len(entries) == 0 {
			return true
		}
		for _, entry := range entries {
			key := entry.Key()
			visit(key, entry)
			after = &key
		}
		l.commitIfFull()
	}
	return false
}

// requeueFailures queues the URLs that failed before this pass. It can be repeated after a crash.
func (l *ledger) requeueFailures() {
	l.eachEntry(func(key store.Key, entry *store.Entry) {
		o := entry.Outcome
		if o == nil || o.ErrorKind == "" || o.Pass < l.manifest.Base || o.Pass == l.manifest.Pass || l.frontier.Mark(key).Status != store.Done {
			return
		}
		l.tally(o, -1)
		// It has already been counted against the page limit.
		l.counts[countStarted]--
		l.frontier.Push(key, &store.Item{Request: entry.Request, Parent: entry.Parent, Depth: entry.Depth})
	})
}

// reportGone gives a record to each page that the last pass had and this one never came to. It
// can be repeated after a crash, and reports whether it reached the end.
func (l *ledger) reportGone() bool {
	l.commit()
	return l.eachEntry(func(key store.Key, entry *store.Entry) {
		reached := entry.Outcome != nil && entry.Outcome.Pass >= l.manifest.Base || entry.Refusal != nil && entry.Refusal.Pass >= l.manifest.Base
		if reached || entry.Version == nil {
			return
		}
		rec := newRecord(entry.Request, nil, nil)
		rec.Depth, rec.Parent, rec.Title, rec.Change = entry.Depth, entry.Parent, entry.Version.Title, ChangeGone
		l.frontier.SetEntry(key, &store.Entry{Request: entry.Request, Depth: entry.Depth, Parent: entry.Parent, Outcome: outcomeOf(&rec, l.manifest.Pass)})
		l.counts[countChange+string(ChangeGone)]++
		l.emit(rec)
	})
}
