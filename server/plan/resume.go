package plan

import (
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
)

// Resumption says how far a run goes on, and on what.
type Resumption struct {
	Request
	Through *int
	// Source is what the run is made from henceforth: its own version with today's calendars, or the latest.
	Source  Source
	Version int
	Params  map[string]string
	Latest  bool
}

// Resume runs what failed, stopped, was lost, was rolled back or is stale, and submits further stages.
func (p *Plan) Resume(old *Run, resumption Resumption) ([]types.Step, error) {
	p.review()
	if err := old.refuseWhileStopping(); err != nil {
		return nil, err
	}
	r, err := old.onto(resumption)
	if err != nil {
		return nil, err
	}
	request := resumption.Request
	request.cause = types.CauseResume
	repair := newRepair(request)
	repair.whole = r
	for i, t := range r.tasks {
		switch {
		case t.UndoFailed:
			return nil, r.undoInTheWay(i)
		case r.broken(i) || t.Stale || t.Undo:
			repair.seed(r, i, fateRedo)
		}
	}
	moves := resumption.Latest && r.State != types.RunStateSucceeded || r.Version != old.Version || r.Halt != "" || r.Through != nil
	if len(repair.runs) == 0 && !moves && !old.dormant {
		return nil, old.nothingToResume()
	}
	steps, err := repair.steps()
	if err != nil {
		return nil, err
	}
	if steps = append(steps, r.stepsAhead(repair, resumption.Through)...); request.DryRun {
		return steps, nil
	}
	p.takeUp(old, r, resumption)
	p.repair(repair)
	return steps, nil
}

// onto gives a copy of the run on another source. It shares the tasks' records, and is in no plan.
func (r *Run) onto(resumption Resumption) (*Run, error) {
	tasks := map[string]*Task{}
	for i, t := range r.tasks {
		if _, kept := resumption.Source.Graph.Find(r.id(i)); !kept && t.Live != nil {
			return nil, r.busy(i)
		}
		if t != &r.blank {
			tasks[r.id(i)] = t
		}
	}
	moved := NewRun(r.Record, resumption.Source, tasks)
	moved.Version, moved.Params = resumption.Version, resumption.Params
	_, err := moved.check(nil)
	return moved, err
}

func (p *Plan) takeUp(old, r *Run, resumption Resumption) {
	if r.Halt == haltMissed {
		r.Cause, r.StartedBy = types.CauseStart, resumption.By.Name
	}
	r.Halt, r.By, r.Through = "", Person{}, resumption.Through
	p.replace(old, r)
	r.dormant = false
	p.restartTimeout(r)
	p.skipUndue(r)
}

// stepsAhead lists the tasks that were waiting and now have their turn to come.
func (r *Run) stepsAhead(repair *repair, through *int) (steps []types.Step) {
	for i, t := range r.tasks {
		if t.State == types.TaskStateWaiting && repair.fates[r][i] == 0 && (through == nil || r.spec(i).Level <= *through) {
			steps = append(steps, r.step(i, types.StepActionRun))
		}
	}
	return steps
}

func (r *Run) nothingToResume() error {
	if r.tally[tallyHeld] > 0 {
		return batch.Conflict(batch.Say("run.only_held", "nothing has failed in run {run}; it waits for the held task {task}, so release that",
			"run", r.ID, "task", r.id(r.first(tallyHeld))))
	}
	return batch.Conflict(batch.Say("run.nothing_to_resume", "nothing in run {run} has failed, stopped or gone stale", "run", r.ID))
}

func (p *Plan) rerun(r *Run, nodes []int, request Request) ([]types.Step, error) {
	if err := r.refuseWhileStopping(); err != nil {
		return nil, err
	}
	request.cause, request.asked = types.CauseRerun, true
	repair := newRepair(request)
	for _, i := range nodes {
		repair.seed(r, i, fateRedo)
	}
	steps, err := repair.steps()
	if err == nil && !request.DryRun {
		p.repair(repair)
	}
	return steps, err
}

// undoesFirst tells whether running a task again would double work that its undo action can take back.
func (r *Run) undoesFirst(i int, request Request) bool {
	t := r.task(i)
	return !request.NoUndo && r.spec(i).Rollback != nil && t.Began && (t.Done || t.Partial || t.Undo)
}

// reset has a task run again.
func (p *Plan) reset(r *Run, i int, request Request) {
	undo := r.undoesFirst(i, request)
	t := p.edit(r, i)
	if t.Asked = request.asked; t.Live != nil {
		t.Redo, t.Again = t.Live.Undo, !t.Live.Undo
		return
	}
	if t.State != types.TaskStateHeld {
		t.State = types.TaskStateWaiting
	}
	t.Cause, t.By, t.Retries, t.RetryAt, t.Warning = request.cause, request.By, 0, time.Time{}, nil
	t.Undo, t.Redo, t.UndoFailed, t.Stale, t.False, t.Absent = undo, undo, false, false, false, nil
	if !undo {
		t.Done, t.Partial = false, false
	}
}
