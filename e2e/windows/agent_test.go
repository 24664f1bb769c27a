//go:build wine

package windows

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daybreak/api/types"
	"daybreak/e2e/harness"
)

func TestAWindowsAgentServiceWorksForALinuxServer(t *testing.T) {
	host := newSite(t)
	t.Setenv("DAYBREAK_BIN", "")
	server := harness.New(t)
	server.Serve("--agents", "127.0.0.1:"+harness.FreePort(t))

	host.Do("service", "install", "--name", "etl1", "--user", "LocalSystem", "agent", "--data", "data")
	t.Cleanup(func() { host.Try("service", "uninstall", "--name", "etl1") })
	host.Write("data/service.env", "DAYBREAK_JOIN="+server.Do("agent", "add", "etl1", "--groups", "windows"))
	host.Do("service", "start", "--name", "etl1")

	host.Write("job.bat", "@echo off\r\necho before %1\r\nprobe await go\r\necho after\r\n")
	server.Apply(`
commands:
  - id: c
    agent: windows
    dir: '` + pathOf(host) + `'
    triggers: [{type: flag, path: 'in\core_${DATA_YMD}.ok'}]
    done_flag: 'out\done.ok'
    tasks: [{id: job, start_flag: 'in\ready.ok', args: [job.bat, "${DATA_YMD}"]}]
`)
	host.Write("in/ready.ok", "")
	host.Write("in/CORE_20260131.OK", "")
	host.AwaitFile("go.waiting")
	host.Do("service", "restart", "--name", "etl1")
	host.Write("go", "")
	server.Do("wait", "c@"+date)
	assert.Equal(t, "before 20260131\nafter", logOf(server, "job"))
	assert.Len(t, server.History(), 1)
	host.AwaitFile("out/done.ok")
}

func TestAWindowsServerTakesALinuxAgent(t *testing.T) {
	server := newSite(t)
	server.Serve("--agents", "127.0.0.1:"+harness.FreePort(t))
	t.Setenv("DAYBREAK_BIN", "")
	agent := server.AddAgent("etl1", "--groups", "linux").Start()
	agent.Write("in/ready.ok", "")
	server.Apply(`commands: [{id: c, agent: linux, dir: ` + agent.Dir + `, tasks: [{id: job, start_flag: in/ready.ok, run: pwd}]}]`)
	assert.Equal(t, types.RunStateSucceeded, server.Run(0, "start", "c", "--wait").State)
	assert.Equal(t, agent.Dir, logOf(server, "job"))
}
