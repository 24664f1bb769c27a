package store

import (
	"context"

	"gorm.io/gorm"
)

// PendingFlag is a done flag that is still to be written or withdrawn.
type PendingFlag struct {
	Agent, Dir, Path string
	RunID            int64
	Present          bool
	Serial           int64
}

// PendingFlags lists them, oldest first.
func (s *Store) PendingFlags(ctx context.Context) (flags []PendingFlag, err error) {
	err = s.read(ctx).Table("flags").Order("serial").Find(&flags).Error
	return flags, err
}

// FlagsDone strikes flags off, unless they have been asked for anew since they were listed.
func (s *Store) FlagsDone(ctx context.Context, flags []PendingFlag) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		for _, flag := range flags {
			if err := tx.Exec("DELETE FROM flags WHERE agent = ? AND dir = ? AND path = ? AND serial = ?", flag.Agent, flag.Dir, flag.Path, flag.Serial).Error; err != nil {
				return err
			}
		}
		return nil
	})
}
