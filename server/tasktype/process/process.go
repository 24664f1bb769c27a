// Package process starts programs, and finds and ends all the processes that came of them.
// It knows nothing of tasks beyond the token that marks an attempt's processes.
package process

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// TokenName is the environment variable that marks the processes of an attempt.
const TokenName = "DAYBREAK_ATTEMPT_TOKEN"

// Program is one program to run.
type Program struct {
	Args  []string // the first is a path, relative to Dir, or a name to look up in Env's PATH
	Dir   string
	Env   []string
	Input string // standard input
	// Output gets standard output and standard error, in the order written. Its errors are ignored. If it is an
	// io.Closer, it is closed at the end.
	Output io.Writer
	// Token marks the program's processes. A stop ends all that carry it, those of other programs too.
	Token string
	// Grace is the time from asking the processes to end until they are killed.
	Grace time.Duration
}

// Setenv sets a variable of the program's environment.
func (p *Program) Setenv(name, value string) {
	prefix := name + "="
	p.Env = slices.DeleteFunc(p.Env, func(entry string) bool { return strings.HasPrefix(entry, prefix) })
	p.Env = append(p.Env, prefix+value)
}

// Exit is how a program ended.
type Exit struct {
	Code    int    // for a signal, 128 plus its number, as shells have it
	Signal  string // such as SIGKILL
	Stopped bool   // the context ended first, and none of its processes is left
}

// Spawner runs programs. Its zero value is ready, and one serves any number of goroutines.
type Spawner struct {
	paths  pathCache
	census census

	nullOnce sync.Once
	null     *os.File
	nullErr  error
}

// Run starts a program in a process group of its own and waits until it has exited and its output is closed.
// If ctx ends before that, Run ends all of its processes first. An error means that nothing was started.
func (s *Spawner) Run(ctx context.Context, program Program) (Exit, error) {
	if closer, closes := program.Output.(io.Closer); closes {
		defer closer.Close()
	}
	if ctx.Err() != nil {
		return Exit{}, context.Cause(ctx)
	}
	child, err := s.start(program)
	if err != nil {
		return Exit{}, explain(program, err)
	}
	defer child.output.Close()

	gone := make(chan struct{})
	disarm := context.AfterFunc(ctx, func() {
		defer close(gone)
		s.tree(program.Token, child.pid).end(program.Grace)
		// Something outside the tree may have been handed the pipe.
		_ = child.output.SetReadDeadline(time.Now())
	})
	child.copyOutput(program.Output)
	// The child is reaped last: until then no other process or group can get its number.
	child.awaitExit()
	stopped := !disarm()
	if stopped {
		<-gone
	}
	exit := child.reap()
	exit.Stopped = stopped
	return exit, nil
}

// Await returns when no process carries the token or descends from one that did. It calls lingering first if there
// are any. If ctx ends while it waits, it ends them.
func (s *Spawner) Await(ctx context.Context, token string, grace time.Duration, lingering func()) {
	tree := s.tree(token, 0)
	if !tree.refresh() {
		return
	}
	lingering()
	if !tree.wait(ctx) {
		tree.end(grace)
	}
}
