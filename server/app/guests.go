package app

import (
	"context"
	"sync"
	"time"
)

// guests counts the clients of the socket, so that a server ends only when none is in the middle of something.
type guests struct {
	mu      sync.Mutex
	present int
	closed  bool
	changed chan struct{} // closed and replaced when a client comes or goes
}

func newGuests() *guests { return &guests{changed: make(chan struct{})} }

func (g *guests) add(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.present += n
	close(g.changed)
	g.changed = make(chan struct{})
}

// welcome tells whether a client that has connected may go on to its request.
func (g *guests) welcome() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.closed
}

// closeIf stops welcoming clients if there are none and idle holds; no client can come in between.
// Otherwise it gives a channel that is closed when their number changes.
func (g *guests) closeIf(idle func() bool) (changed <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.present == 0 && idle() {
		g.closed = true
		return nil
	}
	return g.changed
}

// awaitIdle returns once there are no clients and idle holds, which is asked again after each nudge.
// The timer is for the rare change that comes without one, such as a done flag written at the second try.
func (g *guests) awaitIdle(ctx context.Context, idle func() bool, nudge <-chan struct{}) {
	for changed := g.closeIf(idle); changed != nil; changed = g.closeIf(idle) {
		select {
		case <-changed:
		case <-nudge:
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
	}
}

func (g *guests) awaitNone(ctx context.Context) { g.awaitIdle(ctx, func() bool { return true }, nil) }
