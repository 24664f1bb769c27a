package main

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"

	"daybreak/e2e/harness"
	"daybreak/server/store"
	"daybreak/server/store/pgtest"
)

// The made-up history is a year of 20 commands of 685 tasks each. One attempt in 50 failed, one in 100 has a warning,
// and one in 50 is a retry.
const (
	historySize = 5_000_000
	historyRuns = 7300
	historyRun  = 685
	historyFrom = 1767225600 // 2026-01-01, in Unix seconds
)

func historyBenchmarks() []benchmark {
	return []benchmark{
		{"history", func(b *Bench) { measureHistory(b, "") }},
		{"history-postgres", func(b *Bench) { measureHistory(b, pgtest.Start(b).URL()) }},
	}
}

func measureHistory(b *Bench, postgres string) {
	s := harness.New(b)
	s.DB = postgres
	s.Serve()
	token := s.Token()
	s.Stop()
	fillHistory(b, s)
	s.Serve()

	milliseconds := func(path string) float64 {
		request, err := http.NewRequest(http.MethodGet, s.URL+"/api/v1"+path, nil)
		b.Must(err)
		request.Header.Set("Authorization", "Bearer "+token)
		return 1000 * b.Median(func() float64 {
			return seconds(func() {
				response, err := http.DefaultClient.Do(request)
				b.Must(err)
				defer response.Body.Close()
				if body, err := io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
					b.Fatalf("GET %s: %v %s", path, err, body)
				}
			})
		})
	}
	slowest := func(what string, queries []string) {
		var worst float64
		var which string
		for _, query := range queries {
			for _, cursor := range []int{historySize + 1, historySize / 2, 5000} {
				path := fmt.Sprintf("/attempts?%s&cursor=%d", query, cursor)
				if took := milliseconds(path); took > worst {
					worst, which = took, path
				}
			}
		}
		b.AtMost(what, worst, 50, "ms", which)
	}
	single, pairs := historyQueries()
	slowest("slowest page of 5M attempts, one filter", single)
	slowest("slowest page of 5M attempts, two filters", pairs)
	b.AtMost("monitor over 5M attempts", milliseconds("/monitor?date=2026-06-01"), 50, "ms", "")
}

// historyQueries has common, old and absent values of each filter, and every pair of them.
func historyQueries() (single, pairs []string) {
	single = []string{
		"run=45", "command=c7", "command=absent", "task=c7_t100", "date=2026-01-03", "date=2026-12-30",
		"state=succeeded", "state=failed", "state=lost", "cause=time", "cause=retry", "cause=force", "warning=true",
		"started_from=2026-12-01T00:00:00Z", "started_before=2026-01-15T00:00:00Z",
	}
	for i, first := range single {
		name, _, _ := strings.Cut(first, "=")
		for _, second := range single[i+1:] {
			if !strings.HasPrefix(second, name+"=") {
				pairs = append(pairs, first+"&"+second)
			}
		}
	}
	return single, pairs
}

// fillHistory writes the rows directly, and the store's own indexes after them, which is several times faster.
func fillHistory(b *Bench, s *harness.Site) {
	driver, address := "sqlite", filepath.Join(s.Data, store.FileName)+"?_pragma=synchronous(OFF)&_pragma=cache_size(-200000)"
	indexes := "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = 'attempts'"
	day := "date('2026-01-01', '+' || (n / 20) || ' days')"
	if s.DB != "" {
		driver, address = "pgx", s.DB
		indexes = "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = 'attempts' AND indexname <> 'attempts_pkey'"
		day = "(date '2026-01-01' + n / 20)::text"
	}
	db, err := sql.Open(driver, address)
	b.Must(err)
	defer db.Close()
	var drop, create []string
	rows, err := db.Query(indexes)
	b.Must(err)
	for rows.Next() {
		var name, definition string
		b.Must(rows.Scan(&name, &definition))
		drop, create = append(drop, "DROP INDEX "+name), append(create, definition)
	}
	b.Must(rows.Err())

	const count = "WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < %d) "
	statements := append(drop,
		fmt.Sprintf(count+`INSERT INTO runs (id, command, data_date, slot, newest, open, state, stale, warnings, summary, detail)
			SELECT n + 1, 'c' || (n %% 20), %s, '', true, false, 'succeeded', 0, 0, '{}', '{}' FROM numbers`, historyRuns, day),
		fmt.Sprintf(count+`, placed AS (SELECT (id - 1) * %[1]d + n + 1 AS k, id, command, data_date, n FROM runs CROSS JOIN numbers)
			INSERT INTO attempts (id, run_id, command, data_date, task, name, kind, number, undoes, state, cause, actor, reason, runner,
				started_at, ended_at, steps, exit_code, error, warning, parameters, outputs)
			SELECT k, id, command, data_date, command || '_t' || n, '', 'run', 1, 0,
				CASE WHEN k %% 50 = 1 THEN 'failed' ELSE 'succeeded' END, CASE WHEN k %% 50 = 2 THEN 'retry' ELSE 'time' END, '', '', 'local',
				(%[2]d + k * 63 / 10) * 1000000, (%[2]d + k * 63 / 10 + 5) * 1000000, 0, 0, '',
				CASE WHEN k %% 100 = 3 THEN '{"code": "w", "text": "2 rows were rejected"}' ELSE '' END, '', '{"rows": "1000"}'
			FROM placed`, historyRun, historyFrom),
		fmt.Sprintf("UPDATE leader SET last_run = %d, last_attempt = %d", historyRuns, historyRuns*historyRun))
	statements = append(statements, create...)
	if s.DB != "" {
		statements = append(statements, "VACUUM ANALYZE") // as autovacuum would have
	}
	for _, statement := range statements {
		_, err := db.Exec(statement)
		b.Must(err)
	}
}
