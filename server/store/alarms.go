package store

import (
	"context"
	"slices"
	"strconv"
	"time"

	"gorm.io/gorm"

	"daybreak/api/types"
	"daybreak/server/batch"
)

type storedAlarm struct {
	ID, RunID, Attempt                  int64
	Command, DataDate, Task, Name       string
	State                               types.TaskState
	StartedAt, FailedAt, AcknowledgedAt int64
	Error, AcknowledgedBy               string
}

// Alarms lists the failures that nobody has acknowledged, or all of them, newest first.
func (s *Store) Alarms(ctx context.Context, all bool, page Page) ([]types.Alarm, error) {
	query := s.read(ctx).Table("alarms").Scopes(page.newestFirst("id"))
	if !all {
		query = query.Where("acknowledged_at = 0")
	}
	return list(query, func(row storedAlarm) (types.Alarm, error) {
		alarm := types.Alarm{
			ID: row.ID, Run: row.RunID, Command: row.Command, DataDate: row.DataDate, Task: row.Task, Name: row.Name,
			Attempt: row.Attempt, State: row.State, StartedAt: moment(row.StartedAt), FailedAt: moment(row.FailedAt),
			AcknowledgedBy: row.AcknowledgedBy, AcknowledgedAt: moment(row.AcknowledgedAt),
		}
		err := fromJSON(row.Error, &alarm.Error)
		return alarm, err
	})
}

// OpenAlarms counts the failures that nobody has acknowledged.
func (s *Store) OpenAlarms(ctx context.Context) (count int64, err error) {
	err = s.read(ctx).Table("alarms").Where("acknowledged_at = 0").Count(&count).Error
	return count, err
}

// Acknowledge marks the alarms with these ids, and all up to through, with one audit record for each run that they
// belong to. An alarm that someone has acknowledged before stays theirs.
func (s *Store) Acknowledge(ctx context.Context, ids []int64, through int64, actor string, at time.Time) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		var rows []storedAlarm
		err := tx.Raw(`UPDATE alarms SET acknowledged_by = ?, acknowledged_at = ? WHERE acknowledged_at = 0 AND (id <= ? OR id IN ?)
			RETURNING id, run_id, command, data_date, task`, actor, micros(at), through, ids).Scan(&rows).Error
		if err != nil {
			return err
		}
		slices.SortFunc(rows, func(a, b storedAlarm) int { return int(a.ID - b.ID) })
		var records []types.AuditRecord
		byRun := map[int64][]string{}
		for _, row := range rows {
			byRun[row.RunID] = append(byRun[row.RunID], row.Task)
		}
		for _, row := range rows {
			if tasks, unrecorded := byRun[row.RunID]; unrecorded {
				delete(byRun, row.RunID)
				details := types.Values{"run": strconv.FormatInt(row.RunID, 10), "alarms": strconv.Itoa(len(tasks))}
				details["tasks"] = batch.Some(slices.DeleteFunc(tasks, func(task string) bool { return task == "" }))
				records = append(records, types.AuditRecord{At: at, Actor: actor, Action: "alarm.acknowledge", Target: row.Command + "@" + row.DataDate, Details: details})
			}
		}
		return audit(tx, records...)
	})
}
