package plan

import (
	"fmt"
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
)

// Creation asks for a new run.
type Creation struct {
	Record
	Source
	Hold []string
	// Missed records a fire that is not to run.
	Missed bool
	// Reuse is the date's missed run, whose number the new one takes.
	Reuse *Run
	// Repeats is the date's run that this one does over, so that what consumed it is stale.
	Repeats   *Run
	Consumers Consumers
}

// Create adds a run. Whoever calls it has made sure that its date and slot are free.
func (p *Plan) Create(c Creation) (*Run, error) {
	c.ID, c.State, c.CreatedAt = p.config.LastRun+1, types.RunStateWaiting, p.now
	if c.Reuse != nil {
		c.ID, c.Slot = c.Reuse.ID, c.Reuse.Slot
	}
	if c.Missed {
		c.Halt = haltMissed
	}
	r := NewRun(c.Record, c.Source, nil)
	held, err := r.check(c.Hold)
	if err != nil {
		return nil, err
	}
	if c.Repeats != nil {
		if err := p.outdate(c.Repeats, c.Consumers); err != nil {
			return nil, err
		}
	}
	if c.Reuse != nil {
		r.Superseded = c.Reuse.Superseded
		p.replace(c.Reuse, r)
	} else {
		p.add(r)
	}
	r.dormant = r.dormant && r.Cause == types.CauseRepeatAfter // nobody asked for that one here
	for _, i := range held {
		t := p.edit(r, i)
		t.State, t.By = types.TaskStateHeld, Person{Name: r.StartedBy}
	}
	p.skipUndue(r)
	p.recheck(r, "")
	return r, nil
}

func (r *Run) check(hold []string) (held []int, err error) {
	for _, flag := range []string{r.command().StartFlag, r.command().DoneFlag} {
		if _, err := r.path(wholeRun, flag); err != nil {
			return nil, err
		}
	}
	for i, name := range hold {
		nodes := r.Graph.Select(name)
		if len(nodes) == 0 {
			return nil, batch.Faulty(batch.FaultAt(fmt.Sprintf("hold[%d]", i), r.noTask(name)))
		}
		held = append(held, nodes...)
	}
	return held, nil
}

func (p *Plan) add(r *Run) {
	p.config.LastRun = r.ID
	for _, earlier := range p.byCommand[r.Command] {
		if earlier.DataDate == r.DataDate && !earlier.Superseded {
			p.withdrawFlags(earlier)
			earlier.Superseded = true
		}
	}
	p.Load(r)
	change := p.editRun(r)
	change.Supersedes, change.Inputs = true, &r.Inputs
}

// replace puts another version of a run in its place.
func (p *Plan) replace(old, r *Run) {
	p.Unload(old)
	if r.change, old.change = old.change, nil; r.change != nil {
		r.change.Run = r
	}
	p.Load(r)
	change := p.editRun(r)
	change.Inputs = &r.Inputs
	for i, t := range old.tasks {
		if t == &old.blank {
			continue
		}
		if at, kept := r.Graph.Find(old.id(i)); !kept || r.task(at) != t {
			change.Removed = append(change.Removed, old.id(i))
		} else if old.nodes[i].changed {
			p.edit(r, at)
		}
	}
	p.recheck(r, "")
}

// skipUndue skips the untouched tasks whose cycle does not give the run's date.
func (p *Plan) skipUndue(r *Run) {
	for i, t := range r.tasks {
		if t.unstarted() && t.Attempts == 0 && t.Cause == "" && !r.dates(r.spec(i)).due {
			t = p.edit(r, i)
			t.State, t.By = types.TaskStateSkipped, Person{}
		}
	}
}

// SkipDate counts a run as done without running what is left of it.
func (p *Plan) SkipDate(r *Run, by Person) error {
	p.review()
	switch {
	case r.tally[tallyLive] > 0:
		return r.busy(r.first(tallyLive))
	case r.State == types.RunStateSucceeded && r.tally[tallyStale] == 0 && (r.Skipped || r.Cause != types.CauseSkip):
		return batch.Conflict(batch.Say("run.done", "run {run} has succeeded; there is nothing left to do in it", "run", r.ID))
	}
	p.editRun(r)
	r.Skipped, r.Halt, r.By, r.dormant = true, "", by, false
	for i, t := range r.tasks {
		if t.Stale || r.nodes[i].tallied>>tallyUnfinished&1 != 0 {
			t = p.edit(r, i)
			t.State, t.Cause, t.By, t.RetryAt, t.Absent = types.TaskStateSkipped, types.CauseSkip, by, time.Time{}, nil
			t.Stale, t.False, t.Undo, t.UndoFailed, t.Redo, t.Asked = false, false, false, false, false, false
		}
	}
	return nil
}
