package dispatch

import (
	"slices"
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/plan"
	"daybreak/server/runner"
)

// A peer is a connected runner. Its greeting is kept up to date, so that a plan that is loaded anew can be
// reconciled with it, and its reports wait here until they are committed.
type peer struct {
	link *runner.Link
	plan.Greeting
	results []batch.Result
	events  []batch.Event
	applied bool
}

type peers struct {
	all     []*peer
	current *peer
	trouble *types.Message
	changed bool // since the plan was last told
}

// returnTime is how long a runner of an older build may take to connect again before its tasks count as lost.
const returnTime = 5 * time.Second

func (d *Dispatcher) hear(report runner.Report) {
	ps := &d.peers
	if report.Trouble != nil || report.Recovered {
		ps.trouble, ps.changed = report.Trouble, true
	}
	if hello := report.Hello; hello != nil {
		p := &peer{link: report.Link, Greeting: plan.Greeting{
			Name: hello.Name, Journal: hello.Journal, HighWater: hello.HighWater, Known: map[batch.Ticket]bool{},
		}}
		for _, ticket := range hello.Known {
			p.Known[ticket] = true
		}
		if ps.all, ps.changed = append(ps.all, p), true; hello.Current {
			ps.current, ps.trouble = p, nil
		}
	}
	at := slices.IndexFunc(ps.all, func(p *peer) bool { return p.link == report.Link })
	if at < 0 {
		return
	}
	p := ps.all[at]
	p.results, p.events = append(p.results, report.Results...), append(p.events, report.Events...)
	if !report.Down {
		return
	}
	// What it has reported and we have not acknowledged comes again from its journal.
	if ps.all = slices.Delete(ps.all, at, at+1); p == ps.current {
		ps.current, ps.changed = nil, true
	} else if len(p.Known) > 0 {
		time.AfterFunc(returnTime, func() { d.post(func() { ps.changed = true; d.poke() }) })
	}
}

func (d *Dispatcher) applyReports() {
	ps := &d.peers
	for _, p := range ps.all {
		for _, event := range p.events {
			if a, live := d.plan.Attempt(event.Attempt); live {
				d.pending.Events = append(d.pending.Events, types.TaskEvent{
					Attempt: a.ID, Run: a.Run, Command: a.Command, DataDate: a.DataDate, Task: a.Task, At: event.At, Text: event.Text,
				})
			}
		}
		for _, result := range p.results {
			result.StartedAt, result.EndedAt = result.StartedAt.UTC().Truncate(time.Microsecond), result.EndedAt.UTC().Truncate(time.Microsecond)
			d.plan.Finish(result)
		}
		p.applied = true
	}
	if !ps.changed {
		return
	}
	ps.changed = false
	d.config.Publish(types.Change{System: true})
	if ps.current == nil {
		d.plan.RunnerDown(ps.trouble)
		return
	}
	var older []plan.Greeting
	for _, p := range ps.all {
		if p != ps.current {
			older = append(older, p.Greeting)
		}
	}
	d.plan.Reconcile(ps.current.Greeting, older)
}

// tellRunners hands out what a commit has recorded, and acknowledges the results in it.
func (d *Dispatcher) tellRunners(changes *plan.Changes) {
	if current := d.peers.current; current != nil {
		jobs := make([]batch.Job, len(changes.Jobs))
		for i, job := range changes.Jobs {
			jobs[i] = d.complete(job)
			current.Known[job.Ticket], current.HighWater = true, job.Seq
		}
		if len(jobs) > 0 {
			current.link.Start(jobs)
		}
		for _, ticket := range changes.Traces {
			current.Known[ticket] = true
			current.link.Trace(ticket)
		}
	}
	for _, p := range d.peers.all {
		for _, ticket := range changes.Stops {
			if p.Known[ticket] {
				p.link.Stop(ticket)
			}
		}
		if p.applied {
			p.acknowledge()
		}
	}
}

func (p *peer) acknowledge() {
	if len(p.results) > 0 {
		seqs := make([]int64, len(p.results))
		for i, result := range p.results {
			if seqs[i] = result.Seq; !result.Lingering {
				delete(p.Known, result.Ticket)
			}
		}
		p.link.Ack(seqs)
	}
	p.results, p.events, p.applied = p.results[:0], nil, false
}

// complete adds what is looked up at each attempt, so that a corrected password takes effect on resume.
func (d *Dispatcher) complete(job plan.Job) batch.Job {
	for _, name := range job.Unknown {
		if v := d.defs.Variables[name]; v != nil && v.Type == types.VariableTypeSecret {
			if job.Secrets == nil {
				job.Secrets = map[string]string{}
			}
			job.Secrets[name] = v.Value
			job.Conceal(name)
		}
	}
	if connection := d.defs.Connections[job.Action.Connection]; connection != nil {
		job.Connections = map[string]*types.Connection{connection.ID: connection}
	}
	job.LogLimit, job.StopGrace = int64(d.defs.Settings.LogLimitMb)<<20, batch.Duration(d.defs.Settings.StopGrace)
	if !job.Deadline.IsZero() {
		job.Deadline = time.Now().Add(job.Deadline.Sub(d.config.Clock.Now())) // runners keep the system's time
	}
	return job.Job
}
