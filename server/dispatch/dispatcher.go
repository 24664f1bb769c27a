// Package dispatch connects the plan to the world. Each round takes events, lets the plan decide, commits all of its
// changes in one transaction, and only then causes the effects and answers the caller. It is woken by runners, callers
// and timers, and never polls the store. It knows none of the rules of runs.
package dispatch

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/catalog"
	"daybreak/server/plan"
	"daybreak/server/runner"
	"daybreak/server/store"
)

// Config is what a dispatcher works with.
type Config struct {
	Store   *store.Store
	Catalog *catalog.Catalog
	Hosts   *runner.Hosts // nil for a dispatcher that only answers questions
	Feeds   Feeds
	// Agents gives the agents that are not revoked. After a change it gives another pointer, and Wake is called.
	Agents  func() *map[string]plan.Agent
	Clock   clockwork.Clock
	Zone    *time.Location
	Log     *slog.Logger
	Version string
	// Temporary dispatches only the runs that callers start, control or attend.
	Temporary bool
	// Publish is told of every change, and Alerted that alerts await delivery. Neither may block.
	Publish func(types.Change)
	Alerted func()
}

// Dispatcher runs what the plan decides.
type Dispatcher struct {
	config  Config
	sources sources
	flags   flagWriter
	monitor monitorCache
	rounds  atomic.Int64
	trouble atomic.Pointer[batch.Error] // why the store cannot be used
	begun   chan struct{}               // closed after the first try to load
	wake    chan struct{}

	inboxLock sync.Mutex
	inbox     []func() // answers that wait for the loop

	// lock is held from a round's first event until its effects are caused, so whoever holds it sees only what is committed.
	lock     sync.Mutex
	ctx      context.Context
	leader   *store.Leader
	plan     *plan.Plan // nil while the store is in trouble
	defs     *batch.Definitions
	agents   *map[string]plan.Agent
	pending  store.Batch
	peers    peers
	watches  map[plan.Gate]context.CancelFunc
	attended map[int64]bool // the runs that go on by themselves
	resting  []resting
	restWait map[int64]chan struct{} // by run
	endWait  map[int64]chan struct{} // by attempt
	fatal    error
}

// New makes a dispatcher, which does nothing until Run.
func New(config Config) *Dispatcher {
	d := &Dispatcher{
		config: config, leader: config.Store.Leader(), begun: make(chan struct{}), wake: make(chan struct{}, 1),
		attended: map[int64]bool{},
		watches:  map[plan.Gate]context.CancelFunc{}, restWait: map[int64]chan struct{}{}, endWait: map[int64]chan struct{}{},
	}
	d.sources.config, d.flags.config, d.flags.wake = config, config, make(chan struct{}, 1)
	d.trouble.Store(batch.Refuse(batch.KindUnavailable, batch.Say("dispatch.starting", "the server is starting or stopping")))
	config.Catalog.OnChange(d.Wake)
	return d
}

// Run dispatches until ctx ends. It fails only when another server has the store.
func (d *Dispatcher) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	stopping := d.trouble.Load()
	defer func() {
		cancel()
		workers.Wait()
		d.lock.Lock()
		defer d.lock.Unlock()
		d.abandon(stopping)
		d.leader.Release()
	}()
	d.ctx = ctx
	err := d.reload()
	close(d.begun)
	var reports <-chan runner.Report
	if d.config.Hosts != nil && err == nil {
		reports = d.config.Hosts.Reports()
		workers.Go(func() { d.flags.run(ctx) })
	}
	alarm := d.config.Clock.NewTimer(time.Hour)
	defer alarm.Stop()
	var retry <-chan time.Time
	for err == nil {
		if retry == nil && d.Ready() != nil {
			retry = time.After(retryDelay)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-retry:
			retry, err = nil, d.reload()
		case report := <-reports:
			err = d.turn(alarm, append(make([]runner.Report, 0, 8), report), reports)
		case <-alarm.Chan():
			err = d.turn(alarm, nil, reports)
		case <-d.wake:
			err = d.turn(alarm, nil, reports)
		}
	}
	return err
}

