package plan

import (
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
)

// Stop ends what executes in a run, and starts nothing more.
func (p *Plan) Stop(r *Run, request Request) ([]types.Step, error) {
	p.review()
	if !r.Open() {
		return nil, batch.Conflict(batch.Say("run.ended", "run {run} has already ended", "run", r.ID))
	}
	var steps []types.Step
	for i := range r.tasks {
		if r.allows(i, types.TaskActionStop) {
			steps = append(steps, r.step(i, types.StepActionStop))
		}
	}
	if !request.DryRun {
		p.halt(r, haltStop, request.By)
	}
	return steps, nil
}

func (p *Plan) halt(r *Run, why Halt, by Person) {
	p.editRun(r)
	if !Ended(r.State) {
		r.Halt, r.By, r.TimeoutAt = why, by, time.Time{}
	}
	for i, t := range r.tasks {
		if r.allows(i, types.TaskActionStop) {
			p.stopTask(r, i, by)
		}
		if t.Asked || t.Again {
			t = p.edit(r, i)
			t.Stale = t.Stale || t.Again
			t.Asked, t.Again = false, false
		}
		if t.Undo && !t.Redo && !t.UndoFailed && t.Live == nil {
			p.edit(r, i).callOffUndo()
		}
	}
	p.reviewAll(r)
}

func (p *Plan) stopTask(r *Run, i int, by Person) {
	t := p.edit(r, i)
	t.By = by
	if t.Live == nil {
		t.State, t.RetryAt, t.UndoFailed, t.Asked = types.TaskStateStopped, time.Time{}, t.Undo, false
		return
	}
	if t.Live.Stop = true; t.Live.executing() {
		p.changes.Stops = append(p.changes.Stops, t.Live.order())
	}
	if !t.lingering() {
		t.State = types.TaskStateStopping
		p.record(r.attempt(i, types.TaskStateStopping))
	}
}

// callOffUndo leaves a task that a rollback has not reached as it was before.
func (t *Task) callOffUndo() {
	switch {
	case t.State == types.TaskStateRollingBack: // its undo had failed, and was to be repeated
		t.State, t.UndoFailed = types.TaskStateStopped, true
	case t.unstarted() && (t.Done || t.Partial): // it was to be undone and run again
		t.Redo = true
	default:
		t.Undo = false
	}
}
