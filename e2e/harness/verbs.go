package harness

import (
	"encoding/json"
	"fmt"
	"slices"

	"daybreak/api/types"
)

// Try runs a verb, however it ends.
func (s *Site) Try(args ...string) Result {
	s.t.Helper()
	return s.Begin(args...).Wait()
}

// Expect runs a verb that must end with this exit code.
func (s *Site) Expect(code int, args ...string) Result {
	s.t.Helper()
	result := s.Try(args...)
	if result.Code != code {
		s.t.Fatalf("daybreak %q: exit code %d, not %d\n%s%s\n%s", args, result.Code, code, result.Stdout, result.Stderr, s.ServerLog())
	}
	return result
}

// Do runs a verb that must succeed, and gives its standard output.
func (s *Site) Do(args ...string) string {
	s.t.Helper()
	return s.Expect(0, args...).Stdout
}

// JSON runs a verb with --json. It must end with this exit code.
func JSON[V any](s *Site, code int, args ...string) V {
	s.t.Helper()
	var value V
	output := s.Expect(code, slices.Concat(args, []string{"--json"})...).Stdout
	if err := json.Unmarshal([]byte(output), &value); err != nil {
		s.t.Fatalf("daybreak %q: %v in:\n%s", args, err, output)
	}
	return value
}

// Apply saves definitions, by way of batch.yaml in the working folder.
func (s *Site) Apply(definitions string) {
	s.t.Helper()
	s.Write("batch.yaml", definitions)
	s.Do("apply", "batch.yaml")
}

// Run is a run as a verb printed it.
type Run struct{ types.Run }

// Ref names the run in a verb.
func (r Run) Ref() string { return fmt.Sprint(r.ID) }

// Task gives a task of the run, or the zero task.
func (r Run) Task(id string) types.RunTask {
	if i := slices.IndexFunc(r.Tasks, func(task types.RunTask) bool { return task.ID == id }); i >= 0 {
		return r.Tasks[i]
	}
	return types.RunTask{}
}

// States gives each task's state by its id.
func (r Run) States() map[string]string {
	states := make(map[string]string, len(r.Tasks))
	for _, task := range r.Tasks {
		states[task.ID] = string(task.State)
	}
	return states
}

// Run runs a verb that prints a run. It must end with this exit code.
func (s *Site) Run(code int, args ...string) Run {
	s.t.Helper()
	return JSON[Run](s, code, args...)
}

// History lists attempts, oldest first, narrowed by the flags of the history verb.
func (s *Site) History(flags ...string) []types.Attempt {
	s.t.Helper()
	attempts := JSON[[]types.Attempt](s, 0, append([]string{"history"}, flags...)...)
	slices.Reverse(attempts)
	return attempts
}

// ask runs a verb with --json, and leaves into alone if it fails.
func (s *Site) ask(into any, args ...string) Result {
	s.t.Helper()
	result := s.Try(append(args, "--json")...)
	if result.Code == 0 {
		must(s.t, json.Unmarshal([]byte(result.Stdout), into))
	}
	return result
}

// AwaitRun waits until a run exists and something holds of it.
func (s *Site) AwaitRun(ref, what string, holds func(Run) bool) Run {
	s.t.Helper()
	var run Run
	var last Result
	s.until(func() bool {
		run = Run{}
		last = s.ask(&run, "status", ref)
		return run.ID != 0 && holds(run)
	}, func() string { return fmt.Sprintf("%s in run %s:\n%.5000s%s", what, ref, last.Stdout, last.Stderr) })
	return run
}

// AwaitTask waits until a task is in a state.
func (s *Site) AwaitTask(ref, task string, state types.TaskState) Run {
	s.t.Helper()
	return s.AwaitRun(ref, task+" to be "+string(state), func(run Run) bool { return run.Task(task).State == state })
}