const (
	retryDelay = 500 * time.Millisecond
	// storeTimeout is how long the store may take over a commit before it counts as down.
	storeTimeout = time.Minute
	// longestSleep bounds how late a timer is after the system's clock has been set.
	longestSleep = time.Minute
)

// turn is a round on everything that has arrived.
func (d *Dispatcher) turn(alarm clockwork.Timer, arrived []runner.Report, reports <-chan runner.Report) error {
	d.lock.Lock()
	defer d.lock.Unlock()
	for more := true; more && len(arrived) < 1024; {
		select {
		case report := <-reports:
			arrived = append(arrived, report)
		default:
			more = false
		}
	}
	for _, report := range arrived {
		d.hear(report)
	}
	if d.plan == nil {
		return d.fatal
	}
	d.begin()
	d.applyReports()
	d.inboxLock.Lock()
	answers := d.inbox
	d.inbox = nil
	d.inboxLock.Unlock()
	for _, answer := range answers {
		answer()
	}
	if d.flush() == nil {
		if next, set := d.plan.NextTimer(); set {
			alarm.Reset(min(next.Sub(d.config.Clock.Now()), longestSleep))
		}
	}
	return d.fatal
}

// round is a round on a caller's events. If they are refused, they have changed nothing. Otherwise answer is called
// after the commit.
func (d *Dispatcher) round(ctx context.Context, events func() error, answer func()) error {
	return d.locked(ctx, func() error {
		defer d.Wake() // its timers may have changed
		d.begin()
		refusal := events()
		if err := d.flush(); err != nil || refusal != nil {
			return cmp.Or(refusal, err)
		}
		answer()
		return nil
	})
}

// locked gives work the plan to itself.
func (d *Dispatcher) locked(ctx context.Context, work func() error) error {
	select {
	case <-d.begun:
	case <-ctx.Done():
		return ctx.Err()
	}
	d.lock.Lock()
	defer d.lock.Unlock()
	if d.plan == nil {
		return d.Ready()
	}
	return work()
}

// begin brings the plan up to date with the clock and the definitions.
func (d *Dispatcher) begin() {
	d.pending.Now = d.now()
	d.plan.Advance(d.pending.Now)
	defs, agents := d.config.Catalog.Snapshot(), d.agents
	if d.config.Agents != nil {
		agents = d.config.Agents()
	}
	if defs == d.defs && agents == d.agents {
		return
	}
	d.defs, d.agents = defs, agents
	limits := plan.Limits{MaxParallel: defs.Settings.MaxParallel, Pools: make(map[string]int, len(defs.Pools))}
	for id, pool := range defs.Pools {
		limits.Pools[id] = pool.Slots
	}
	if agents != nil {
		limits.Agents = *agents
	}
	limits.NoLocal = d.config.Hosts != nil && d.config.Hosts.NoLocal()
	d.plan.SetLimits(limits)
	d.plan.RecheckOutcomes()
}

// now is as precise as the store, so that a time reads the same from either.
func (d *Dispatcher) now() time.Time { return d.config.Clock.Now().UTC().Truncate(time.Microsecond) }

// Wake has the dispatcher look at its definitions, agents and timers.
func (d *Dispatcher) Wake() { nudge(d.wake) }

func nudge(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// post has the loop take an answer from another goroutine.
func (d *Dispatcher) post(answer func()) {
	d.inboxLock.Lock()
	d.inbox = append(d.inbox, answer)
	d.inboxLock.Unlock()
	d.Wake()
}

// Revision changes whenever a run may have.
func (d *Dispatcher) Revision() int64 { return d.rounds.Load() }

// Ready is nil when the dispatcher can record and start work.
func (d *Dispatcher) Ready() error {
	if trouble := d.trouble.Load(); trouble != nil {
		return trouble
	}
	return nil
}

// Idle tells whether nothing will happen without a caller.
func (d *Dispatcher) Idle() bool {
	d.lock.Lock()
	defer d.lock.Unlock()
	return len(d.attended) == 0 && d.flags.caughtUp()
}

// Running counts the tasks that execute, by runner.
func (d *Dispatcher) Running() map[string]int {
	d.lock.Lock()
	defer d.lock.Unlock()
	if d.plan == nil {
		return nil
	}
	return d.plan.Running()
}
