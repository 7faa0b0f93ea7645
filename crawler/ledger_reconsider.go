package crawler

import (
	"fmt"
	"slices"

	"github.com/trawl/trawl/internal/store"
)

// adjustableKey holds the settings, other than the fixed ones, by which URLs were last turned away.
const adjustableKey = "/adjustable"

// reconsider offers the URLs that were turned away again, if the settings that did so have changed
// since the last run. It can be repeated after a crash.
func (l *ledger) reconsider() {
	settings := fmt.Appendf(nil, "%s %d", byURLLength, l.config.MaxURL)
	for _, m := range l.middleware {
		if m.Admit != nil {
			settings = fmt.Appendf(settings, "\n%s %s", m.Name, m.Adjustable)
		}
	}
	stored, err := l.store.Value(l.ctx, adjustableKey)
	if !l.frontier.Check(err) || slices.Equal(stored, settings) {
		return
	}
	if l.journal.counter(countEntered) == 0 || l.eachEntry(func(key store.Key, entry *store.Entry) {
		if entry.Refusal != nil && entry.Refusal.Pass >= l.manifest.Base {
			l.admit(arrival{Request: entry.Request, depth: entry.Depth, parent: entry.Parent}, key.ID)
		}
	}) {
		l.journal.set(adjustableKey, settings)
	}
}
