package database

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"

	"daybreak/api/types"
	"daybreak/server/batch"
)

type sqliteLink struct {
	*pinned
}

// SQLitePath gives the file that a connection names.
func SQLitePath(connection *types.Connection, dir string) string {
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
	// Tasks that run side by side queue for the file instead of failing.
	if !strings.Contains(options.Encode(), "busy_timeout") {
		options.Add("_pragma", "busy_timeout(30000)")
	}
	options.Set("_txlock", "immediate")
	file := url.URL{Path: filepath.ToSlash(SQLitePath(connection, host.Dir))}
	connector, err := sqlite.NewConnector("file:" + strings.TrimPrefix(file.EscapedPath(), "./") + "?" + options.Encode())
	if err != nil {
		return nil, err
	}
	conn, err := pin(ctx, connector)
	return sqliteLink{conn}, err
}

func (l sqliteLink) run(ctx context.Context, statement Statement) (Reply, error) {
	return l.send(ctx, statement, Value.plain)
}

func (sqliteLink) call(context.Context, string, []Argument) ([]Cell, error) {
	return nil, batch.Invalid(batch.Say("database.no_procedures", "SQLite has no stored procedures"))
}

// settled always holds: the engine runs in this process.
func (sqliteLink) settled(context.Context) bool { return true }
