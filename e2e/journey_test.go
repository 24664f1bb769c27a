package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybreak/api/types"
	"daybreak/e2e/harness"
)

// The example batch is the subject of these tests. Its branch 0103 fails for as long as it is closed.
const closedBranch = "work/0103.closed"

func exampleBatch(t *testing.T) string {
	content, err := os.ReadFile(filepath.Join(harness.Root(t), "e2e", "testdata", "payments.yaml"))
	require.NoError(t, err)
	return string(content)
}

func assertOnlyTheClosedBranchFailed(t *testing.T, run harness.Run) {
	assert.Equal(t, types.RunStateFailed, run.State)
	assert.Equal(t, map[string]int{"succeeded": 7, "failed": 1, "waiting": 2}, run.Counts)
	assert.Equal(t, new(3), run.Task("clean[0103]").ExitCode)
	assert.Contains(t, run.Task("merge").Reason, "clean[0103]")
}

func assertBatchIsComplete(t *testing.T, s *harness.Site, run harness.Run) {
	assert.Equal(t, types.RunStateSucceeded, run.State)
	for _, task := range run.Tasks {
		assert.Equal(t, map[bool]int{true: 2, false: 1}[task.ID == "clean[0103]"], task.Attempts, task.ID)
	}
	report := s.Lines("work/20260131/report.txt")
	require.Len(t, report, 5)
	assert.Equal(t, run.Task("merge").Outputs["rows"]+" payments on "+dataDate, report[0])
	s.AwaitFile("work/20260131/done.ok")
}

func TestBatchFailsIsRepairedAndFinishesAtTheCommandLine(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *harness.Site) {
		s.Serve()
		s.Write("nightly.yaml", exampleBatch(t))
		s.Write(closedBranch, "")
		output := s.Expect(1, "run", "nightly.yaml", "--date", dataDate).Stdout
		assert.Contains(t, output, "| branch 0103 is closed")
		assert.Contains(t, output, "daybreak resume 1 --wait")
		assertOnlyTheClosedBranchFailed(t, s.Run(0, "status", "nightly@"+dataDate))
		assert.Contains(t, s.Do("alarms"), "clean[0103]")
		assert.Contains(t, s.Do("monitor"), "Needs a person")
		assert.Contains(t, s.Expect(2, "start", "nightly", "--date", dataDate).Stderr, "daybreak status 1")

		require.NoError(t, os.Remove(s.Path(closedBranch)))
		s.Do("rollback", "1", "--wait")
		assertBatchIsComplete(t, s, s.Run(0, "resume", "1", "--wait", "--reason", "the branch is open"))
		assert.Regexp(t, `os:\S+ +run.resume .*the branch is open`, s.Do("audit"))

		s.Do("rollback", "1", "--all", "--wait")
		s.Until("the undo actions to leave no file", func() bool {
			left, err := os.ReadDir(s.Path("work/20260131"))
			return err == nil && len(left) == 0
		})
	})
}

func TestBatchFailsIsRepairedAndFinishesThroughREST(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *harness.Site) {
		s.Serve()
		s.Write(closedBranch, "")
		api, ctx := s.API(), t.Context()
		await := func() harness.Run {
			answer, err := api.GetRunWithResponse(ctx, "nightly@"+dataDate, &types.GetRunParams{Wait: new("1m")})
			require.NoError(t, err)
			require.NotNil(t, answer.JSON200, "%s", answer.Body)
			return harness.Run{Run: *answer.JSON200}
		}
		expect := func(status int) func(*http.Response, error) {
			return func(response *http.Response, err error) {
				require.NoError(t, err)
				require.NoError(t, response.Body.Close())
				require.Equal(t, status, response.StatusCode)
			}
		}

		files := []types.SourceFile{{Name: "nightly.yaml", Content: exampleBatch(t), Dir: s.Dir}}
		expect(http.StatusOK)(api.ApplyDefinitions(ctx, types.ApplyRequest{Files: files}))
		expect(http.StatusCreated)(api.StartRun(ctx, "nightly", types.StartRequest{DataDate: dataDate}))
		run := await()
		assertOnlyTheClosedBranchFailed(t, run)

		again, err := api.StartRunWithResponse(ctx, "nightly", types.StartRequest{DataDate: dataDate})
		require.NoError(t, err)
		assert.Equal(t, http.StatusConflict, again.StatusCode())
		assert.Equal(t, run.ID, again.ApplicationProblemJSONDefault.Run)
		log, err := api.GetLogWithResponse(ctx, run.Task("clean[0103]").Attempt, nil)
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(string(log.Body), "branch 0103 is closed"), "%s", log.Body)

		require.NoError(t, os.Remove(s.Path(closedBranch)))
		expect(http.StatusOK)(api.ResumeRun(ctx, run.Ref(), types.ResumeRequest{}))
		assertBatchIsComplete(t, s, await())
	})
}
