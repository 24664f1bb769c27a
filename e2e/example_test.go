package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybreak/e2e/harness"
)

func TestTheExampleGoesFromTheBranchesFilesToAReport(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	require.NoError(t, os.Mkdir(s.Path("examples"), 0o755))
	for _, name := range []string{"branches.yaml", "nightly.yaml"} {
		content, err := os.ReadFile(filepath.Join(harness.Root(t), "examples", name))
		require.NoError(t, err)
		s.Write("examples/"+name, string(content))
	}
	s.Do("apply", "examples/branches.yaml", "examples/nightly.yaml")
	s.Do("start", "branches", "--date", dataDate, "--set", "LATE=0", "--set", "ROWS=100")
	run := s.Run(0, "start", "nightly", "--date", dataDate, "--wait")
	assert.Equal(t, map[string]int{"succeeded": 18}, run.Counts)
	assert.NotNil(t, run.Task("check_load[0102]").Warning, "two rejects")
	assert.Regexp(t, `^Payments on 2026-01-31\n0101 Beijing +100 +[\d.]+\n0102 Shanghai +98 .*\n0103 .*\n0104 Chengdu .*\n$`, s.Read("examples/work/20260131/report.txt"))
	s.Do("rollback", run.Ref(), "--all", "--wait")
	assert.False(t, s.Exists("examples/work/20260131/report.txt"))
}
