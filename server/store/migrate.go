package store

import (
	"context"
	"database/sql"
	"io/fs"

	"github.com/pressly/goose/v3"

	"daybreak/server/batch"
)

// migrate brings the schema up to date. It leaves a store of a newer Daybreak as it is.
func migrate(ctx context.Context, dialect goose.Dialect, pool *sql.DB, files fs.FS, options ...goose.ProviderOption) error {
	options = append(options, goose.WithTableName("daybreak_migrations"), goose.WithDisableGlobalRegistry(true))
	provider, err := goose.NewProvider(dialect, pool, files, options...)
	if err != nil {
		return err
	}
	found, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case found > known:
		return batch.Conflict(batch.Say("store.newer",
			"the store was written by a newer Daybreak (schema {found}; this one knows {known}); use that version, or restore a backup",
			"found", found, "known", known))
	case found < known:
		_, err = provider.Up(ctx)
	}
	return err
}
