package plan

import (
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
)

// Record is what the store keeps of a run, apart from its inputs and tasks.
type Record struct {
	ID        int64
	Command   string
	Version   int
	DataDate  string
	Slot      string `json:",omitempty"`
	Cause     types.Cause
	StartedBy string            `json:",omitempty"`
	Params    map[string]string `json:",omitempty"`
	BeginAt   time.Time         `json:",omitzero"`
	Through   *int              `json:",omitempty"` // the last stage that is submitted

	State     types.RunState
	CreatedAt time.Time
	StartedAt time.Time `json:",omitzero"`
	EndedAt   time.Time `json:",omitzero"`
	TimeoutAt time.Time `json:",omitzero"`

	// Admitted means that it counts toward its command's max_runs.
	Admitted bool `json:",omitempty"`
	// Halt keeps tasks from starting, but for those that a person has asked for since.
	Halt Halt `json:",omitempty"`
	// TimedOut means that its time-out is still to be announced.
	TimedOut bool `json:",omitempty"`
	// Skipped means that a person counted the date as done.
	Skipped bool `json:",omitempty"`
	// By is who halted or skipped it.
	By Person `json:",omitzero"`
	// Alarmed means that a failure was announced, so its success will be too.
	Alarmed bool `json:",omitempty"`
	// Flag is the done flag that stands for it.
	Flag string `json:",omitempty"`
	// Superseded means that its date has a newer run. The store works it out.
	Superseded bool `json:"-"`
}

// Halt is why a run starts nothing more.
type Halt string

// The causes of a halt.
const (
	haltStop     Halt = "stop"
	haltTimeout  Halt = "timeout"
	haltRollback Halt = "rollback"
	haltMissed   Halt = "missed"
)

// Person is who asked for something, and the reason that they gave.
type Person struct {
	Name   string `json:",omitempty"`
	Reason string `json:",omitempty"`
}

// Task is what the store keeps of a task in a run.
type Task struct {
	State types.TaskState `json:"-"`
	// Met means that it satisfies other commands' needs.
	Met bool `json:"-"`

	Attempts int   `json:",omitempty"`
	Attempt  int64 `json:",omitempty"` // the latest that executed
	Work     int64 `json:",omitempty"` // the latest that was no undo
	Live     *Live `json:",omitempty"`

	// Cause and By say why it runs next, or who decided its state.
	Cause   types.Cause `json:",omitempty"`
	By      Person      `json:",omitzero"`
	Asked   bool        `json:",omitempty"` // a person asked for this very task, so a halt does not hold it
	Retries int         `json:",omitempty"`
	RetryAt time.Time   `json:",omitzero"`

	Began   bool `json:",omitempty"` // it may have done work that is not undone
	Done    bool `json:",omitempty"` // it has done work that running it again would double
	Partial bool `json:",omitempty"` // it is known to have committed part of its work
	Stale   bool `json:",omitempty"`
	False   bool `json:",omitempty"` // it is bypassed by its own condition

	Undo       bool `json:",omitempty"` // its undo is to come, under way or has failed
	UndoFailed bool `json:",omitempty"`
	Redo       bool `json:",omitempty"` // after the undo it runs, instead of waiting for a resume
	Again      bool `json:",omitempty"` // it is reset when its live attempt ends

	Absent  *Absence          `json:",omitempty"` // the file for want of which it is skipped
	Files   map[string]string `json:",omitempty"` // the paths and rows that its feeds gave its latest attempt
	Without []string          `json:",omitempty"` // the waived files among those

	StartedAt time.Time         `json:",omitzero"`
	EndedAt   time.Time         `json:",omitzero"`
	ExitCode  *int              `json:",omitempty"`
	Error     *types.Failure    `json:",omitempty"`
	Warning   *types.Message    `json:",omitempty"`
	Outputs   map[string]string `json:",omitempty"`
	Flag      string            `json:",omitempty"` // the done flag that stands for it
}

// Live is an attempt that has no result yet, or a lost one whose processes linger.
type Live struct {
	batch.Ticket
	Undo            bool `json:",omitempty"`
	Try             int
	Runner, Journal string
	Pools           map[string]int `json:",omitempty"`
	Deadline        time.Time      `json:",omitzero"`
	NextTry         time.Time      `json:",omitzero"` // set between the tries of a poll
	Stop            bool           `json:",omitempty"`
}

func (l *Live) order() Order { return Order{l.Ticket, l.Runner} }

// executing tells whether a runner has, or should have, the attempt in hand.
func (l *Live) executing() bool { return l != nil && l.NextTry.IsZero() }

func (t *Task) lingering() bool { return t.Live != nil && t.State == types.TaskStateLost }

func (t *Task) unstarted() bool {
	return t.State == types.TaskStateWaiting || t.State == types.TaskStateHeld
}

// undoesNext tells whether its live attempt, or else its next, is an undo.
func (t *Task) undoesNext() bool { return t.Live != nil && t.Live.Undo || t.Live == nil && t.Undo }

// awaitsRetry tells whether its last attempt failed and another is to follow.
func (t *Task) awaitsRetry() bool { return t.Live == nil && !t.RetryAt.IsZero() }
