package store

import (
	"context"
	"time"

	"gorm.io/gorm"

	"daybreak/api/types"
)

// TrendDay sums up a command's attempts for one data date.
type TrendDay struct {
	DataDate, Command  string
	Attempts, Failures int
	Busy               time.Duration // the length of all attempts
	Took               time.Duration // the length of the last run that succeeded
	SucceededAt        time.Time
	Slowest            map[string]time.Duration // the longest successes, by task
}

type storedTrendDay struct {
	DataDate, Command, Slowest string
	Attempts, Failures         int
	Busy, Took, SucceededAt    int64
}

func (row storedTrendDay) day() (TrendDay, error) {
	day := TrendDay{
		DataDate: row.DataDate, Command: row.Command, Attempts: row.Attempts, Failures: row.Failures,
		Busy: time.Duration(row.Busy) * time.Microsecond, Took: time.Duration(row.Took) * time.Microsecond, SucceededAt: moment(row.SucceededAt),
	}
	err := fromJSON(row.Slowest, &day.Slowest)
	for task := range day.Slowest {
		day.Slowest[task] *= time.Microsecond
	}
	return day, err
}

func saveTrendDay(tx *gorm.DB, day *TrendDay) error {
	slowest := make(map[string]int64, len(day.Slowest))
	for task, took := range day.Slowest {
		slowest[task] = took.Microseconds()
	}
	return tx.Exec(`INSERT INTO trend_days (data_date, command, attempts, failures, busy, took, succeeded_at, slowest) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (data_date, command) DO UPDATE SET attempts = excluded.attempts, failures = excluded.failures, busy = excluded.busy,
		took = excluded.took, succeeded_at = excluded.succeeded_at, slowest = excluded.slowest`,
		day.DataDate, day.Command, day.Attempts, day.Failures, day.Busy.Microseconds(), day.Took.Microseconds(), micros(day.SucceededAt), encode(slowest)).Error
}

// TrendDays lists the sums of one command, or of all, for a range of data dates, oldest first.
func (s *Store) TrendDays(ctx context.Context, command, from, to string) ([]TrendDay, error) {
	query := s.read(ctx).Table("trend_days").Where("data_date BETWEEN ? AND ?", from, to).Scopes(equal("command", command))
	return list(query.Order("data_date, command"), storedTrendDay.day)
}

// CommandTotal sums up all of a command's days. SucceededAt and Took are those of its last success.
type CommandTotal struct {
	Command                 string
	Attempts, Failures      int64
	Busy, Took, SucceededAt int64 // in microseconds
}

// CommandTotals sums up every command that has ever run.
func (s *Store) CommandTotals(ctx context.Context) (totals []CommandTotal, err error) {
	err = s.read(ctx).Raw(`SELECT t.command, t.attempts, t.failures, t.busy, t.succeeded_at, max(d.took) AS took
		FROM (SELECT command, CAST(sum(attempts) AS BIGINT) AS attempts, CAST(sum(failures) AS BIGINT) AS failures,
			CAST(sum(busy) AS BIGINT) AS busy, max(succeeded_at) AS succeeded_at FROM trend_days GROUP BY command) t
		JOIN trend_days d ON d.command = t.command AND d.succeeded_at = t.succeeded_at
		GROUP BY t.command, t.attempts, t.failures, t.busy, t.succeeded_at`).Scan(&totals).Error
	return totals, err
}

// TaskTrend sums up a task's attempts for each data date of a range, oldest first.
func (s *Store) TaskTrend(ctx context.Context, command, task, from, to string) ([]types.TrendPoint, error) {
	points := []types.TrendPoint{}
	dates, err := s.dateSpans(ctx, command, from, to)
	if err != nil || len(dates) == 0 {
		return points, err
	}
	filter := AttemptFilter{Command: command, Task: task, From: from, To: to, Ended: true}
	attempts := s.walkAttempts(ctx, filter, enclosing(dates)).Where("kind = 'run'").Select("data_date, state, ended_at - started_at AS took")
	err = s.read(ctx).Raw(`SELECT data_date, count(*) AS attempts, count(*) FILTER (WHERE state IN ('failed', 'lost')) AS failures,
		coalesce(avg(CAST(took AS DOUBLE PRECISION)) FILTER (WHERE state = 'succeeded'), 0) / 1e6 AS seconds
		FROM (?) ended GROUP BY data_date ORDER BY data_date`, attempts).Scan(&points).Error
	return points, err
}

// OpenRunCount is how many runs of a command are in a state that is not an end.
type OpenRunCount struct {
	Command, State string
	Runs           int
}

// OpenRunCounts counts the unfinished runs.
func (s *Store) OpenRunCounts(ctx context.Context) (counts []OpenRunCount, err error) {
	err = s.read(ctx).Raw("SELECT command, state, count(*) AS runs FROM runs WHERE id IN (SELECT id FROM runs WHERE open) GROUP BY command, state").
		Scan(&counts).Error
	return counts, err
}
