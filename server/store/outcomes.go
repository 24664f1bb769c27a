package store

import (
	"context"

	"daybreak/api/types"
)

// Outcomes gives, by command, the newest run of each data date in a range, oldest date first.
func (s *Store) Outcomes(ctx context.Context, commands []string, from, to string) (map[string][]types.Outcome, error) {
	var rows []struct {
		ID                int64
		Command, DataDate string
		State             types.RunState
		Stale, Warnings   int
	}
	err := s.read(ctx).Table("runs").Select("id, command, data_date, state, stale, warnings").
		Where("command IN ? AND data_date BETWEEN ? AND ? AND newest", commands, from, to).Order("command, data_date").Find(&rows).Error
	outcomes := map[string][]types.Outcome{}
	for _, row := range rows {
		outcomes[row.Command] = append(outcomes[row.Command],
			types.Outcome{Run: row.ID, DataDate: row.DataDate, State: row.State, Stale: row.Stale > 0, Warning: row.Warnings > 0})
	}
	return outcomes, err
}
