package daylog_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybreak/api/types"
	"daybreak/server/runner/daylog"
)

func TestLinesGoToTheirDaysFileAsFarAsTheLevelSays(t *testing.T) {
	night := time.Date(2026, 1, 31, 23, 59, 59, 0, time.Local)
	for level, want := range map[types.LogLevel][]string{
		types.LogLevelException: {"20260201_TaskCommand_EXCEPTION.txt"},
		types.LogLevelDetail:    {"20260201_TaskCommand_EXCEPTION.txt", "20260131_TaskCommand_DETAIL.txt"},
		types.LogLevelDebug:     {"20260201_TaskCommand_EXCEPTION.txt", "20260131_TaskCommand_DETAIL.txt", "20260131_TaskCommand_DEBUG.txt"},
	} {
		dir := t.TempDir()
		files := daylog.Open(dir, daylog.Runner)
		files.SetLevel(level)
		files.Write(types.LogLevelDetail, night, "began")
		files.Write(types.LogLevelDebug, night, "with")
		files.Write(types.LogLevelException, night.Add(time.Second), "失败\n2026-02-01 forged \x1b[2J")
		files.Close()

		listed, err := daylog.List(dir)
		require.NoError(t, err)
		var names []string
		for _, file := range listed {
			names = append(names, file.Name)
		}
		require.Equal(t, want, names)
		text, err := os.ReadFile(filepath.Join(daylog.Folder(dir), want[0]))
		require.NoError(t, err)
		assert.Equal(t, `2026-02-01 00:00:00.000 失败\n2026-02-01 forged \x1b[2J`+"\n", string(text))
	}
}

func TestTroubleIsReportedOnceAndSoIsItsEnd(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(daylog.Folder(dir), nil, 0o600))
	files := daylog.Open(dir, daylog.Server)
	defer files.Close()
	var failing []bool
	files.OnTrouble(func(err error) { failing = append(failing, err != nil) })
	log := files.Beside(slog.New(slog.DiscardHandler)).With("run", 7)
	for range 2 {
		log.Warn("lost")
		files.Flush()
	}
	require.NoError(t, os.Remove(daylog.Folder(dir)))
	log.Warn("kept", "task", "a")
	files.Flush()

	assert.Equal(t, []bool{true, false}, failing)
	listed, err := daylog.List(dir)
	require.NoError(t, err)
	require.Len(t, listed, 1)
	text, err := os.ReadFile(filepath.Join(daylog.Folder(dir), listed[0].Name))
	require.NoError(t, err)
	assert.Regexp(t, `^\S+ \S+ kept run=7 task=a\n$`, string(text))
}
