package plan

import (
	"daybreak/api/types"
)

// A phase is what a task is doing or waiting for. From phaseUncleared on, it goes on without a person.
type phase uint8

const (
	phaseEnded       phase = iota
	phaseParents           // its when does not hold yet
	phaseBelow             // a descendant is to be undone first
	phaseHalted            // the run is halted
	phaseCritical          // a critical task has failed
	phaseUnsubmitted       // its stage is not submitted
	phaseHeld
	phaseUncleared // the run as a whole waits
	phaseDormant
	phaseTimer
	phaseChecking // a gate has not been answered yet
	phaseGate
	phaseAdmission // it needs a query, which waits until the run is admitted
	phaseInstant   // it ends without executing
	phaseQueued
	phaseExecuting
)

// phaseOf works out a task's phase, and sets the timer and gates that go with it.
func (p *Plan) phaseOf(at place) phase {
	var gates []Gate
	defer func() { p.await(at, gates) }()
	r, i := at.run, at.node
	t := r.task(i)
	if t.Live != nil {
		return p.livePhase(at)
	}
	if waits, held := r.heldBack(i); held {
		return waits
	}
	if t.Undo && !r.hasUndoWork(i) {
		return phaseInstant
	}
	if p.sleepUntil(at, t.RetryAt) || !t.Undo && p.sleepUntil(at, r.dates(r.spec(i)).notBefore) {
		return phaseTimer
	}
	var result phase
	gates, result = p.taskGates(r, i)
	return result
}

func (p *Plan) livePhase(at place) phase {
	t := at.run.task(at.node)
	switch live := t.Live; {
	case t.lingering():
		return phaseEnded
	case live.executing():
		return phaseExecuting
	case live.Stop || p.passedDeadline(live):
		return phaseInstant
	case at.run.dormant:
		return phaseDormant
	case p.sleepUntil(at, live.NextTry):
		return phaseTimer
	default:
		return phaseQueued
	}
}

// heldBack tells what in its own run keeps a task with no live attempt from starting.
func (r *Run) heldBack(i int) (phase, bool) {
	t, spec := r.task(i), r.spec(i)
	switch {
	case t.UndoFailed, !t.Undo && !t.unstarted():
		return phaseEnded, true
	case !t.Undo && r.verdict(i) != verdictGo:
		// A held task that would be bypassed still waits for its release.
		if t.State == types.TaskStateHeld && r.verdict(i) == verdictBypass {
			return phaseHeld, true
		}
		return phaseParents, true
	case r.nodes[i].busyBelow > 0:
		return phaseBelow, true
	case !t.Asked && r.Halt != "":
		return phaseHalted, true
	case !t.Asked && !t.Undo && r.critical && !spec.IsHandler():
		return phaseCritical, true
	case !t.Asked && !t.Undo && r.Through != nil && spec.Level > *r.Through:
		return phaseUnsubmitted, true
	case t.State == types.TaskStateHeld && (!t.Undo || t.Redo):
		return phaseHeld, true
	case r.dormant:
		return phaseDormant, true
	case !r.cleared && (!t.Undo || t.Redo):
		return phaseUncleared, true
	}
	return 0, false
}

func (p *Plan) enter(at place, next phase) {
	n := &at.run.nodes[at.node]
	was := n.phase
	if n.phase = next; next == was {
		return
	}
	switch next {
	case phaseQueued:
		p.enqueue(at)
	case phaseInstant:
		p.instant = append(p.instant, at)
	default:
	}
	if was == phaseQueued {
		n.lane.waiting--
	}
}
