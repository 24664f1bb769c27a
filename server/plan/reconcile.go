package plan

import (
	"cmp"
	"slices"

	"daybreak/api/types"
	"daybreak/server/batch"
)

// runner is the process that takes new work.
type runner struct {
	name, journal string
	up            bool
	trouble       *types.Message
	used          int
}

// Greeting is what a runner says of itself when it connects.
type Greeting struct {
	Name string
	// Journal changes whenever the runner may have forgotten a job.
	Journal   string
	HighWater int64
	Known     map[batch.Ticket]bool
}

// Reconcile sets the live attempts against what the connected runners know. Current takes new work; older ones only
// finish theirs. An attempt is sent again only if its runner provably never received it.
func (p *Plan) Reconcile(current Greeting, older []Greeting) {
	p.reviewTasks()
	p.runner.name, p.runner.journal, p.runner.up, p.runner.trouble = current.Name, current.Journal, true, nil
	p.lastSeq = max(p.lastSeq, current.HighWater)
	runners := append([]Greeting{current}, older...)
	for _, at := range p.executing() {
		r, i := at.run, at.node
		live := r.task(i).Live
		known := slices.ContainsFunc(runners, func(g Greeting) bool { return g.Known[live.Ticket] })
		unsent := slices.ContainsFunc(runners, func(g Greeting) bool { return g.Journal == live.Journal && g.HighWater < live.Seq })
		if !known && unsent && !r.task(i).lingering() {
			p.resend(at)
			continue
		}
		if !known {
			p.changes.Traces = append(p.changes.Traces, live.Ticket)
		}
		if live.Stop {
			p.changes.Stops = append(p.changes.Stops, live.Ticket)
		}
	}
	p.reviewRuns()
}

func (p *Plan) resend(at place) {
	r, i := at.run, at.node
	t := p.edit(r, i)
	if t.Live.Stop {
		p.conclude(r, i, batch.Result{Outcome: batch.Stopped, NothingRan: t.Live.Try == 1})
		return
	}
	if t.Live.Try == 1 {
		p.setDeadline(r, i)
		if t.State = types.TaskStateRunning; t.Live.Undo {
			t.State = types.TaskStateRollingBack
		}
	}
	p.lastSeq++
	t.Live.Seq, t.Live.Runner, t.Live.Journal = p.lastSeq, p.runner.name, p.runner.journal
	p.send(at)
}

// executing lists the tasks that a runner should have in hand, oldest first.
func (p *Plan) executing() (places []place) {
	for _, at := range p.live {
		if at.run.task(at.node).Live.executing() {
			places = append(places, at)
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.run.task(a.node).Attempt, b.run.task(b.node).Attempt) })
	return places
}

// RunnerDown holds back new work until the next Reconcile.
func (p *Plan) RunnerDown(trouble *types.Message) {
	p.runner.up, p.runner.trouble = false, trouble
	p.reviewRuns()
}

// Attempt describes a live attempt, and tells whether there is one with this id.
func (p *Plan) Attempt(id int64) (types.Attempt, bool) {
	at, found := p.live[id]
	if !found || at.run.task(at.node).Live == nil || at.run.task(at.node).lingering() {
		return types.Attempt{}, false
	}
	return at.run.attempt(at.node, at.run.task(at.node).State), true
}
