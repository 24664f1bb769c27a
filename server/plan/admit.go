package plan

import (
	"cmp"
	"maps"
	"slices"

	"daybreak/api/types"
	"daybreak/server/batch"
)

// fresh tells whether the run is yet to begin.
func (r *Run) fresh() bool { return r.StartedAt.IsZero() && r.Halt == "" && !r.Skipped }

func (r *Run) byHand() bool {
	return r.Cause == types.CauseStart || r.Cause == types.CauseStartAt || r.Cause == types.CauseBackfill
}

func (r *Run) gated() bool { return len(r.runGates()) > 0 || r.fresh() && !r.BeginAt.IsZero() }

// runGates gives what the run as a whole waits for. Order is asked for again whenever it is taken up anew.
func (r *Run) runGates() (gates []Gate) {
	command := r.command()
	if command.Ordered && !r.Skipped {
		gates = append(gates, Gate{Kind: GateOrder, Command: r.Command, To: r.DataDate})
	}
	if command.StartFlag != "" && r.StartedAt.IsZero() && !r.byHand() && !r.Skipped {
		path, _ := r.path(wholeRun, command.StartFlag) // checked when the run was created
		gates = append(gates, Gate{Kind: GateFlag, Group: command.Agent, Dir: command.Dir, Path: path})
	}
	return gates
}

// clear works out whether the run's tasks may go on, and reports whether that has changed.
func (p *Plan) clear(r *Run) (changed bool) {
	at := place{r, wholeRun}
	cleared := r.Admitted || !r.gated()
	var gates []Gate
	wanted := r.fresh() || r.tally[tallyProgress] > 0
	if !cleared && wanted && !r.dormant && (!r.fresh() || !p.sleepUntil(at, r.BeginAt)) {
		gates = r.runGates()
		result, _ := p.pass(gates)
		cleared = result == phaseQueued
	}
	p.await(at, gates)
	changed, r.cleared = cleared != r.cleared, cleared
	return changed
}

// progressing tells whether the run goes on without a person.
func (r *Run) progressing() bool { return r.tally[tallyProgress] > 0 || r.fresh() && !r.cleared }

func (r *Run) maxRuns() int { return cmp.Or(r.command().MaxRuns, 1) }

// admit lets runs that have a task ready begin, oldest date first, within max_runs.
// A run takes no place before then, so one that waits for an earlier date never keeps that date out.
func (p *Plan) admit() (admitted bool) {
	if p.pause.Paused || len(p.admissions) == 0 {
		return false
	}
	for _, command := range slices.Sorted(maps.Keys(p.admissions)) {
		underWay := len(p.underWay(command))
		for _, r := range p.byCommand[command] {
			if r.Admitted {
				continue
			}
			if r.tally[tallyReady] > 0 && underWay < r.maxRuns() {
				p.begin(r)
				underWay, admitted = underWay+1, true
			} else if result, _ := p.pass(r.gates); result == phaseChecking || r.tally[tallyChecking] > 0 {
				break // it may be ready in a moment, and is older than the rest
			}
		}
	}
	clear(p.admissions)
	return admitted
}

func (p *Plan) underWay(command string) (runs []*Run) {
	for _, r := range p.byCommand[command] {
		if r.Admitted {
			runs = append(runs, r)
		}
	}
	return runs
}

func (p *Plan) begin(r *Run) {
	p.editRun(r)
	r.Admitted = true
	if r.StartedAt.IsZero() {
		r.StartedAt = p.now
	}
	p.restartTimeout(r)
	if len(r.Inputs.Queries) > 0 {
		p.reviewAll(r)
	}
}

func (p *Plan) restartTimeout(r *Run) {
	if timeout := batch.Duration(r.command().Timeout); timeout > 0 && r.Admitted && p.stage == nil {
		r.TimeoutAt = p.now.Add(timeout)
	}
}
