package plan

import (
	"cmp"
	"strconv"
	"strings"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/calendar"
	"daybreak/server/variable"
)

// Source is what a run is made from.
type Source struct {
	Graph    *batch.Graph
	Inputs   variable.Frozen
	Schedule *calendar.Schedule
}

// Run is a run's record and tasks, with all that is derived from them.
type Run struct {
	Record
	Source

	nodes  []node
	blank  Task // the record of every task that nothing has happened to
	dated  map[*batch.Spec]*dated
	tally  [tallies]int
	states map[types.TaskState]int

	lanes  map[string]*lane
	parked []*lane
	used   int
	gates  []Gate
	wakeAt int64

	cleared  bool // the time, flag and order that it waits for as a whole have come
	critical bool // a critical task has failed
	dormant  bool
	unloaded bool
	loadedAt int64
	queued   bool // for review
	shown    shown
	recorded standing
	change   *RunChange
}

// node is what is derived for one node of the graph.
type node struct {
	task      *Task
	parents   [marks]int32 // how many parents show each mark
	busyBelow int32        // how many children have an undo to come at or below them
	signal    signal
	phase     phase
	counted   types.TaskState
	tallied   uint32
	busy      bool
	queued    bool // for review
	changed   bool
	lane      *lane // while it is queued
	arrival   int64 // its entry in its lane
	revision  int64
	wakeAt    int64
	held      *Live // the attempt that it is listed and holds slots for
	slotted   bool
	gates     []Gate
}

// NewRun puts a run together from what was recorded. Tasks that the graph lacks are left out.
func NewRun(record Record, source Source, tasks map[string]*Task) *Run {
	r := &Run{
		Record: record, Source: source, nodes: make([]node, len(source.Graph.Nodes)),
		blank: Task{State: types.TaskStateWaiting}, dated: map[*batch.Spec]*dated{},
		states: map[types.TaskState]int{}, lanes: map[string]*lane{},
	}
	for i := range r.nodes {
		r.nodes[i].task = &r.blank
	}
	for id, task := range tasks {
		if i, found := source.Graph.Find(id); found {
			r.nodes[i].task = task
			if task.Stale && task.Live == nil {
				r.recorded.stale++
			}
		}
	}
	r.recorded.open = r.Admitted || !Ended(r.State)
	return r
}

// Ended tells whether a run in this state does nothing more until a person acts.
func Ended(state types.RunState) bool {
	switch state {
	case types.RunStateSucceeded, types.RunStateFailed, types.RunStateStopped, types.RunStateMissed, types.RunStateRolledBack:
		return true
	default:
		return false
	}
}

// Open tells whether the run must stay loaded.
func (r *Run) Open() bool { return r.Admitted || !Ended(r.State) }

// AtRest tells whether the run has ended, or has gone as far as it was submitted.
func (r *Run) AtRest() bool {
	return Ended(r.State) || r.State == types.RunStatePaused && r.tally[tallyHeld] == 0
}

func (r *Run) command() *types.Command { return r.Graph.Command }
func (r *Run) spec(i int) *batch.Spec  { return r.Graph.Nodes[i].Spec }
func (r *Run) id(i int) string         { return r.Graph.Nodes[i].ID }
func (r *Run) task(i int) *Task        { return r.nodes[i].task }

// tasks yields the nodes that are tasks, parents first.
func (r *Run) tasks(yield func(int, *Task) bool) {
	for i := range r.nodes {
		if r.spec(i) != nil && !yield(i, r.task(i)) {
			return
		}
	}
}

func compareRuns(a, b *Run) int {
	return cmp.Or(strings.Compare(a.DataDate, b.DataDate), cmp.Compare(a.ID, b.ID))
}

// lookup gives the values that a task, or with wholeRun the run, may name. Secrets are not among them.
func (r *Run) lookup(i int) func(string) (string, bool) {
	return func(name string) (string, bool) {
		switch name {
		case "RUN_ID":
			return strconv.FormatInt(r.ID, 10), true
		case "COMMAND_ID":
			return r.Command, true
		}
		if i != wholeRun {
			if value, found := r.taskValue(i, name); found {
				return value, true
			}
		}
		if value, found := r.Params[name]; found {
			return value, true
		}
		if items, found := r.Inputs.Lists[name]; found {
			return strings.Join(items, " "), true
		}
		value, found := r.Inputs.Values[name]
		return value, found
	}
}

func (r *Run) taskValue(i int, name string) (string, bool) {
	switch name {
	case "TASK_ID":
		return r.id(i), true
	case "ATTEMPT_ID":
		return strconv.FormatInt(r.task(i).Attempt, 10), true
	}
	for at, list := range r.spec(i).ForEach {
		if list == name {
			return r.Graph.Nodes[i].Items[at], true
		}
	}
	if value, found := r.task(i).Files[name]; found {
		return value, true
	}
	id, output, isOutput := batch.SplitOutput(name)
	if !isOutput {
		return "", false
	}
	other, found := r.Graph.Paired(i, id)
	if !found {
		return "", false
	}
	if value, found := r.task(other).Outputs[output]; found {
		return value, true
	}
	// Databases differ in the letter case of the names that they return.
	for key, value := range r.task(other).Outputs {
		if strings.EqualFold(key, output) {
			return value, true
		}
	}
	return "", false
}
