package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/calendar"
	"daybreak/server/variable"
)

// world stands where the dispatcher does: it keeps what the plan commits, and plays the runner.
type world struct {
	t      require.TestingT
	plan   *Plan
	now    time.Time
	limits Limits
	source func(date string) Source

	last   Changes
	runs   map[int64][]byte
	tasks  map[int64]map[string]storedTask
	flags  map[string]bool
	jobs   []Job // with the runner
	stops  map[batch.Ticket]bool
	water  int64
	alarms []types.Alarm
	log    []string // executions, as "a" or "undo a"
	// started sees each job after its commit.
	started func(r *Run, i int, job Job)
}

type storedTask struct {
	state  types.TaskState
	met    bool
	detail []byte
}

func parseCommand(t require.TestingT, text string) *types.Command {
	var tree any
	require.NoError(t, yaml.Unmarshal([]byte(text), &tree))
	asJSON, err := json.Marshal(tree)
	require.NoError(t, err)
	command := &types.Command{Meta: types.Meta{ID: "c", Version: 1}}
	require.NoError(t, json.Unmarshal(asJSON, command))
	return command
}

func sourceOf(t require.TestingT, command *types.Command, lists map[string][]string) func(string) Source {
	graph, faults := batch.Compile(command, lists)
	require.Empty(t, faults)
	schedule, err := calendar.For(command, &batch.Definitions{}, time.UTC)
	require.NoError(t, err)
	return func(date string) Source {
		return Source{graph, variable.Frozen{Values: map[string]string{"DATA_DATE": date}, Lists: lists}, schedule}
	}
}

func newWorld(t require.TestingT, command *types.Command, limits Limits, lists map[string][]string) *world {
	w := &world{
		t: t, now: time.Date(2026, 2, 1, 1, 0, 0, 0, time.UTC), limits: limits, source: sourceOf(t, command, lists),
		runs: map[int64][]byte{}, tasks: map[int64]map[string]storedTask{}, flags: map[string]bool{}, stops: map[batch.Ticket]bool{},
	}
	w.plan = w.load()
	return w
}

// load builds a plan from what was committed, and connects it to the runner.
func (w *world) load() *Plan {
	p := New(Config{Now: w.now, LastRun: w.last.LastRun, LastAttempt: w.last.LastAttempt, Token: func() string { return "token" }})
	p.SetLimits(w.limits)
	for _, id := range slices.Sorted(maps.Keys(w.runs)) {
		var record Record
		require.NoError(w.t, json.Unmarshal(w.runs[id], &record))
		tasks := map[string]*Task{}
		for name, stored := range w.tasks[id] {
			tasks[name] = &Task{State: stored.state, Met: stored.met}
			require.NoError(w.t, json.Unmarshal(stored.detail, tasks[name]))
		}
		p.Load(NewRun(record, w.source(record.DataDate), tasks))
	}
	greeting := Greeting{Name: "local", Journal: "journal", HighWater: w.water, Known: map[batch.Ticket]bool{}}
	for _, job := range w.jobs {
		greeting.Known[job.Ticket] = true
	}
	p.Reconcile(greeting, nil)
	return p
}

// record commits the plan's changes without causing their effects.
func (w *world) record() Changes {
	c := w.plan.Take()
	w.last, w.alarms = c, append(w.alarms, c.Alarms...)
	for _, change := range c.Runs {
		w.runs[change.Run.ID], _ = json.Marshal(change.Run.Record)
		for _, name := range change.Removed {
			delete(w.tasks[change.Run.ID], name)
		}
	}
	for _, change := range c.Tasks {
		if w.tasks[change.Run] == nil {
			w.tasks[change.Run] = map[string]storedTask{}
		}
		detail, _ := json.Marshal(change.Task)
		w.tasks[change.Run][change.ID] = storedTask{change.Task.State, change.Task.Met, detail}
	}
	for _, flag := range c.Flags {
		w.flags[flag.Path] = flag.Present
	}
	for _, job := range c.Jobs {
		if at := w.plan.live[job.Attempt]; w.started != nil {
			w.started(at.run, at.node, job)
		}
	}
	return c
}

