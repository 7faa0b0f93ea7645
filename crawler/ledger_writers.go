package crawler

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// isPartial reports whether a sink of a fleet is not expected to have every record from this one
// worker. If the sink is new to this worker, it also refuses to let a file be emptied that may
// be its own from before its machine was renamed.
func (l *ledger) isPartial(sink DurableSink, isNew bool) (bool, error) {
	me := l.writers[sink.Name()]
	if me == "" {
		return true, nil
	}
	bookmarks, err := l.store.Values(l.ctx, "/sink/")
	if err != nil {
		return false, err
	}
	info, err := os.Stat(sink.Name())
	atRisk := isNew && filepath.IsAbs(sink.Name()) && err == nil && info.Mode().IsRegular() && info.Size() > 0
	others := false
	for key := range bookmarks {
		writer, name, _ := strings.Cut(strings.TrimPrefix(key, "/sink/"), "/")
		if others = others || writer != me; atRisk && name == sink.Name() {
			return false, fmt.Errorf("%s is not empty, and the crawl has a file of that name from the worker %s, while this is %s: "+
				"if it is that worker's, give this one the same machine name, and otherwise remove it", name, writer, me)
		}
	}
	peers, err := l.shared.Peers(l.ctx)
	return others || peers > 0, err
}
