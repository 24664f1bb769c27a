package store

import (
	"context"
	"encoding/json"
	"time"

	"gorm.io/gorm"

	"daybreak/api/types"
)

// File is a row of the file register.
type File struct {
	DataDate, Feed, ID string
	Unfinished         bool
	Content            string
}

// Files lists a data date's rows: all, or a feed's, or one file's.
func (s *Store) Files(ctx context.Context, date, feed, id string) (rows []File, err error) {
	err = s.read(ctx).Table("files").Where("data_date = ?", date).Scopes(equal("feed", feed), equal("id", id)).Find(&rows).Error
	return rows, err
}

// UnfinishedFiles lists the rows with a move under way.
func (s *Store) UnfinishedFiles(ctx context.Context) (rows []File, err error) {
	err = s.read(ctx).Table("files").Where("unfinished").Find(&rows).Error
	return rows, err
}

// LatestFileDate gives the latest data date, up to a given one, that has a file or a run of these commands, or nothing.
func (s *Store) LatestFileDate(ctx context.Context, through string, commands []string) (date string, err error) {
	err = s.read(ctx).Raw(`SELECT coalesce(max(data_date), '') FROM (
		SELECT max(data_date) AS data_date FROM files WHERE data_date <= ?
		UNION ALL SELECT max(data_date) FROM runs WHERE data_date <= ? AND command IN ?) AS dates`, through, through, commands).Scan(&date).Error
	return date, err
}

// FileChange is a row of the register with what is committed along with it.
type FileChange struct {
	File
	At     time.Time
	Alerts []NewAlert
	Audit  []types.AuditRecord
}

// SaveFile adds or replaces a row.
func (s *Store) SaveFile(ctx context.Context, change FileChange) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		err := tx.Exec(`INSERT INTO files VALUES (?, ?, ?, ?, ?)
			ON CONFLICT (data_date, feed, id) DO UPDATE SET unfinished = excluded.unfinished, content = excluded.content`,
			change.DataDate, change.Feed, change.ID, change.Unfinished, change.Content).Error
		for i := 0; i < len(change.Alerts) && err == nil; i++ {
			alert := change.Alerts[i]
			message, _ := json.Marshal(alert.Message) // strings cannot fail
			err = tx.Exec("INSERT INTO alerts (channel, event, run_id, command, data_date, task, message, created_at) VALUES (?, ?, 0, ?, ?, '', ?, ?)",
				alert.Channel, alert.Event, alert.Command, alert.DataDate, string(message), micros(change.At)).Error
		}
		if err != nil {
			return err
		}
		return audit(tx, change.Audit...)
	})
}
