package dispatch

import (
	"context"
	"slices"
	"time"

	"daybreak/api/types"
	"daybreak/server/plan"
	"daybreak/server/store"
)

// flush commits what the plan has decided and causes its effects, until the plan has nothing more to say.
func (d *Dispatcher) flush() error {
	for {
		d.plan.Settle()
		err := d.createRepeats()
		changes := d.plan.Take()
		if err == nil {
			err = d.commit(&changes)
		}
		if err == nil {
			d.cause(&changes)
			err = d.ask(changes.Asks)
		}
		if err != nil {
			d.fail(err)
			return d.Ready()
		}
		if len(changes.Asks) == 0 {
			return nil
		}
	}
}

func (d *Dispatcher) commit(changes *plan.Changes) error {
	b := d.pending
	d.pending = store.Batch{Now: b.Now}
	if !changes.Durable() && len(b.Audit)+len(b.Events)+len(b.Late) == 0 && !d.peers.acknowledging() {
		return nil
	}
	b.Changes, b.Alerts, b.FlagSerial = changes, append(b.Alerts, d.address(changes.Notices)...), time.Now().UnixNano()
	// A commit that has begun is finished, also when the server is told to stop.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(d.ctx), storeTimeout)
	defer cancel()
	if err := d.leader.Commit(ctx, b); err != nil {
		return err
	}
	if len(b.Alerts) > 0 && d.config.Alerted != nil {
		d.config.Alerted()
	}
	for _, event := range b.Events {
		changes.Touched = append(changes.Touched, event.Run)
	}
	return nil
}

func (d *Dispatcher) cause(changes *plan.Changes) {
	d.tellRunners(changes)
	if len(changes.Flags) > 0 {
		d.flags.ask()
	}
	for _, gate := range changes.Drops {
		d.dropWatch(gate)
	}
	for id := range d.endWait {
		if _, live := d.plan.Attempt(id); !live {
			release(d.endWait, id)
		}
	}
	for _, id := range changes.Touched {
		r := d.plan.Run(id)
		if r == nil {
			continue
		}
		if delete(d.attended, id); r.Awake() {
			d.attended[id] = true
		}
		if r.AtRest() {
			release(d.restWait, id)
		}
		if !r.Open() {
			d.rest(r)
		}
	}
	if len(changes.Touched) > 0 {
		d.rounds.Add(1)
		d.config.Publish(types.Change{Runs: changes.Touched, Alarms: len(changes.Alarms) > 0})
	}
}

// resting is a run that has ended. It stays loaded for a while, since that is when people look at it.
type resting struct {
	id    int64
	until time.Time
}

const restTime = 10 * time.Second

func (d *Dispatcher) rest(r *plan.Run) {
	if d.resting = append(d.resting, resting{r.ID, time.Now().Add(restTime)}); len(d.resting) == 1 {
		time.AfterFunc(restTime, func() { d.post(d.evict) })
	}
}

func (d *Dispatcher) evict() {
	now := time.Now()
	for len(d.resting) > 0 && !d.resting[0].until.After(now) {
		if r := d.plan.Run(d.resting[0].id); r != nil && !r.Open() {
			d.plan.Unload(r)
		}
		d.resting = d.resting[1:]
	}
	if d.resting = slices.Clone(d.resting); len(d.resting) > 0 {
		time.AfterFunc(max(d.resting[0].until.Sub(now), time.Second), func() { d.post(d.evict) })
	}
}

// await gives the channel that release closes.
func await(waits map[int64]chan struct{}, id int64) <-chan struct{} {
	if waits[id] == nil {
		waits[id] = make(chan struct{})
	}
	return waits[id]
}

func release(waits map[int64]chan struct{}, id int64) {
	if wait := waits[id]; wait != nil {
		close(wait)
		delete(waits, id)
	}
}
