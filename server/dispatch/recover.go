package dispatch

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/plan"
	"daybreak/server/store"
)

// reload builds the plan from the store, at the start and after a failed commit.
func (d *Dispatcher) reload() error {
	d.lock.Lock()
	defer d.lock.Unlock()
	ctx, cancel := context.WithTimeout(d.ctx, storeTimeout)
	defer cancel()
	if err := d.load(ctx); err != nil {
		d.fail(err)
		return d.fatal
	}
	if was := d.trouble.Swap(nil); was.Message.Code != "dispatch.starting" {
		d.config.Log.Info("the store is back; dispatch goes on")
	}
	d.peers.changeAll()
	d.Wake()
	nudge(d.flags.wake)
	d.config.Publish(types.Change{All: true})
	return nil
}

func (d *Dispatcher) load(ctx context.Context) error {
	term, err := d.leader.Claim(ctx)
	if err != nil {
		return err
	}
	ids, err := d.config.Store.OpenRuns(ctx)
	if err != nil {
		return err
	}
	d.defs, d.plan = nil, plan.New(plan.Config{
		Now: d.now(), LastRun: term.LastRun, LastAttempt: term.LastAttempt, Token: rand.Text, Dormant: d.config.Temporary,
	})
	d.plan.SetPause(term.Pause)
	attended := maps.Clone(d.attended)
	clear(d.attended)
	for _, id := range ids {
		r, err := d.run(d.ctx, id)
		if err != nil {
			d.attended = attended
			return err
		}
		if attended[id] {
			d.plan.Wake(r)
		}
	}
	d.begin()
	return d.flush()
}

// fail gives the plan up, because the store may not hold what it does.
func (d *Dispatcher) fail(err error) {
	if errors.Is(err, store.ErrTaken) {
		d.fatal = err
	}
	trouble := batch.Refuse(batch.KindUnavailable, batch.Say("dispatch.store",
		"nothing new starts until the store is back; running tasks go on and their results wait: {error}", "error", batch.MessageOf(err)))
	if was := d.trouble.Load(); d.ctx.Err() == nil && d.fatal == nil && (was == nil || was.Message.Text != trouble.Message.Text) {
		d.config.Log.Error("the store cannot be used", "error", err)
		defer d.config.Publish(types.Change{System: true})
	}
	d.abandon(trouble)
	d.Wake()
}

func (d *Dispatcher) abandon(trouble *batch.Error) {
	d.plan, d.pending, d.resting = nil, store.Batch{}, nil
	for _, p := range d.peers.heard {
		p.applied = false // the next plan has yet to see them
	}
	d.trouble.Store(trouble)
	d.rounds.Add(1)
	for gate := range d.watches {
		d.dropWatch(gate)
	}
	for id := range d.restWait {
		release(d.restWait, id)
	}
}
