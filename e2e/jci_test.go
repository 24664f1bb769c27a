package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"daybreak/e2e/harness"
	"daybreak/server/store/pgtest"
)

const jciWarehouse = `
connections: [{id: rehearsal, type: postgres, url: %q}]
commands:
  - id: prepare
    tasks:
      - id: tables
        type: sql
        connection: rehearsal
        script: |
          create table day_end (state text);
          create sequence looks;
          insert into day_end values ('Y');
          create procedure post_cards(branch text, out code numeric) language plpgsql as $$
          begin code := case branch when '0101' then 7 else 9 end; end $$;
`

const jciFile = `{"TASKNAME": "CARDS", "MAXJOB": 2, "TASKCONFIG": [
  {"JOBID": "CLOSED", "DEP": "", "JOBTYPE": "WAIT_DB_FLAG", %[1]s,
   "EXECUTE": "select state from day_end where nextval('looks') > 2", "PARAM": {"FLAG": "Y", "WAITSEC": 0, "TIMEOUTCNT": 5}},
  {"JOBID": "COUNT", "DEP": "CLOSED", "JOBTYPE": "SELECTDBSQL", %[1]s,
   "EXECUTE": "select 'rows', count(*) from day_end", "SUCESSEXPRESSION": "rcd[1] > 0"},
  {"JOBID": "NO_ROW", "DEP": "", "JOBTYPE": "SELECTDBSQL", %[1]s,
   "EXECUTE": "select 1 where false", "SUCESSEXPRESSION": "rcd == 'None'"},
  {"JOBID": "THIRD", "DEP": "", "JOBTYPE": "SHELL", "EXECUTE": "echo x >> tries;", "PARAM": "exit $(wc -l < tries)",
   "SUCESSEXPRESSION": "rcd == '3'", "LOOP": {"WAITSEC": 0, "TIMEOUTCNT": 5}},
  {"JOBID": "POST", "DEP": "COUNT,THIRD", "JOBTYPE": "DB_PROC", %[1]s, "EXECUTE": "post_cards", "PARAM": ["0101", 0]},
  {"JOBID": "IS_7", "DEP": "POST", "JOBTYPE": "GET_JOB_STATE", "EXECUTE": "POST",
   "SUCESSEXPRESSION": "rcd['status']=='FINISH' and str(rcd['msg'].split(';')[1])=='7'"},
  {"JOBID": "IS_9", "DEP": "POST", "JOBTYPE": "GET_JOB_STATE", "EXECUTE": "POST",
   "SUCESSEXPRESSION": "rcd['status']=='FINISH' and str(rcd['msg'].split(';')[1])=='9'"},
  {"JOBID": "ON_7", "DEP": "IS_7", "JOBTYPE": "SHELL", "EXECUTE": "touch", "PARAM": "seven"},
  {"JOBID": "ON_9", "DEP": "IS_9", "JOBTYPE": "SHELL", "EXECUTE": "touch", "PARAM": "nine"}
]}`

func TestAJCIFileRunsAsItIsOnARehearsalDatabase(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Serve()
	s.Apply(fmt.Sprintf(jciWarehouse, pgtest.URL(t)))
	s.Run(0, "start", "prepare", "--wait")
	s.Write("cards.json", fmt.Sprintf(jciFile, `"CONNECTINFO": {"TYPE": "ORACLE", "TNS": "DW", "USER": "etl", "PWD": "hush"}`))

	printed := s.Do("import", "jci", "cards.json")
	assert.Contains(t, printed, "password_env: JCI_CARDS_DW_PASSWORD")
	assert.NotContains(t, printed, "hush")

	run := s.Run(0, "run", "cards.json", "--connection", "DW=rehearsal")
	assert.Equal(t, map[string]string{
		"CARDS.CLOSED": "succeeded", "CARDS.COUNT": "succeeded", "CARDS.NO_ROW": "succeeded", "CARDS.THIRD": "succeeded", "CARDS.POST": "succeeded",
		"CARDS.IS_7": "succeeded", "CARDS.ON_7": "succeeded", "CARDS.IS_9": "bypassed", "CARDS.ON_9": "bypassed",
	}, run.States())
	assert.Len(t, s.Lines("tries"), 3)
	assert.True(t, s.Exists("seven"))
	assert.False(t, s.Exists("nine"))
}
