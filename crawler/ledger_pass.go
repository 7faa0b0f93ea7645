package crawler

import "github.com/trawl/trawl/internal/store"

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
			if l.left {
				return false
			}
			key := entry.Key()
			visit(key, entry)
			after = &key
		}
		l.commitIfFull()
	}
	return false
}

// requeueFailures queues the URLs that failed before this pass. It can be repeated after a crash.
func (l *ledger) requeueFailures() { l.eachEntry(l.requeueIfFailed) }

func (l *ledger) requeueIfFailed(key store.Key, entry *store.Entry) {
	if entry == nil || entry.Outcome == nil {
		return
	}
	switch o := entry.Outcome; {
	case o.ErrorKind == "" || o.Pass < l.manifest.Base || o.Pass == l.manifest.Pass:
	case !l.holds(key.Host):
		l.post(key.Host, letter{Ask: askRetry, Request: entry.Request})
	case l.frontier.Mark(key).Status == store.Done:
		l.tally(o, -1)
		l.counts[countStarted]-- // it will be counted against the page limit again
		l.frontier.Push(key, &store.Item{Request: entry.Request, Parent: entry.Parent, Depth: entry.Depth})
	}
}

// reportGone gives a record to each page that the last pass had and this one never came to. It
// can be repeated after a crash, and reports whether it reached the end.
func (l *ledger) reportGone() bool {
	if l.journal.counter(countIncomplete) > 0 {
		l.warn("a source of URLs could not be read, so pages that nothing led to are not reported as gone")
		return true
	}
	l.commit()
	return l.eachEntry(l.reportIfGone)
}

func (l *ledger) reportIfGone(key store.Key, entry *store.Entry) {
	switch base := l.manifest.Base; {
	case entry == nil || entry.Version == nil:
	case entry.Outcome != nil && entry.Outcome.Pass >= base, entry.Refusal != nil && entry.Refusal.Pass >= base:
	case !l.holds(key.Host):
		l.post(key.Host, letter{Ask: askGone, Request: entry.Request})
	default:
		rec := newRecord(entry.Request, nil, nil)
		rec.Depth, rec.Parent, rec.Title, rec.Change = entry.Depth, entry.Parent, entry.Version.Title, ChangeGone
		l.frontier.SetEntry(key, &store.Entry{Request: entry.Request, Depth: entry.Depth, Parent: entry.Parent, Outcome: outcomeOf(&rec, l.manifest.Pass)})
		l.counts[countChange+string(ChangeGone)]++
		l.emit(rec)
	}
}
