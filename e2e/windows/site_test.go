//go:build wine

package windows

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"daybreak/e2e/harness"
)

const date = "2026-01-31"

func newSite(t *testing.T) *harness.Site {
	site := harness.New(t)
	t.Cleanup(func() {
		if t.Failed() {
			logs, _ := filepath.Glob(site.Path("data/runners/*/runner.log"))
			for _, path := range append(logs, site.Path("stderr.log"), site.Path("data/service.log")) {
				content, _ := os.ReadFile(path)
				t.Logf("%s:\n%s", path, content)
			}
		}
	})
	return site
}

// pathOf gives a site's working folder as Windows spells it.
func pathOf(site *harness.Site) string { return "Z:" + strings.ReplaceAll(site.Dir, "/", `\`) }

// logOf gives a task's log in run 1, with plain line endings.
func logOf(site *harness.Site, task string) string {
	return strings.TrimSpace(strings.ReplaceAll(site.Do("logs", "1", task), "\r\n", "\n"))
}

// waiters lists the processes that run probe await NAME.
func waiters(site *harness.Site, name string) (pids []int) {
	for pid, line := range site.Processes() {
		if at := slices.Index(line, "await"); at > 0 && line[at+1] == name {
			pids = append(pids, pid)
		}
	}
	return pids
}
