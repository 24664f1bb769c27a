package database

import (
	"cmp"
	"context"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"daybreak/api/types"
)

type mysqlLink struct {
	*pinned
	id     string // the server's number for this connection
	say    func(string)
	killed bool
}

func openMySQL(ctx context.Context, connection *types.Connection, host Host) (link, error) {
	config, err := mysqlConfig(connection)
	if err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	conn, err := pin(ctx, connector)
	if err != nil {
		return nil, err
	}
	link := &mysqlLink{pinned: conn, say: host.Print}
	if err := conn.conn.QueryRowContext(ctx, "SELECT CONNECTION_ID()").Scan(&link.id); err != nil {
		conn.close()
		return nil, err
	}
	return link, nil
}

func mysqlConfig(connection *types.Connection) (*mysql.Config, error) {
	address, err := serverURL(connection)
	if err != nil {
		return nil, err
	}
	options := address.Query()
	socket := options.Get("socket")
	options.Del("socket")
	endpoint := "tcp(" + net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "3306")) + ")"
	if socket != "" {
		endpoint = "unix(" + socket + ")"
	}
	config, err := mysql.ParseDSN(endpoint + "/?" + options.Encode())
	if err != nil {
		return nil, err
	}
	config.User, config.Passwd, config.DBName = address.User.Username(), connection.Password, strings.TrimPrefix(address.Path, "/")
	config.Logger = &mysql.NopLogger{}
	return config, nil
}

func (l *mysqlLink) run(ctx context.Context, statement Statement) (reply Reply, err error) {
	l.during(ctx, func(ctx context.Context) {
		if reply, err = l.send(ctx, statement, Value.plain); err == nil && statement.Kind.Writes() {
			l.warnings(ctx)
		}
	})
	return reply, err
}

// call passes every argument as a session variable, which suits any direction.
func (l *mysqlLink) call(ctx context.Context, procedure string, arguments []Argument) (cells []Cell, err error) {
	names, settings, binds := make([]string, len(arguments)), make([]string, len(arguments)), make([]any, len(arguments))
	for i, argument := range arguments {
		names[i], binds[i] = "@daybreak_"+strconv.Itoa(i+1), argument.plain()
		settings[i] = names[i] + " = " + placeholder(types.ConnectionTypeMysql, i+1, argument.Value)
	}
	list := strings.Join(names, ", ")
	l.during(ctx, func(ctx context.Context) {
		if len(arguments) > 0 {
			if _, err = l.exec(ctx, "SET "+strings.Join(settings, ", "), binds...); err != nil {
				return
			}
		}
		if _, err = l.query(ctx, l.sayRow, 0, "CALL "+procedure+"("+list+")"); err != nil {
			return
		}
		if l.warnings(ctx); len(arguments) > 0 {
			var reply Reply
			reply, err = l.query(ctx, nil, 0, "SELECT "+list)
			cells = reply.Row
		}
	})
	return cells, err
}

// sayRow logs the first row of a result set: a SELECT is how a MySQL procedure prints.
func (l *mysqlLink) sayRow(reply Reply) {
	if reply.Row != nil {
		l.say(strings.Join(Texts(reply.Row), "\t"))
	}
}

// warnings logs what the last statement warned of. The statement has succeeded whether or not they can be read.
func (l *mysqlLink) warnings(ctx context.Context) {
	rows, err := l.executor().QueryContext(ctx, "SHOW WARNINGS")
	if err != nil {
		return
	}
	defer rows.Close()
	var level, code, message string
	for rows.Next() && rows.Scan(&level, &code, &message) == nil {
		l.say(level + " " + code + ": " + message)
	}
}

// during ends a call through a second connection. The driver would only hang up, and the server would carry on and
// commit. The whole connection is killed, because a procedure's handler can swallow the end of a single query.
func (l *mysqlLink) during(ctx context.Context, call func(context.Context)) {
	interruptible(ctx, func() { call(context.WithoutCancel(ctx)) }, func(int) {
		request, cancel := context.WithTimeout(context.WithoutCancel(ctx), pingTimeout)
		defer cancel()
		if _, err := l.db.ExecContext(request, "KILL CONNECTION "+l.id); err == nil {
			l.killed = true
		}
	})
}

// settled waits for a killed connection to leave the server, which it does once it has rolled back.
func (l *mysqlLink) settled(ctx context.Context) bool {
	if !l.killed {
		return l.pinned.settled(ctx)
	}
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		var left int
		err := l.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE ID = "+l.id).Scan(&left)
		if err != nil || left == 0 {
			return err == nil
		}
		time.Sleep(pause)
	}
}
