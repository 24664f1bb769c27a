package plan

import (
	"slices"

	"daybreak/api/types"
	"daybreak/server/batch"
)

// Consumer is a task of another run that relied on a run, or on its task Needed.
type Consumer struct {
	Run          *Run
	Task, Needed string
}

// Consumers finds what relied on a run, and has those runs loaded.
type Consumers func(*Run) ([]Consumer, error)

// A fate is what becomes of a task's result. A stronger one replaces a weaker.
type fate uint8

const (
	fateStale fate = iota + 1
	fateRedo
	fateUndo
)

// A repair gathers, across runs, the results that a control action takes back, before anything is changed.
type repair struct {
	request Request
	// whole is a run in which everything that consumed a redone task is redone too.
	whole *Run
	runs  []*Run
	fates map[*Run]map[int]fate
	work  []*Run
}

func newRepair(request Request) *repair {
	return &repair{request: request, fates: map[*Run]map[int]fate{}}
}

func (rp *repair) seed(r *Run, i int, f fate) {
	if rp.fates[r] == nil {
		rp.fates[r], rp.runs = map[int]fate{}, append(rp.runs, r)
	}
	if rp.fates[r][i] < f {
		if rp.fates[r][i] = f; !slices.Contains(rp.work, r) {
			rp.work = append(rp.work, r)
		}
	}
}

// spread follows the seeds to everything that consumed them.
func (rp *repair) spread() error {
	for len(rp.work) > 0 {
		r := rp.work[0]
		rp.work = rp.work[1:]
		rp.sweep(r)
		lost := map[string]bool{"": true}
		for i := range rp.fates[r] {
			lost[r.id(i)], lost[r.spec(i).ID] = true, true
		}
		if err := rp.reach(r, func(needed string) bool { return lost[needed] }); err != nil {
			return err
		}
	}
	return nil
}

// reach seeds the tasks of other runs that relied on what a run loses.
func (rp *repair) reach(r *Run, lost func(needed string) bool) error {
	if r.Superseded || rp.request.Consumers == nil {
		return nil
	}
	consumers, err := rp.request.Consumers(r)
	f := fateStale
	if rp.request.Downstream {
		f = fateRedo
	}
	for _, c := range consumers {
		if i, found := c.Run.Graph.Find(c.Task); found && lost(c.Needed) && c.Run.hasResult(i) {
			rp.seed(c.Run, i, f)
		}
	}
	return err
}

// hasResult tells whether a task has, or is making, a result that others can rely on.
func (r *Run) hasResult(i int) bool {
	t := r.task(i)
	return !t.Undo && (r.passed(i) || t.False || t.Live != nil && !t.lingering())
}

// loss is the strongest fate above a node: of a result that it consumed, of a failure that it handled, and at all.
type loss struct{ result, failure, any fate }

// sweep gives each task of a run the fate that follows from its parents'.
func (rp *repair) sweep(r *Run) {
	fates, losses := rp.fates[r], make([]loss, len(r.nodes))
	for i, node := range r.Graph.Nodes {
		var above loss
		for _, parent := range node.Parents {
			from := losses[parent]
			above = loss{max(above.result, from.result), max(above.failure, from.failure), max(above.any, from.any)}
		}
		t := r.task(i)
		passesOn := node.Spec == nil || t.State == types.TaskStateSkipped || t.State == types.TaskStateBypassed && !t.False
		if passesOn && fates[i] == 0 {
			losses[i] = above
			continue
		}
		f := max(fates[i], rp.inherit(r, i, above))
		if losses[i].any = max(above.any, f); f == 0 {
			continue
		}
		if fates[i] = f; passesOn || r.passed(i) || t.False {
			losses[i].result = f
		} else if t.State == types.TaskStateFailed {
			losses[i].failure = f
		}
	}
}

func (rp *repair) inherit(r *Run, i int, above loss) fate {
	t, handler := r.task(i), r.spec(i).IsHandler()
	f := above.result
	if handler {
		f = max(f, above.failure)
	}
	if t.Stale {
		f = max(f, above.any)
	}
	everything := rp.request.Downstream || r == rp.whole
	if f == fateUndo || f == fateRedo && !everything && !handler && !t.False {
		f = fateStale
	}
	if r.hasResult(i) || f == fateRedo && t.State == types.TaskStateFailed && !t.Undo {
		return f
	}
	return 0
}

// steps completes the repair and lists what it does: undos from the last task back, then the rest in order.
func (rp *repair) steps() ([]types.Step, error) {
	if err := rp.spread(); err != nil {
		return nil, err
	}
	var back, forth []types.Step
	for _, r := range rp.runs {
		for i, t := range r.tasks {
			switch rp.fates[r][i] {
			case fateStale:
				if !t.Stale {
					forth = append(forth, r.step(i, types.StepActionStale))
				}
			case fateRedo:
				if err := r.refuseRedo(i, rp.request); err != nil {
					return nil, err
				}
				if r.undoesFirst(i, rp.request) {
					back = append(back, r.step(i, types.StepActionUndo))
				}
				forth = append(forth, r.step(i, types.StepActionRun))
			case fateUndo:
				if r.hasUndoWork(i) {
					back = append(back, r.step(i, types.StepActionUndo))
				} else {
					back = append(back, r.step(i, types.StepActionReset))
				}
			}
		}
	}
	slices.Reverse(back)
	return append(back, forth...), nil
}

func (r *Run) refuseRedo(i int, request Request) error {
	switch t := r.task(i); {
	case t.lingering():
		return r.busy(i)
	case t.Partial && t.Live == nil && !request.NoUndo && r.spec(i).Rollback == nil:
		return batch.Conflict(batch.Say("task.partial",
			"{task} committed part of its work and has no undo action; take that work back, then repeat this with no-undo", "task", r.id(i)))
	}
	return nil
}

// repair carries out a repair whose steps have been listed.
func (p *Plan) repair(rp *repair) {
	for _, r := range rp.runs {
		for i := range r.tasks {
			f := rp.fates[r][i]
			switch f {
			case fateStale:
				p.edit(r, i).Stale = true
			case fateRedo:
				p.reset(r, i, rp.request)
			case fateUndo:
				p.markUndo(r, i, rp.request)
			}
			if f > fateStale {
				p.editRun(r)
				p.Wake(r)
				r.Skipped = false
			}
		}
	}
}

// outdate marks stale whatever relied on a run that is being done over.
func (p *Plan) outdate(r *Run, consumers Consumers) error {
	rp := newRepair(Request{Consumers: consumers})
	err := rp.reach(r, func(string) bool { return true })
	if err == nil {
		err = rp.spread()
	}
	if err == nil {
		p.repair(rp)
	}
	return err
}
