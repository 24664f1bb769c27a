package dispatch

import (
	"context"
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/plan"
	"daybreak/server/runner"
)

// ask finds the answers to the plan's gates: from the store at once, from the runner when they come.
func (d *Dispatcher) ask(gates []plan.Gate) error {
	if len(gates) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(d.ctx, storeTimeout)
	defer cancel()
	known := outcomes{d: d, frontiers: map[string]frontier{}}
	for _, gate := range gates {
		var answer plan.Answer
		var err error
		switch gate.Kind {
		case plan.GateNeed:
			answer, err = known.need(ctx, gate)
		case plan.GateOrder:
			answer, err = known.order(ctx, gate)
		case plan.GateFeed:
			answer, err = d.files(ctx, gate)
		default:
			d.watch(gate)
			continue
		}
		if err != nil {
			return err
		}
		d.plan.Answer(gate, answer)
	}
	return nil
}

func (d *Dispatcher) watch(gate plan.Gate) {
	d.dropWatch(gate)
	ctx, cancel := context.WithCancel(d.ctx)
	d.watches[gate] = cancel
	answer := func(answer plan.Answer) {
		d.post(func() {
			if ctx.Err() != nil {
				return
			}
			if answer.Met || answer.Failure != nil {
				d.dropWatch(gate)
			}
			d.plan.Answer(gate, answer)
		})
	}
	if gate.Kind == plan.GateQuery {
		r := d.plan.Run(gate.Run)
		host, job := d.config.Hosts.For(r.Graph.Command.Agent), d.complete(r.QueryJob(gate.Name))
		go func() { answer(query(ctx, host, gate.Name, job)) }()
		return
	}
	d.config.Hosts.For(gate.Group).Watch(ctx, runner.WatchFile(gate.Dir, gate.Path), func(runner.File) { answer(plan.Answer{Met: true}) })
	// A file that was there has been reported by then. Until that is known, later dates do not overtake this one.
	time.AfterFunc(batch.Duration(d.defs.Settings.Settle)+500*time.Millisecond, func() { answer(plan.Answer{Why: gate.Question()}) })
}

func (d *Dispatcher) dropWatch(gate plan.Gate) {
	if cancel := d.watches[gate]; cancel != nil {
		cancel()
		delete(d.watches, gate)
	}
}

// query waits for a runner that is away, as a task would.
func query(ctx context.Context, host *runner.Host, name string, job batch.Job) plan.Answer {
	value, failure, err := host.Query(ctx, job)
	for batch.IsKind(err, batch.KindUnavailable) && ctx.Err() == nil {
		value, failure, err = host.Query(ctx, job)
	}
	if err != nil {
		failure = &types.Failure{Message: batch.MessageOf(err)}
	}
	if failure == nil {
		return plan.Answer{Met: true, Value: value}
	}
	failure.Message = batch.Say("query.failed", "the query of {name} failed: {error}", "name", name, "error", failure.Message)
	return plan.Answer{Failure: failure}
}
