package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets the heap grow by 8 MB or two fifths between collections, whichever is more. Go's own rule, to let
// it double, would have a large run take twice its size. GOGC overrides this.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const headroom, leastPercent, mostPercent = 8 << 20, 40, 200
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*headroom/max(live[0].Value.Uint64(), 1), leastPercent), mostPercent)))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{}) // after the next collection
}
