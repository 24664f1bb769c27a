package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybreak/api/types"
)

const hostile = "red\x1b[31m \u009b2J \a\x7f \u202e加载"

// printed gives what print writes to a pipe or, with terminal set, to a terminal.
func printed(t *testing.T, terminal bool, print func(*output)) string {
	var text strings.Builder
	out := newOutput(&text)
	if terminal {
		out.terminal = os.Stdin
	}
	print(out)
	require.NoError(t, out.flush())
	return text.String()
}

func TestControlCharactersNeverReachATerminal(t *testing.T) {
	for name, print := range map[string]func(*output){
		"line":     func(o *output) { o.line("%s", hostile) },
		"table":    func(o *output) { o.table("NAME", [][]string{{hostile}}) },
		"document": func(o *output) { o.document(hostile) },
		"json":     func(o *output) { require.NoError(t, o.json(hostile)) },
		"log":      func(o *output) { _, _ = (&logSink{out: o}).Write([]byte(hostile)) },
	} {
		assert.Contains(t, printed(t, true, print), `red\u001b[31m \u009b2J \u0007\u007f \u202e加载`, name)
	}
}

func TestEscapedJSONStillHoldsTheSameText(t *testing.T) {
	var back string
	require.NoError(t, json.Unmarshal([]byte(printed(t, true, func(o *output) { require.NoError(t, o.json(hostile)) })), &back))
	assert.Equal(t, hostile, back)
}

func TestUsersTextCannotForgeALine(t *testing.T) {
	assert.Equal(t, "a Run 7 succeeded\n", printed(t, false, func(o *output) { o.line("%s", "a\r\nRun 7 succeeded") }))
}

func TestTableAlignsWideCharacters(t *testing.T) {
	table := printed(t, false, func(o *output) { o.table("ID STATE", [][]string{{"日终", "failed"}, {"cards", ""}}) })
	assert.Equal(t, "ID     STATE\n日终   failed\ncards\n", table)
}

func TestLogIsTheSameHoweverItIsSplit(t *testing.T) {
	const log = "加载成功\r\n\x1b[1m\"end\"\r"
	byteByByte := func(asJSON bool) func(*output) {
		return func(o *output) {
			sink := &logSink{out: o, json: asJSON}
			for i := range len(log) {
				_, _ = sink.Write([]byte{log[i]})
			}
			sink.end()
		}
	}
	assert.Equal(t, log, printed(t, false, byteByByte(false)))
	assert.Equal(t, "加载成功\n\\u001b[1m\"end\"\\u000d", printed(t, true, byteByByte(false)))
	assert.Equal(t, `加载成功\r\n\u001b[1m\"end\"\r"}`+"\n", printed(t, false, byteByByte(true)))
}

func TestTimesAreReadInTheFormsThatPeopleType(t *testing.T) {
	now := time.Date(2026, 1, 31, 22, 0, 0, 0, time.FixedZone("", 8*3600))
	for text, want := range map[string]string{
		"2026-02-03T01:30:00Z": "2026-02-03T01:30:00Z",
		"2026-02-03 01:30":     "2026-02-03T01:30:00+08:00",
		"2026-02-03":           "2026-02-03T00:00:00+08:00",
		"23:15":                "2026-01-31T23:15:00+08:00",
		"01:30":                "2026-02-01T01:30:00+08:00",
	} {
		at, err := parseTime(text, now)
		require.NoError(t, err, text)
		assert.Equal(t, want, at.Format(time.RFC3339))
	}
	for _, text := range []string{"", "tonight", "25:00", "02/03/2026"} {
		_, err := parseTime(text, now)
		assert.Error(t, err, text)
	}
}

func TestProgressMergesChangedTasksAndAnnouncesEachChangeOnce(t *testing.T) {
	task := func(id string, state types.TaskState) types.RunTask { return types.RunTask{ID: id, State: state} }
	run := func(partial bool, tasks ...types.RunTask) types.Run {
		return types.Run{ID: 7, Command: "night", DataDate: "2026-01-31", State: types.RunStateRunning, Partial: partial, Tasks: tasks}
	}
	var view *progress
	lines := printed(t, false, func(o *output) {
		view = newProgress(o, run(false, task("a", "running"), task("b", "waiting"), task("c", "waiting")), false)
		view.update(run(true, task("a", "succeeded"), task("b", "running")))
		view.update(run(false, task("a", "succeeded"), task("b", "running"), task("c", "waiting"), task("new", "waiting")))
		view.update(run(true, task("b", "failed")))
	})
	assert.Regexp(t, `^Run 7 \(night@2026-01-31\) running\n\S+ +succeeded +a\n\S+ +running +b\n\S+ +failed +b\n$`, lines)
	assert.Equal(t, []types.RunTask{task("a", "succeeded"), task("b", "failed"), task("c", "waiting"), task("new", "waiting")}, view.run.Tasks)
	assert.Empty(t, view.active)
}
