package store

import (
	"context"
	"encoding/json"
	"time"

	"gorm.io/gorm"

	"daybreak/api/types"
)

// AlertFilter selects alerts. Empty fields select all.
type AlertFilter struct {
	Channel string
	Pending bool // only those not delivered yet
	Page
}

type storedAlert struct {
	ID, RunID, CreatedAt, DeliveredAt int64
	Channel, Event, Task              string
	Message, Error                    string
	Tries                             int
}

// Alerts lists alerts, newest first.
func (s *Store) Alerts(ctx context.Context, filter AlertFilter) ([]types.Alert, error) {
	query := s.read(ctx).Table("alerts").Scopes(equal("channel", filter.Channel), filter.newestFirst("id"))
	if filter.Pending {
		query = query.Where("delivered_at = 0")
	}
	return list(query, storedAlert.alert)
}

// Undelivered lists a channel's oldest pending alerts, oldest first.
func (s *Store) Undelivered(ctx context.Context, channel string, limit int) ([]types.Alert, error) {
	return list(s.read(ctx).Table("alerts").Where("channel = ? AND delivered_at = 0", channel).Order("id").Limit(limit), storedAlert.alert)
}

func (row storedAlert) alert() (types.Alert, error) {
	alert := types.Alert{
		ID: row.ID, Channel: row.Channel, Event: row.Event, Run: row.RunID, Task: row.Task,
		CreatedAt: moment(row.CreatedAt), Tries: row.Tries, DeliveredAt: moment(row.DeliveredAt), Error: row.Error,
	}
	err := fromJSON(row.Message, &alert.Message)
	return alert, err
}

// AlertBacklog gives the id of the newest pending alert of each channel that has any.
func (s *Store) AlertBacklog(ctx context.Context) (map[string]int64, error) {
	var rows []storedAlert
	err := s.read(ctx).Table("alerts").Select("channel, max(id) AS id").Where("delivered_at = 0").Group("channel").Find(&rows).Error
	newest := map[string]int64{}
	for _, row := range rows {
		newest[row.Channel] = row.ID
	}
	return newest, err
}

// PendingAlerts counts the alerts that are not delivered yet.
func (s *Store) PendingAlerts(ctx context.Context) (count int64, err error) {
	err = s.read(ctx).Table("alerts").Where("delivered_at = 0").Count(&count).Error
	return count, err
}

// AlertTry is one try to send a channel's alerts.
type AlertTry struct {
	Channel     string
	Through     int64     // it took the pending alerts up to this id
	DeliveredAt time.Time // zero if it failed
	Error       string
}

// RecordAlertTry counts a try against the alerts that it took.
func (s *Store) RecordAlertTry(ctx context.Context, try AlertTry) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		return tx.Exec("UPDATE alerts SET tries = tries + 1, delivered_at = ?, error = ? WHERE channel = ? AND id <= ? AND delivered_at = 0",
			micros(try.DeliveredAt), storable(try.Error), try.Channel, try.Through).Error
	})
}

// AddAlerts records alerts that no change of a run brought with it.
func (s *Store) AddAlerts(ctx context.Context, alerts ...types.Alert) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		for _, alert := range alerts {
			message, _ := json.Marshal(alert.Message) // strings cannot fail
			err := tx.Exec(`INSERT INTO alerts (channel, event, run_id, command, data_date, task, message, created_at, tries, delivered_at, error)
				VALUES (?, ?, ?, '', '', ?, ?, ?, ?, ?, ?)`, alert.Channel, alert.Event, alert.Run, alert.Task, string(message),
				micros(alert.CreatedAt), alert.Tries, micros(alert.DeliveredAt), storable(alert.Error)).Error
			if err != nil {
				return err
			}
		}
		return nil
	})
}
