package plan

import (
	"slices"
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
)

// Request is what every control action takes. An action checks everything first, so a refused one changes nothing.
type Request struct {
	By     Person
	DryRun bool
	// NoUndo runs tasks again without undoing their earlier work.
	NoUndo bool
	// Downstream reruns what consumed a task, instead of marking it stale.
	Downstream bool
	Consumers  Consumers

	cause types.Cause
	asked bool
}

// NeedReason refuses a decision that comes without a reason.
func (by Person) NeedReason() error {
	if by.Reason == "" {
		return batch.Faulty(batch.FaultAt("reason", batch.Say("task.reason", "give a reason: it is kept in the history")))
	}
	return nil
}

func (r *Run) step(i int, action types.StepAction) types.Step {
	return types.Step{Run: r.ID, Command: r.Command, DataDate: r.DataDate, Task: r.id(i), Action: action}
}

func (r *Run) noTask(name string) types.Message {
	return batch.Say("task.unknown", "{command} has no task {task} in this run", "command", r.Command, "task", name)
}

// busy refuses an action because a task still executes.
func (r *Run) busy(i int) error {
	if r.task(i).lingering() {
		return batch.Conflict(batch.Say("task.lingers",
			"{task} is lost, but some of its processes still run; wait for them, or stop the task", "task", r.id(i)))
	}
	return batch.Conflict(batch.Say("task.busy", "{task} has not ended; wait for it, or stop it", "task", r.id(i)))
}

func (r *Run) refuseWhileStopping() error {
	if r.State == types.RunStateStopping {
		return batch.Conflict(batch.Say("run.stopping", "run {run} is still stopping; try again when it has stopped", "run", r.ID))
	}
	return nil
}

// allows tells whether a task's state admits an action.
func (r *Run) allows(i int, action types.TaskAction) bool {
	t := r.task(i)
	idle := t.Live == nil && (!t.Undo || t.UndoFailed)
	switch action {
	case types.TaskActionHold:
		return t.State == types.TaskStateWaiting
	case types.TaskActionRelease:
		return t.State == types.TaskStateHeld
	case types.TaskActionSkip:
		return idle && !t.Undo && (t.unstarted() || r.broken(i))
	case types.TaskActionForce:
		return idle && (t.unstarted() || r.broken(i) || t.Stale)
	case types.TaskActionStop:
		return t.Live != nil && !t.Live.Stop || t.awaitsRetry()
	case types.TaskActionRerun:
		return idle && (r.passed(i) || r.broken(i) || t.False || t.State == types.TaskStateSkipped)
	}
	return false
}

// Control holds, releases, skips, forces, stops or reruns a task. Of several, it takes those whose state admits it.
func (p *Plan) Control(r *Run, name string, action types.TaskAction, request Request) ([]types.Step, error) {
	p.review()
	named := r.Graph.Select(name)
	if len(named) == 0 {
		return nil, batch.NotFound(r.noTask(name))
	}
	nodes := slices.DeleteFunc(slices.Clone(named), func(i int) bool { return !r.allows(i, action) })
	if len(nodes) == 0 {
		return nil, r.disallowed(named[0], action)
	}
	if action == types.TaskActionRerun {
		return p.rerun(r, nodes, request)
	}
	decides := action == types.TaskActionSkip || action == types.TaskActionForce
	if err := request.By.NeedReason(); err != nil && decides && !request.DryRun {
		return nil, err
	}
	var steps []types.Step
	for _, i := range nodes {
		if steps = append(steps, r.step(i, types.StepAction(action))); !request.DryRun {
			p.act(r, i, action, request.By)
		}
	}
	if !request.DryRun && (decides || action == types.TaskActionRelease) {
		p.Wake(r)
	}
	return steps, nil
}

func (r *Run) disallowed(i int, action types.TaskAction) error {
	switch t := r.task(i); {
	case t.Live != nil && action != types.TaskActionRelease:
		return r.busy(i)
	case t.UndoFailed:
		return r.undoInTheWay(i)
	default:
		return batch.Conflict(batch.Say("task.state", "{task} is {state}, so {action} does not apply to it",
			"task", r.id(i), "state", t.State, "action", action))
	}
}

func (p *Plan) act(r *Run, i int, action types.TaskAction, by Person) {
	t := p.edit(r, i)
	t.By = by
	switch action {
	case types.TaskActionHold:
		t.State = types.TaskStateHeld
	case types.TaskActionRelease:
		t.State = types.TaskStateWaiting
	case types.TaskActionStop:
		p.stopTask(r, i, by)
	case types.TaskActionSkip:
		p.decide(r, i, types.CauseSkip, types.TaskStateSkipped)
	default:
		if !t.UndoFailed {
			p.decide(r, i, types.CauseForce, types.TaskStateSucceeded)
			t.Done, t.Partial = t.Began, false
			return
		}
		// Forcing a failed undo says that its work has been taken back by other means.
		p.decide(r, i, types.CauseForce, types.TaskStateRolledBack)
		t.Began, t.Done, t.Partial = false, false, false
		p.undone(r, i)
	}
}

// decide settles a task on a person's word, and puts that in the history.
func (p *Plan) decide(r *Run, i int, cause types.Cause, state types.TaskState) {
	t := p.edit(r, i)
	t.State, t.Cause, t.EndedAt, t.RetryAt = state, cause, p.now, time.Time{}
	t.Stale, t.False, t.Asked, t.Error, t.Warning, t.Absent = false, false, t.Asked && t.Undo, nil, nil, nil
	p.config.LastAttempt++
	attempt := r.blankAttempt(i)
	attempt.ID, attempt.Kind, attempt.State, attempt.Cause = p.config.LastAttempt, types.AttemptKindDecision, state, cause
	attempt.StartedAt, attempt.EndedAt = p.now, p.now
	p.record(attempt)
}
