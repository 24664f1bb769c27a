package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets a large heap grow by only a third between collections. Go's own rule, to let it double, would have
// a large run take twice its size. GOGC overrides this.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const headroom, leastPercent, mostPercent = 8 << 20, 33, 100
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*headroom/max(live[0].Value.Uint64(), 1), leastPercent), mostPercent)))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{}) // after the next collection
}
