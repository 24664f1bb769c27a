package store

import (
	"context"
	"errors"
	"math"
	"time"

	"daybreak/api/types"
)

// AttemptFilter selects attempts. Empty fields select all.
type AttemptFilter struct {
	Run                        int64
	Command, Task, Date        string
	State                      types.TaskState
	Cause                      types.Cause
	Warning                    bool // only those with a warning
	Ended                      bool // only those that are not live
	StartedFrom, StartedBefore time.Time
	Page
}

type storedAttempt struct {
	ID, RunID, Undoes                   int64
	Command, DataDate, Task, Name       string
	Kind                                types.AttemptKind
	Number, Steps                       int
	State                               types.TaskState
	Cause                               types.Cause
	Actor, Reason, Runner               string
	StartedAt, EndedAt                  int64
	ExitCode                            *int
	Error, Warning, Parameters, Outputs string
}

func (row storedAttempt) attempt() (types.Attempt, error) {
	attempt := types.Attempt{
		ID: row.ID, Run: row.RunID, Command: row.Command, DataDate: row.DataDate, Task: row.Task, Name: row.Name,
		Kind: row.Kind, Number: row.Number, Undoes: row.Undoes, State: row.State, Cause: row.Cause,
		Actor: row.Actor, Reason: row.Reason, Runner: row.Runner,
		StartedAt: moment(row.StartedAt), EndedAt: moment(row.EndedAt), Steps: row.Steps, ExitCode: row.ExitCode,
	}
	err := errors.Join(fromJSON(row.Error, &attempt.Error), fromJSON(row.Warning, &attempt.Warning),
		fromJSON(row.Parameters, &attempt.Parameters), fromJSON(row.Outputs, &attempt.Outputs))
	return attempt, err
}

// AttemptByID reads an attempt. It is nil if there is none.
func (s *Store) AttemptByID(ctx context.Context, id int64) (*types.Attempt, error) {
	return first(s.read(ctx).Table("attempts").Where("id = ?", id), storedAttempt.attempt)
}

// Attempts lists attempts, newest first.
func (s *Store) Attempts(ctx context.Context, filter AttemptFilter) ([]types.Attempt, error) {
	if filter.Run != 0 && filter.Date == "" {
		err := s.read(ctx).Raw("SELECT data_date FROM runs WHERE id = ?", filter.Run).Scan(&filter.Date).Error
		if err != nil || filter.Date == "" {
			return []types.Attempt{}, err
		}
	}
	ids := filter.span()
	from, before := filter.startedSpan()
	timed := !filter.StartedFrom.IsZero() || !filter.StartedBefore.IsZero()
	if timed {
		started, err := s.startedBetween(ctx, from, before)
		if err != nil {
			return nil, err
		}
		ids = span{low: started.low, high: min(ids.high, started.high)}
	}

	matches := filter.matches()
	query := s.walk(ctx, "attempts", ids, filter.Limit, matches...).Scopes(equal("run_id", filter.Run))
	if filter.unusual() {
		query = query.Where("state <> 'succeeded'") // spelled as in the index, or it is not used
	}
	if filter.Warning {
		query = query.Where("warning <> ''")
	}
	if filter.Ended {
		query = query.Where("ended_at <> 0")
	}
	if timed {
		query = query.Where("started_at >= ? AND started_at < ?", from, before)
	}
	return list(query, storedAttempt.attempt)
}

func (f AttemptFilter) unusual() bool { return f.State != "" && f.State != types.TaskStateSucceeded }

func (f AttemptFilter) matches() []match {
	task := match{"task", f.Task, "attempts_task"}
	date := match{"data_date", f.Date, "attempts_date"}
	state := match{"state", string(f.State), "attempts_state"}
	command := match{"command", f.Command, "attempts_command"}
	cause := match{"cause", string(f.Cause), "attempts_cause"}
	if !f.unusual() {
		state.index = ""
	}
	if f.Warning {
		command.index, cause.index = "", ""
	}
	return []match{task, date, state, command, cause}
}

func (f AttemptFilter) startedSpan() (from, before int64) {
	if f.StartedBefore.IsZero() {
		return micros(f.StartedFrom), math.MaxInt64
	}
	return micros(f.StartedFrom), micros(f.StartedBefore)
}

// startedBetween gives ids that enclose every attempt started in a span of time. Ids follow time closely but not
// exactly (a runner may start late; a clock may be set back), so each block of ids is asked, with one index probe.
func (s *Store) startedBetween(ctx context.Context, from, before int64) (span, error) {
	var found struct{ Low, High int64 }
	err := s.read(ctx).Raw(`
		WITH RECURSIVE blocks (n) AS (
			SELECT min(id) / 8192 FROM attempts
			UNION ALL SELECT n + 1 FROM blocks WHERE n < (SELECT max(id) / 8192 FROM attempts))
		SELECT coalesce(min(n) * 8192, 0) AS low, coalesce((max(n) + 1) * 8192, 0) AS high FROM blocks
		WHERE (SELECT started_at FROM attempts WHERE id / 8192 = n AND started_at >= ? ORDER BY started_at LIMIT 1) < ?`,
		from, before).Scan(&found).Error
	return span{low: found.Low, high: found.High}, err
}
