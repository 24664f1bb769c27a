package shell_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/runner/runnertest"
	"daybreak/server/tasktype/shell"
)

func TestAValueIsKeptOutOfTheScriptsOfCmdAndPowerShell(t *testing.T) {
	for line, fields := range map[string]string{
		`C:\Windows\System32\CMD.EXE /c dir ${A}`:   "args[3]",
		`powershell -NoProfile load.ps1 ${A}`:       "args[3]",
		`pwsh -Command load.ps1 -File ${A}`:         "args[4]",
		`bash.exe -c ${A}`:                          "args[2]",
		`powershell -NoProfile -file load.ps1 ${A}`: "",
		`load.bat ${A}`:                             "",
	} {
		var found string
		for _, fault := range (shell.Type{}).Check(&types.Action{Args: strings.Fields(line)}, &batch.Definitions{}) {
			found += fault.Field
		}
		assert.Equal(t, fields, found, line)
	}
}

func TestCmdNeedsWindows(t *testing.T) {
	result := runnertest.New(t).Run(batch.Job{Action: &types.Action{Run: "dir", Shell: "cmd"}})
	assert.Equal(t, "shell.needs_windows", result.Error.Code)
}

func TestPowerShell(t *testing.T) {
	if _, err := exec.LookPath("pwsh"); err != nil {
		t.Skip("pwsh is not on PATH")
	}
	const value = `日终 '; exit 9; $(exit 8) "`
	rig := runnertest.New(t)
	run := func(script string) batch.Result {
		return rig.Run(batch.Job{Action: &types.Action{Run: script, Shell: "pwsh"}, Values: map[string]string{"P": value}})
	}
	result := run("param($word = '口')\n\"a=$word$env:P\" >> $env:DAYBREAK_OUTPUT")
	assert.Equal(t, batch.Succeeded, result.Outcome)
	assert.Equal(t, "口"+value, result.Outputs["a"])
	for script, code := range map[string]int{"exit 3": 3, "sh -c 'exit 4'": 4, "Get-Item absent\nexit 0": 1} {
		assert.Equal(t, &code, run(script).ExitCode, script)
	}
}
