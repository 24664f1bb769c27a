package database_test

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
)

// recorder stands in for the drivers of Oracle and SQL Server, and keeps what it is given.
type recorder struct {
	dsn    string
	texts  []string
	binds  map[string][]any
	refuse error // the logon
	broken bool
	// answer plays the server. It may fill in output binds.
	answer func(ctx context.Context, text string, binds []any) (*table, error)
}

func (r *recorder) connector(dsn string) driver.Connector {
	r.dsn, r.texts, r.binds, r.broken = dsn, nil, map[string][]any{}, false
	return r
}

func (r *recorder) Connect(context.Context) (driver.Conn, error) { return r, r.refuse }
func (r *recorder) Driver() driver.Driver                        { return nil }
func (r *recorder) Close() error                                 { return nil }
func (r *recorder) CheckNamedValue(*driver.NamedValue) error     { return nil }
func (r *recorder) Prepare(string) (driver.Stmt, error)          { return nil, errors.ErrUnsupported }
func (r *recorder) Begin() (driver.Tx, error)                    { return r, r.note("<begin>") }
func (r *recorder) Commit() error                                { return r.note("<commit>") }
func (r *recorder) Rollback() error                              { return r.note("<rollback>") }

func (r *recorder) Ping(context.Context) error {
	if r.broken {
		return driver.ErrBadConn
	}
	return nil
}

func (r *recorder) note(text string) error {
	if r.broken {
		return driver.ErrBadConn
	}
	r.texts = append(r.texts, text)
	return nil
}

func (r *recorder) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	if err := r.note(text); err != nil {
		return nil, err
	}
	r.binds[text] = nil
	for _, arg := range args {
		r.binds[text] = append(r.binds[text], arg.Value)
	}
	if r.answer == nil {
		return new(table), nil
	}
	rows, err := r.answer(ctx, text, r.binds[text])
	if rows == nil {
		rows = new(table)
	}
	return rows, err
}

func (r *recorder) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	_, err := r.QueryContext(ctx, text, args)
	return driver.RowsAffected(3), err
}

// table is a result with at most one row.
type table struct {
	columns, types []string
	row            []driver.Value
}

func (t *table) Columns() []string                       { return t.columns }
func (t *table) ColumnTypeDatabaseTypeName(i int) string { return t.types[i] }
func (t *table) Close() error                            { return nil }

func (t *table) Next(into []driver.Value) error {
	if t.row == nil {
		return io.EOF
	}
	copy(into, t.row)
	t.row = nil
	return nil
}
