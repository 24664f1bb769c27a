package dispatch

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/calendar"
	"daybreak/server/plan"
)

// control carries out an action on a run, audits it in the same commit, and gives the run with the action's steps.
func (d *Dispatcher) control(ctx context.Context, name, action string, request plan.Request, details types.Values,
	act func(*plan.Run, plan.Request) ([]types.Step, error),
) (run types.Run, err error) {
	id, err := d.Resolve(ctx, name)
	if err != nil {
		return run, err
	}
	request.By.Reason, request.Consumers = strings.TrimSpace(request.By.Reason), d.consumers(ctx)
	var steps []types.Step
	err = d.round(ctx, func() error {
		r, err := d.run(ctx, id)
		if err == nil {
			steps, err = act(r, request)
		}
		if err == nil && !request.DryRun {
			d.audit(r, request.By, action, details)
		}
		return err
	}, func() { run = d.plan.View(d.plan.Run(id), 0) })
	run.Steps = steps
	d.flags.await(ctx)
	return run, err
}

func (d *Dispatcher) audit(r *plan.Run, by plan.Person, action string, details types.Values) {
	all := types.Values{"run": strconv.FormatInt(r.ID, 10)}
	maps.Copy(all, details)
	maps.DeleteFunc(all, func(_, value string) bool { return value == "" || value == "false" })
	d.pending.Audit = append(d.pending.Audit, types.AuditRecord{
		At: d.pending.Now, Actor: by.Name, Action: action, Target: r.Command + "@" + r.DataDate, Reason: by.Reason, Details: all,
	})
}

func (d *Dispatcher) consumers(ctx context.Context) plan.Consumers {
	return func(r *plan.Run) ([]plan.Consumer, error) { return d.consumersOf(ctx, r.Command, r.DataDate, r.ID) }
}

// consumersOf loads what relied on a command or feed for a date, in all runs but one.
func (d *Dispatcher) consumersOf(ctx context.Context, source, date string, except int64) (consumers []plan.Consumer, err error) {
	found, err := d.config.Store.Consumers(ctx, source, date)
	for _, c := range found {
		if c.RunID == except {
			continue
		}
		other, err := d.run(ctx, c.RunID)
		if err != nil {
			return nil, err
		}
		consumers = append(consumers, plan.Consumer{Run: other, Task: c.Consumer, Needed: c.Needed})
	}
	return consumers, err
}

// Stop ends what executes in a run, and starts nothing more of it.
func (d *Dispatcher) Stop(ctx context.Context, actor, name string, body types.StopRequest) (types.Run, error) {
	request := plan.Request{By: plan.Person{Name: actor, Reason: body.Reason}, DryRun: body.DryRun}
	return d.control(ctx, name, "run.stop", request, nil, func(r *plan.Run, request plan.Request) ([]types.Step, error) {
		return d.plan.Stop(r, request)
	})
}

// Resume carries a run on from what failed.
func (d *Dispatcher) Resume(ctx context.Context, actor, name string, body types.ResumeRequest) (types.Run, error) {
	request := plan.Request{By: plan.Person{Name: actor, Reason: body.Reason}, DryRun: body.DryRun, NoUndo: body.NoUndo}
	details := types.Values{"latest": fmt.Sprint(body.Latest), "no_undo": fmt.Sprint(body.NoUndo)}
	return d.control(ctx, name, "run.resume", request, details, func(r *plan.Run, request plan.Request) ([]types.Step, error) {
		resumption := plan.Resumption{Request: request, Through: body.ThroughStage, Version: r.Version, Params: r.Params}
		if err := d.renew(r, &resumption, body.Latest); err != nil {
			return nil, err
		}
		return d.plan.Resume(r, resumption)
	})
}

// renew gives a resumed run today's calendars, and a value for each variable that had none. With latest it gets
// today's definition and variables too; what a query has found stays unless the query has changed.
func (d *Dispatcher) renew(r *plan.Run, to *plan.Resumption, latest bool) error {
	date, err := calendar.Parse(r.DataDate)
	if err != nil {
		return err
	}
	if !latest {
		to.Source = r.Source
		if to.Source.Schedule, err = d.sources.lasting(r.Graph.Command); err != nil || len(r.Inputs.Errors) == 0 {
			return err
		}
		again := freeze(to.Source, d.defs, date, r.Params)
		maps.Copy(again.Values, r.Inputs.Values)
		maps.DeleteFunc(again.Errors, func(name string, _ types.Message) bool { return r.Inputs.Errors[name].Code == "" })
		to.Source.Inputs.Values, to.Source.Inputs.Errors = again.Values, again.Errors
		return nil
	}
	command, err := d.command(r.Command)
	if err != nil {
		return err
	}
	to.Version, to.Latest, to.Params = command.Version, true, map[string]string{}
	maps.Copy(to.Params, command.Params)
	maps.Copy(to.Params, r.Params)
	if to.Source, err = d.sources.fresh(command, d.defs, date, to.Params); err != nil {
		return err
	}
	for name, query := range to.Source.Inputs.Queries {
		if value, found := r.Inputs.Values[name]; found && r.Inputs.Queries[name].Query == query.Query && r.Inputs.Queries[name].Connection == query.Connection {
			to.Source.Inputs.Values[name] = value
		}
	}
	return nil
}

