package database

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/tasktype/sqltext"
)

type sqliteLink struct {
	*pinned
}

// sqlitePath gives the file that a connection names.
func sqlitePath(connection *types.Connection, dir string) string {
	path := strings.TrimSpace(connection.URL)
	for _, prefix := range []string{"jdbc:", "sqlite://", "sqlite:", "file://", "file:"} {
		path = strings.TrimPrefix(path, prefix)
	}
	if path, _, _ = strings.Cut(path, "?"); path == ":memory:" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func openSQLite(ctx context.Context, connection *types.Connection, host Host) (link, error) {
	_, query, _ := strings.Cut(connection.URL, "?")
	fromURL, err := url.ParseQuery(query)
	if err != nil {
		return nil, err
	}
	options := driverOptions(connection, fromURL)
	options.Add("_pragma", "busy_timeout(200)")
	file := url.URL{Path: filepath.ToSlash(sqlitePath(connection, host.Dir))}
	connector, err := sqlite.NewConnector("file:" + strings.TrimPrefix(file.EscapedPath(), "./") + "?" + options.Encode())
	if err != nil {
		return nil, err
	}
	conn, err := pin(ctx, connector)
	return sqliteLink{conn}, err
}

// queue repeats a step for as long as another connection holds the file: a step that is refused for that has done
// nothing. SQLite's own wait cannot be interrupted, so it is kept short.
func queue(ctx context.Context, step func() error) error {
	const busy = 5
	for {
		err := step()
		if refusal, ok := errors.AsType[*sqlite.Error](err); !ok || refusal.Code()&0xff != busy || ctx.Err() != nil {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (l sqliteLink) run(ctx context.Context, statement Statement) (reply Reply, err error) {
	err = queue(ctx, func() (err error) {
		if statement.Kind == sqltext.Query {
			reply, err = l.firstRow(ctx, statement)
		} else {
			reply, err = l.send(ctx, statement, Value.plain)
		}
		return err
	})
	return reply, err
}

// firstRow reads no further: the driver cannot interrupt the search for a later row, and a query changes nothing here.
func (l sqliteLink) firstRow(ctx context.Context, statement Statement) (Reply, error) {
	rows, err := l.conn.QueryContext(ctx, statement.Text, statement.args(Value.plain)...)
	if err != nil {
		return Reply{}, err
	}
	defer rows.Close()
	return readFirst(rows, statement.Keep)
}

func (l sqliteLink) control(ctx context.Context, text string) error {
	return queue(ctx, func() error {
		_, err := l.exec(context.WithoutCancel(ctx), text)
		return err
	})
}

func (l sqliteLink) begin(ctx context.Context) error  { return l.control(ctx, "BEGIN IMMEDIATE") }
func (l sqliteLink) commit(ctx context.Context) error { return l.control(ctx, "COMMIT") }

func (l sqliteLink) rollback(ctx context.Context) error {
	_ = l.control(ctx, "ROLLBACK") // refused outside a transaction
	return nil
}

func (sqliteLink) call(context.Context, string, []Argument) ([]Cell, error) {
	return nil, batch.Invalid(batch.Say("database.no_procedures", "SQLite has no stored procedures"))
}

// settled always holds: the engine runs in this process.
func (sqliteLink) settled(context.Context) bool { return true }
