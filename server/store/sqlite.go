package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/libtnb/sqlite"
	"github.com/pressly/goose/v3"
	"gorm.io/gorm"

	"daybreak/db"
	"daybreak/server/batch"
)

// FileName is the SQLite store's name in the data folder.
const FileName = "daybreak.db"

const (
	writerOptions = "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
		"&_pragma=foreign_keys(1)&_pragma=cache_size(-8192)&_pragma=journal_size_limit(67108864)"
	readerOptions = "_pragma=busy_timeout(10000)&_pragma=query_only(1)"
	sqliteReaders = 8
)

// OpenMemory opens an empty store that lasts until it is closed. It has one connection, for reading and writing.
func OpenMemory(ctx context.Context) (*Store, error) {
	pool, err := sql.Open(sqlite.DriverName, ":memory:?_pragma=foreign_keys(1)")
	if err != nil {
		return nil, err
	}
	return startSQLite(ctx, pool, pool)
}

func openSQLite(ctx context.Context, dir string) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("making the data folder: %w", err)
	}
	// SQLite gives its side files the mode of the main one.
	if err := createPrivate(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("making the store: %w", err)
	}
	address := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?"
	writer, err := sql.Open(sqlite.DriverName, address+writerOptions)
	if err != nil {
		return nil, err
	}
	reader, err := sql.Open(sqlite.DriverName, address+readerOptions)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader.SetMaxOpenConns(sqliteReaders)
	reader.SetMaxIdleConns(sqliteReaders)
	reader.SetConnMaxIdleTime(time.Minute)
	s, err := startSQLite(ctx, writer, reader)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return s, nil
}

func startSQLite(ctx context.Context, writer, reader *sql.DB) (*Store, error) {
	writer.SetMaxOpenConns(1)
	s := &Store{kind: SQLite, writer: writer, reader: reader}
	err := migrateSQLite(ctx, writer)
	if err == nil {
		err = s.attach(func(pool *sql.DB) gorm.Dialector { return sqlite.New(sqlite.Config{Conn: pool}) })
	}
	if err != nil {
		_ = s.Close()
		return nil, classify(err)
	}
	return s, nil
}

// migrateSQLite saves an fsync for each migration. In WAL mode a power cut can then lose a migration, which is simply
// repeated, but cannot damage the file; the first real commit makes them all durable.
func migrateSQLite(ctx context.Context, writer *sql.DB) error {
	files, err := db.SQLite()
	if err != nil {
		return err
	}
	if _, err := writer.ExecContext(ctx, "PRAGMA synchronous = NORMAL"); err != nil {
		return err
	}
	if err := migrate(ctx, goose.DialectSQLite3, writer, files); err != nil {
		return err
	}
	_, err = writer.ExecContext(ctx, "PRAGMA synchronous = FULL")
	return err
}

// Backup writes a consistent copy of a SQLite store to a new file, without holding up writers.
func (s *Store) Backup(ctx context.Context, file string) error {
	if s.kind != SQLite {
		return batch.Invalid(batch.Say("store.backup_postgres", "this store is in PostgreSQL; back it up with pg_dump"))
	}
	if err := createPrivate(file); errors.Is(err, fs.ErrExist) {
		return batch.Conflict(batch.Say("store.backup_exists", "{file} exists already; give the backup a new name", "file", file))
	} else if err != nil {
		return fmt.Errorf("making the backup: %w", err)
	}
	if err := s.copyInto(ctx, file); err != nil {
		return errors.Join(fmt.Errorf("writing the backup %s: %w", file, err), os.Remove(file))
	}
	return nil
}

func (s *Store) copyInto(ctx context.Context, file string) error {
	conn, err := s.reader.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() {
		_, _ = conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA query_only = 1")
		_ = conn.Close()
	}()
	if _, err := conn.ExecContext(ctx, "PRAGMA query_only = 0"); err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, "VACUUM INTO ?", file)
	return err
}

func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}
