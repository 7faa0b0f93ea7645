package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	leastHeadroom = 8 << 20
	// smallestHeap is the runtime's own minimum, which it scales by the percentage too.
	smallestHeap = 4 << 20
)

// paceCollector lets the heap grow between collections by what a collection has to scan, rather
// than by all that is live. Most of a large crawl's heap is URLs and bodies, which hold no
// pointers, so doubling it would cost memory and save no time. The user's own settings win.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		setPace(struct{}{})
	}
}

// setPace runs again after each collection.
func setPace(struct{}) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"}}
	metrics.Read(samples)
	debug.SetGCPercent(gcPercent(samples[0].Value.Uint64(), samples[1].Value.Uint64()))
	runtime.AddCleanup(new(*byte), setPace, struct{}{})
}

func gcPercent(live, scanned uint64) int {
	headroom := max(leastHeadroom, live/4, min(scanned, live))
	return int(100 * headroom / max(live, smallestHeap))
}
