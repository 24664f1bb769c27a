//go:build wine

package windows

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybreak/api/types"
	"daybreak/e2e/harness"
)

func TestTheExampleRunsInAClosedFolder(t *testing.T) {
	site := newSite(t)
	assert.JSONEq(t, "[]", site.Do("runs", "--json"))
	entry := harness.JSON[struct{ Entry string }](site, 0, "init").Entry
	site.Do("run", entry, "--date", date)
	assert.Equal(t, "400 payments on "+date, logOf(site, "cmd_report"))
	site.AwaitFile("example/work/cmd/20260131/done.ok")
	assert.Regexp(t, `os:\S+\\`, site.Do("audit"))

	// Wine keeps a folder's access list as its mode, where the group stands for the groups of the owner.
	info, err := os.Stat(site.Data)
	require.NoError(t, err)
	assert.Zero(t, info.Mode().Perm()&0o007)
}

func TestBatchFilesAndPrograms(t *testing.T) {
	site := newSite(t)
	site.Env = append(site.Env, "Dw_Password=sesame")
	site.Write("my jobs/load.bat", "@echo off\r\necho [%~1] [%~2] %TABLE%\r\necho no such table 1>&2\r\nexit /b 3\r\n")
	site.Write("batch.yaml", `
connections:
  - {id: dw, type: sqlite, url: dw.db, password_env: DW_PASSWORD}
variables:
  - {id: KEY, type: secret, value: "open-sesame-芝麻"}
commands:
  - id: c
    timezone: Asia/Shanghai
    tasks:
      - {id: bat, args: ['my jobs\load', "${DATA_YMD}", "a b,c"], parameters: [{name: TABLE, value: cards}]}
      - {id: called, dir: my jobs, run: load.bat x}
      - {id: negative, run: exit /b -2}
      - {id: missing, args: [no-such-program]}
      - {id: accents, run: "echo café!\n>>\"%DAYBREAK_OUTPUT%\" echo word=café"}
      - {id: unwritable, run: echo 日终}
      - {id: chinese, run: type gbk.txt, encoding: gbk}
      - {id: utf16, run: 'copy /b utf16.txt "%DAYBREAK_OUTPUT%"'}
      - {id: secret, run: echo %KEY%}
      - {id: hidden, args: [probe, env, DW_PASSWORD]}
      - {id: query, type: sql, connection: dw, query: select 6 * 7 as answer}
`)
	site.Write("gbk.txt", "\xc8\xd5\xd6\xd5")
	site.Write("utf16.txt", "\xff\xfea\x00=\x00\xe5\x65\r\x00\n\x00")
	run := site.Run(1, "run", "batch.yaml", "--date", date)

	assert.Equal(t, "exit code 3: no such table", run.Task("bat").Reason)
	assert.Contains(t, logOf(site, "bat"), "[20260131] [a b,c] cards\n")
	assert.Equal(t, new(3), run.Task("called").ExitCode)
	assert.Equal(t, new(-2), run.Task("negative").ExitCode)
	assert.Contains(t, run.Task("missing").Reason, "not on the server's PATH")
	assert.Equal(t, "café!", logOf(site, "accents"))
	assert.Equal(t, "café", run.Task("accents").Outputs["word"])
	assert.Contains(t, run.Task("unwritable").Reason, "code page 437")
	assert.Equal(t, "日终", logOf(site, "chinese"))
	assert.Equal(t, "日", run.Task("utf16").Outputs["a"])
	assert.Equal(t, "***", logOf(site, "secret"))
	assert.Equal(t, `""`, logOf(site, "hidden"))
	assert.Equal(t, "42", run.Task("query").Outputs["answer"])
}

func TestHostileValuesStayDataOrAreRefused(t *testing.T) {
	// It has no !, because Wine reads the result of a delayed expansion for more of them.
	const value = `a" & echo 1 >m1 & "%OS% ^ | (echo 2 >m2) \`
	site := newSite(t)
	site.Write("show.bat", "@echo %1 %P%\r\n")
	site.Write("batch.yaml", fmt.Sprintf(`
commands:
  - id: c
    params: {P: %q}
    tasks:
      - {id: argument, args: [probe, args, "${P}", next]}
      - {id: environment, args: [probe, env, P]}
      - {id: delayed, run: "echo !P!"}
      - {id: spliced, run: echo %%P%%}
      - {id: called, run: call show.bat}
      - {id: passed_on, run: "call show.bat !P!"}
      - {id: bat_argument, args: [show.bat, "${P}"], parameters: [{name: P, value: plain}]}
      - {id: bat_environment, args: [show.bat]}
      - {id: bat_disguised, args: ["show.bat. ", "${P}"]}
`, value))
	run := site.Run(1, "run", "batch.yaml", "--date", date)

	assert.Equal(t, fmt.Sprintf("%+q", []string{value, "next"}), logOf(site, "argument"))
	assert.Equal(t, fmt.Sprintf("%+q", value), logOf(site, "environment"))
	assert.Equal(t, value, logOf(site, "delayed"))
	for _, task := range []string{"spliced", "called", "passed_on", "bat_environment", "bat_disguised"} {
		assert.Contains(t, run.Task(task).Reason, `P holds ", which cmd could run as code`, task)
	}
	assert.Contains(t, run.Task("bat_argument").Reason, "cannot be passed safely to a batch file")
	made, _ := filepath.Glob(site.Path("m[12]*"))
	assert.Empty(t, made)
}

func TestFilesInAnyLetterCaseAndOnlyOnceWhole(t *testing.T) {
	site := newSite(t)
	site.Serve()
	site.Apply(`
commands:
  - id: c
    triggers: [{type: directory, path: in, pattern: "*.csv"}]
    done_flag: '` + pathOf(site) + `\out\done.ok'
    tasks:
      - {id: load, start_flag: 'in\core.ok', run: 'type "%TRIGGER_FILE%"'}
`)
	site.Write("in/CORE.OK", "")
	site.Write("transfer.yaml", `commands: [{id: transfer, tasks: [{id: copy, args: [probe, hold, 'in\CARDS.CSV', go]}]}]`)
	site.Do("apply", "transfer.yaml")
	site.Do("start", "transfer")
	site.AwaitFile("go.waiting")
	// A file that comes later and is closed starts the first run.
	site.Write("in/later.csv", "later")
	site.AwaitTask("2", "load", types.TaskStateSucceeded)
	assert.Equal(t, "later", site.Do("logs", "2", "load"))
	site.Write("go", "")
	site.AwaitTask("3", "load", types.TaskStateSucceeded)
	assert.Equal(t, "whole\r\n", site.Do("logs", "3", "load"))
	site.AwaitFile("out/done.ok")
}