func (w *world) commit() Changes {
	c := w.record()
	for _, job := range c.Jobs {
		require.Greater(w.t, job.Seq, w.water, "the runner would ignore this job")
		w.jobs, w.water, w.log = append(w.jobs, job), job.Seq, append(w.log, w.label(job))
	}
	for _, ticket := range c.Stops {
		w.stops[ticket.Ticket] = true
	}
	return c
}

func (w *world) label(job Job) string {
	if at := w.plan.live[job.Attempt]; at.run.task(at.node).Live.Undo {
		return "undo " + job.Values["TASK_ID"]
	}
	return job.Values["TASK_ID"]
}

func (w *world) start(date string) int64 {
	r, err := w.plan.Create(Creation{Record: Record{Command: "c", Version: 1, DataDate: date, Cause: types.CauseStart}, Source: w.source(date)})
	require.NoError(w.t, err)
	w.commit()
	return r.ID
}

func (w *world) advance(by time.Duration) {
	w.now = w.now.Add(by)
	w.plan.Advance(w.now)
}

// report gives the plan the result of one of the runner's jobs.
func (w *world) report(index int, result batch.Result) {
	if result.Ticket = w.jobs[index].Ticket; !result.Lingering {
		w.jobs = slices.Delete(w.jobs, index, index+1)
	}
	if result.Outcome == batch.Failed || result.Outcome == batch.Lost {
		result.Error = &types.Failure{Message: types.Message{Code: "test", Text: "it broke"}}
	}
	w.plan.Finish(result)
}

func (w *world) end(label string, result batch.Result) {
	index := slices.IndexFunc(w.jobs, func(job Job) bool { return w.label(job) == label })
	require.GreaterOrEqual(w.t, index, 0, "%s is not executing; %v are", label, w.executing())
	w.report(index, result)
	w.commit()
}

func (w *world) succeed(labels ...string) {
	for _, label := range labels {
		w.end(label, batch.Result{Outcome: batch.Succeeded})
	}
}

func (w *world) fail(label string) { w.end(label, batch.Result{Outcome: batch.Failed}) }

func (w *world) drain() {
	for len(w.jobs) > 0 {
		w.succeed(w.label(w.jobs[0]))
	}
}

func (w *world) executing() (labels []string) {
	for _, job := range w.jobs {
		labels = append(labels, w.label(job))
	}
	return labels
}

func (w *world) view(id int64) types.Run { return w.plan.View(w.plan.Run(id), 0) }

func (w *world) task(id int64, name string) types.RunTask {
	tasks := w.view(id).Tasks
	return tasks[slices.IndexFunc(tasks, func(t types.RunTask) bool { return t.ID == name })]
}

// states gives a run and its tasks as "failed: a=succeeded b=failed".
func (w *world) states(id int64) string {
	view := w.view(id)
	text := string(view.State) + ":"
	for _, t := range view.Tasks {
		if text += fmt.Sprintf(" %s=%s", t.ID, t.State); t.Stale {
			text += "(stale)"
		}
	}
	return text
}

var operator = Request{By: Person{Name: "operator", Reason: "checked"}}

func (w *world) resumption(id int64, request Request) Resumption {
	r := w.plan.Run(id)
	return Resumption{Request: request, Source: r.Source, Version: r.Version, Params: r.Params}
}

func (w *world) resume(id int64, request Request) ([]types.Step, error) {
	defer w.commit()
	return w.plan.Resume(w.plan.Run(id), w.resumption(id, request))
}

func (w *world) rollback(id int64, scope Scope) ([]types.Step, error) {
	defer w.commit()
	return w.plan.Rollback(w.plan.Run(id), scope, operator)
}

func (w *world) control(id int64, action types.TaskAction, task string, request Request) ([]types.Step, error) {
	defer w.commit()
	return w.plan.Control(w.plan.Run(id), task, action, request)
}

// must gives the steps of an action that is not refused, as "undo a".
func (w *world) must(steps []types.Step, err error) (labels []string) {
	require.NoError(w.t, err)
	for _, step := range steps {
		labels = append(labels, string(step.Action)+" "+step.Task)
	}
	return labels
}