// Rollback runs undo actions. If later dates of the command have run, it needs the caller's yes.
func (d *Dispatcher) Rollback(ctx context.Context, actor, name string, body types.RollbackRequest) (types.Run, error) {
	if body.All && body.From != "" {
		return types.Run{}, batch.Faulty(batch.FaultAt("from", batch.Say("rollback.scope", "choose all or a task to start from, not both")))
	}
	var later []string
	request := plan.Request{By: plan.Person{Name: actor, Reason: body.Reason}, DryRun: body.DryRun}
	details := types.Values{"all": fmt.Sprint(body.All), "from": body.From}
	run, err := d.control(ctx, name, "run.rollback", request, details, func(r *plan.Run, request plan.Request) (steps []types.Step, err error) {
		if later, err = d.config.Store.LaterDates(ctx, r.Command, r.DataDate); err != nil {
			return nil, err
		}
		unconfirmed := len(later) > 0 && !body.Yes && !request.DryRun
		request.DryRun = request.DryRun || unconfirmed
		if steps, err = d.plan.Rollback(r, plan.Scope{All: body.All, From: body.From}, request); err == nil && unconfirmed {
			err = batch.Conflict(batch.Say("rollback.later",
				"later dates of {command} have run on top of this one: {dates}; confirm with --yes to roll it back all the same",
				"command", r.Command, "dates", batch.Some(later)))
		}
		return steps, err
	})
	run.LaterDates = later
	return run, err
}

// Control holds, releases, skips, forces, stops or reruns a task.
func (d *Dispatcher) Control(ctx context.Context, actor, name, task string, action types.TaskAction, body types.TaskRequest) (types.Run, error) {
	request := plan.Request{By: plan.Person{Name: actor, Reason: body.Reason}, DryRun: body.DryRun, NoUndo: body.NoUndo, Downstream: body.Downstream}
	details := types.Values{"task": task, "downstream": fmt.Sprint(body.Downstream), "no_undo": fmt.Sprint(body.NoUndo)}
	return d.control(ctx, name, "task."+string(action), request, details, func(r *plan.Run, request plan.Request) ([]types.Step, error) {
		return d.plan.Control(r, task, action, request)
	})
}

// SkipDate counts a date as done without running what is left of it.
func (d *Dispatcher) SkipDate(ctx context.Context, actor, command string, body types.SkipDateRequest) (run types.Run, err error) {
	by := plan.Person{Name: actor, Reason: strings.TrimSpace(body.Reason)}
	date, err := DateAt("data_date", body.DataDate)
	if err != nil {
		return run, err
	}
	if err := by.NeedReason(); err != nil {
		return run, err
	}
	var r *plan.Run
	err = d.round(ctx, func() error {
		newest, _, err := d.rivals(ctx, command, date.String(), "")
		if err == nil && newest != nil {
			r, err = d.run(ctx, newest.ID)
		} else if err == nil {
			r, err = d.create(ctx, Start{Command: command, Cause: types.CauseSkip, StartRequest: types.StartRequest{DataDate: date.String()}})
		}
		if err == nil {
			err = d.plan.SkipDate(r, by)
		}
		if err == nil {
			d.audit(r, by, "run.skip", nil)
		}
		return err
	}, func() { run = d.plan.View(r, 0) })
	return run, err
}

// SetPause holds back all dispatch, or lets it go on.
func (d *Dispatcher) SetPause(ctx context.Context, by batch.Actor, body types.Pause) error {
	actor := by.Name
	return d.round(ctx, func() error {
		restored := d.plan.Pause().RestoredTo
		if !restored.IsZero() && !by.Can(types.RoleAdmin) {
			return batch.Refuse(batch.KindForbidden, batch.Say("pause.restored",
				"the store was restored from a backup, and tasks may have run since; only an admin can carry on, after reviewing that"))
		}
		pause, action := types.Pause{}, "dispatch.unpause"
		if body.Paused {
			pause, action = types.Pause{Paused: true, Reason: body.Reason, By: actor, Since: d.pending.Now, RestoredTo: restored}, "dispatch.pause"
		}
		d.plan.SetPause(pause)
		d.pending.Pause = &pause
		d.pending.Audit = append(d.pending.Audit, types.AuditRecord{At: d.pending.Now, Actor: actor, Action: action, Target: "dispatch", Reason: body.Reason})
		return nil
	}, func() { d.config.Publish(types.Change{System: true}) })
}
