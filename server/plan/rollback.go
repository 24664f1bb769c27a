package plan

import (
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
)

// Scope says what a rollback undoes: everything, a task, or with neither what has failed. Descendants always go too.
type Scope struct {
	All  bool
	From string
}

// Rollback runs undo actions, each after those of its task's descendants.
func (p *Plan) Rollback(r *Run, scope Scope, request Request) ([]types.Step, error) {
	p.review()
	inside, err := r.closure(scope)
	if err != nil {
		return nil, err
	}
	request.cause = types.CauseRollback
	repair := newRepair(request)
	for i, t := range r.tasks {
		switch {
		case !inside[i]:
		case t.Live != nil:
			return nil, r.busy(i)
		case t.State == types.TaskStateRolledBack:
		case t.Began || t.False || r.passed(i) || r.broken(i):
			repair.seed(r, i, fateUndo)
		}
	}
	if len(repair.runs) == 0 {
		return nil, batch.Conflict(batch.Say("run.nothing_to_undo",
			"nothing there is left to roll back in run {run}; to undo tasks that succeeded, name one or choose all", "run", r.ID))
	}
	steps, err := repair.steps()
	if err != nil || request.DryRun {
		return steps, err
	}
	if p.editRun(r); scope.All || r.Halt != "" {
		r.Halt, r.By = haltRollback, request.By
		for i, t := range r.tasks {
			if t.Asked && scope.All {
				p.edit(r, i).Asked = false
			}
		}
		p.reviewAll(r)
	}
	p.repair(repair)
	return steps, nil
}

func (r *Run) closure(scope Scope) ([]bool, error) {
	inside := make([]bool, len(r.nodes))
	from := r.Graph.Select(scope.From)
	if scope.From != "" && len(from) == 0 {
		return nil, batch.Faulty(batch.FaultAt("from", r.noTask(scope.From)))
	}
	for _, i := range from {
		inside[i] = true
	}
	for i, node := range r.Graph.Nodes {
		if scope.All || scope.From == "" && node.Spec != nil && r.broken(i) {
			inside[i] = true
		}
		for _, child := range node.Children {
			inside[child] = inside[child] || inside[i]
		}
	}
	return inside, nil
}

// markUndo has a task undone once its descendants are.
func (p *Plan) markUndo(r *Run, i int, request Request) {
	t := p.edit(r, i)
	if t.UndoFailed {
		t.State = types.TaskStateRollingBack
	}
	t.Undo, t.UndoFailed, t.Redo, t.Asked = true, false, false, true
	t.Cause, t.By, t.Retries, t.RetryAt = request.cause, request.By, 0, time.Time{}
}

// hasUndoWork tells whether undoing a task takes an execution.
func (r *Run) hasUndoWork(i int) bool { return r.spec(i).Rollback != nil && r.task(i).Began }

// undone ends a task's undo. With no undo action, whatever it is known to have committed still counts at a resume.
func (p *Plan) undone(r *Run, i int) {
	t := p.edit(r, i)
	switch {
	case !t.Redo:
		t.State, t.Asked = types.TaskStateRolledBack, false
	case t.State != types.TaskStateHeld:
		t.State = types.TaskStateWaiting
	}
	t.Undo, t.UndoFailed, t.Redo, t.Stale, t.False = false, false, false, false, false
	t.Retries, t.Error, t.Warning = 0, nil, nil
}

func (r *Run) undoInTheWay(i int) error {
	return batch.Conflict(batch.Say("task.undo_failed",
		"the undo of {task} did not succeed; roll back again, or force the task if its work has been taken back by hand", "task", r.id(i)))
}
