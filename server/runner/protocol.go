// Package runner is the process that executes jobs on a host and outlives the server, and the server's side of
// talking to it. It knows nothing of runs or of the store: it is given jobs and gives back results.
package runner

import (
	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/runner/files"
	"daybreak/server/runner/intake"
)

// The messages are plain JSON values that any ordered transport can carry. A server talks to runners of earlier
// builds too, so a field keeps its name and meaning, and unknown ones are ignored.

// Protocol changes when an agent and a server of different builds can no longer work together.
const Protocol = 1

// request goes from server to runner. Apart from ID, one field is set.
type request struct {
	Setup  *setup        `json:",omitempty"` // the first of each connection, and again when it changes
	Start  []batch.Job   `json:",omitempty"`
	Stop   *batch.Ticket `json:",omitempty"`
	Trace  *batch.Ticket `json:",omitempty"`
	Ack    []int64       `json:",omitempty"`
	Logged *logReceipt   `json:",omitempty"`
	Bye    bool          `json:",omitempty"` // the server is closing in good order

	// ID is repeated in the answers to the requests below. A watch has any number, the others one.
	ID        int64        `json:",omitempty"`
	Watch     *Watch       `json:",omitempty"`
	List      *Watch       `json:",omitempty"`
	WriteFlag *fileOrder   `json:",omitempty"`
	Remove    *fileOrder   `json:",omitempty"`
	Intake    *intakeOrder `json:",omitempty"`
	Test      *batch.Job   `json:",omitempty"`
	Query     *batch.Job   `json:",omitempty"`
	Rows      *batch.Job   `json:",omitempty"`
	Cancel    bool         `json:",omitempty"` // ends the request with this ID
}

type setup struct {
	Current bool     // false tells the runner to exit once it has reported everything
	Env     [][]byte // not strings, which JSON would force into UTF-8
	Hidden  []string // the names in Env that hold passwords
	Timing  files.Timing
	Level   types.LogLevel `json:",omitempty"` // of the daily log files
}

type fileOrder struct {
	Dir, Path      string
	Text, Identity string `json:",omitempty"`
}

// reply goes from runner to server. One field is set.
type reply struct {
	Hello  *Hello        `json:",omitempty"` // the first of each connection
	Event  *batch.Event  `json:",omitempty"`
	Result *batch.Result `json:",omitempty"`
	Health *health       `json:",omitempty"`
	Log    *logChunk     `json:",omitempty"` // from an agent
	Answer *answer       `json:",omitempty"`
}

// logChunk is a piece of an attempt's log.
type logChunk struct {
	Attempt, Offset int64
	Text            []byte
	Last            bool `json:",omitempty"`
}

// logReceipt answers a chunk.
type logReceipt struct {
	Attempt, Size int64
	Whole, Failed bool `json:",omitempty"`
}

type health struct {
	Trouble *types.Message `json:",omitempty"` // nil when it is over
}

type answer struct {
	ID      int64
	Files   []File         `json:",omitempty"`
	Receipt intake.Receipt `json:",omitzero"`
	Value   string         `json:",omitempty"`
	Rows    [][]string     `json:",omitempty"`
	Failure *types.Failure `json:",omitempty"`
}

// Hello is what a runner says first on each connection.
type Hello struct {
	// Journal names journal and boot together. While it is the same, a job that is above HighWater and not in Known
	// never began.
	Journal   string
	Current   bool // only the current runner takes jobs
	HighWater int64
	// Known is what is live or has an unacknowledged result. Those results follow again.
	Known []batch.Ticket
	// Older is what an agent's runners of earlier builds have said. Their results come by the same link.
	Older []Hello `json:",omitempty"`
}

// Report is news of one runner. Its Hello comes first, then Events, then Results.
type Report struct {
	// Link is the connection that the news came by. It is nil for the Trouble of a runner that cannot be started.
	Link  *Link
	Hello *Hello
	Down  bool // the link has ended
	// Trouble says why the runner starts nothing. It lasts until Recovered or the next Hello.
	Trouble   *types.Message
	Recovered bool
	Results   []batch.Result
	Events    []batch.Event
}

// File is a regular file as the runner saw it.
type File = files.File

// Watch names the files of one folder.
type Watch struct {
	Dir     string // the base of Folder; empty for the runner's work folder
	Folder  string
	Pattern string // as for path.Match, but hidden names need a leading dot; empty is *
	Settle  string `json:",omitempty"` // a duration in place of the setting
}
