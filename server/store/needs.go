package store

import (
	"context"

	"daybreak/api/types"
)

// DateOutcome is how the run that stands for a date has fared.
type DateOutcome struct {
	ID       int64
	DataDate string
	State    types.RunState
	Stale    int
}

// DateOutcomes lists a command's dates in a range that have a run, oldest first.
func (s *Store) DateOutcomes(ctx context.Context, command, from, to string) (outcomes []DateOutcome, err error) {
	err = s.read(ctx).Raw(`SELECT id, data_date, state, stale FROM runs
		WHERE command = ? AND data_date BETWEEN ? AND ? AND newest ORDER BY data_date`, command, from, to).Scan(&outcomes).Error
	return outcomes, err
}

// TaskMet tells whether a task of a run satisfies needs.
func (s *Store) TaskMet(ctx context.Context, run int64, task string) (met bool, err error) {
	err = s.read(ctx).Raw("SELECT met FROM run_tasks WHERE run_id = ? AND task = ?", run, task).Scan(&met).Error
	return met, err
}

// Consumer is a task that relied on another command's run, or on its task Needed.
type Consumer struct {
	RunID            int64
	Consumer, Needed string
}

// Consumers lists what relied on a command for a date, in runs that still stand for their own dates.
func (s *Store) Consumers(ctx context.Context, command, date string) (consumers []Consumer, err error) {
	err = s.read(ctx).Raw(`SELECT c.run_id, c.consumer, c.task AS needed FROM consumptions c JOIN runs r ON r.id = c.run_id
		WHERE c.command = ? AND c.to_date >= ? AND c.from_date <= ? AND r.newest ORDER BY r.data_date, r.id`,
		command, date, date).Scan(&consumers).Error
	return consumers, err
}
