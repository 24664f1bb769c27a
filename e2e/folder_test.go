package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybreak/api/types"
	"daybreak/e2e/harness"
)

func awaitNoServer(s *harness.Site) {
	s.Until("the temporary server to go", func() bool { return len(s.Pids("serve")) == 0 })
}

func TestVerbsThatOnlyReadCreateNothing(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Write("batch.yaml", twoSteps)
	for verb, code := range map[string]int{
		"check batch.yaml": 0, "apply batch.yaml --dry-run": 0, "export": 0, "runs": 0, "history": 0, "monitor": 0, "system": 0,
		"list commands": 0, "settings": 0, "status 1": 2, "logs 1 a": 2, "next night": 2, "start night": 2, "resume 1": 2, "pause": 2,
	} {
		s.Expect(code, strings.Fields(verb)...)
		require.False(t, s.Exists("data"), verb)
	}
	assert.Equal(t, "[]\n", s.Do("runs", "--json"))
	assert.Contains(t, s.Try("status", "1").Stderr, "holds no Daybreak data")
	assert.Empty(t, s.Processes())
}

func TestTemporaryServerFinishesItsRunAndGoes(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Apply(twoSteps + "  - {id: boot, triggers: [{type: startup}], tasks: [{id: c, run: touch booted}]}\n")
	s.Do("start", "night")
	s.AwaitFile("begun")
	assert.True(t, harness.JSON[types.System](s, 0, "system").Temporary)
	s.Write("go", "")
	awaitNoServer(s)
	assert.Equal(t, []string{"a", "b"}, s.Lines("lines"))
	assert.Len(t, harness.JSON[[]types.Run](s, 0, "runs"), 1, "it fires no trigger")
}

func TestTemporaryServerLeavesOtherRunsAlone(t *testing.T) {
	s := serving(t, twoSteps+"  - {id: other, tasks: [{id: c, run: 'true'}]}\n")
	s.Do("start", "night")
	s.AwaitFile("begun")
	assert.Contains(t, s.Stop().Stdout, "1 task goes on")
	s.Write("go", "")
	s.AwaitFile("lines")

	s.Do("start", "other", "--wait")
	s.AwaitTask("1", "a", types.TaskStateSucceeded)
	awaitNoServer(s)
	assert.Equal(t, []string{"a"}, s.Lines("lines"))
	s.Serve()
	s.Do("wait", "1")
}

func TestWaitingVerbIsHandedOverToServeAndOutlastsItsDeath(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Write("batch.yaml", twoSteps)
	running := s.Begin("run", "batch.yaml")
	s.AwaitFile("begun")
	server := s.Serve()
	s.Until("the temporary server to go", func() bool { return len(s.Pids("serve")) == 1 })
	assert.Equal(t, []int{server.Pid}, s.Pids("serve"))

	s.Kill()
	s.Write("go", "")
	result := running.Wait()
	assert.Equal(t, 0, result.Code, result)
	assert.Equal(t, []string{"a", "b"}, s.Lines("lines"))
}

func TestVerbsRacingEachOtherAndServeAllGetThrough(t *testing.T) {
	t.Parallel()
	const verbs = 12
	s := harness.New(t)
	var racing []*harness.Process
	for i := range verbs {
		name := fmt.Sprintf("c%d.yaml", i)
		s.Write(name, fmt.Sprintf("commands: [{id: c%d, tasks: [{id: t%[1]d, run: echo %[1]d >> lines}]}]", i))
		racing = append(racing, s.Begin("run", name))
		if i == verbs/2 {
			racing[0].Wait()
			defer s.Begin("serve", "--listen", "127.0.0.1:0").AwaitOutput("serving on")
		}
	}
	for _, verb := range racing {
		result := verb.Wait()
		assert.Equal(t, 0, result.Code, result)
	}
	assert.Len(t, s.Lines("lines"), verbs)
	assert.Len(t, s.History(), verbs)
}

func TestSecondServerOnAFolderIsRefused(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	first := s.Serve()
	refusal := s.Expect(2, "serve", "--listen", strings.TrimPrefix(s.URL, "http://")).Stderr
	assert.Contains(t, refusal, fmt.Sprintf("another server (process %d)", first.Pid))
	s.Do("runs")
}

func TestDataFolderIsItsOwnersAloneHoweverDeepItLies(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	data := s.Path(strings.Repeat("a long name/", 15) + "数据")
	require.NoError(t, os.MkdirAll(data, 0o755))
	s.Write("batch.yaml", `commands: [{id: night, tasks: [{id: a, run: echo hello}]}]`)
	s.Do("run", "batch.yaml", "--data", data)
	assert.Equal(t, "hello\n", s.Do("logs", "1", "a", "--data", data))
	require.NoError(t, filepath.WalkDir(data, func(path string, entry fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil {
			assert.Zero(t, info.Mode().Perm()&0o077, "%s is %s", path, info.Mode())
		}
		return nil
	}))
}
