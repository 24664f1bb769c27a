package database

import (
	"context"
	"errors"
	"math"
	"regexp"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"daybreak/api/types"
)

// postgresLink speaks the protocol through pgconn: no layer above it can repeat a call, values arrive as the
// server's own exact text, and one round trip gives both the rows and their count.
type postgresLink struct {
	conn   *pgconn.PgConn
	config *pgconn.Config
	say    func(string)
	opened time.Time
	expiry *time.Timer

	interrupted bool // a request to cancel may still be on its way, so the connection is not used again
	terminated  bool // the backend has said that it ends, and we asked it to
}

// cancelTries is how often a call is asked to end before its backend is ended: a procedure can catch a cancel.
const cancelTries = 4

func dialPostgres(ctx context.Context, address string) (*postgresLink, error) {
	config, err := pgconn.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "daybreak"
	}
	link := &postgresLink{config: config.Copy(), opened: time.Now()}
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		if link.say != nil {
			link.say(notice.Severity + ": " + notice.Message)
		}
	}
	link.conn, err = pgconn.ConnectConfig(ctx, config)
	return link, err
}

func (l *postgresLink) run(ctx context.Context, statement Statement) (Reply, error) {
	oids := make([]uint32, len(statement.Binds))
	for i, value := range statement.Binds {
		oids[i] = postgresType(value)
	}
	var reply Reply
	err := l.during(ctx, func(ctx context.Context) (err error) {
		if err = l.typeBinds(ctx, statement.Text, oids); err == nil {
			reply, err = l.query(ctx, statement.Keep, statement.Text, statement.Binds, oids)
		}
		return err
	})
	return reply, err
}

// postgresType gives a value the type that its literal would have. Zero lets the server choose.
func postgresType(value Value) uint32 {
	number, whole := value.integer()
	switch {
	case whole && math.MinInt32 <= number && number <= math.MaxInt32:
		return pgtype.Int4OID
	case whole:
		return pgtype.Int8OID
	case value.is(types.ParameterTypeNumber):
		return pgtype.NumericOID
	case value.is(types.ParameterTypeDate) && value.hasTime():
		return pgtype.TimestampOID
	case value.Type == types.ParameterTypeDate:
		return pgtype.DateOID
	}
	return 0
}

var untypedBind = regexp.MustCompile(`\$(\d+)`)

// typeBinds makes text of the binds whose place gives them no type, as in ":X IS NULL" or concat(:X, …).
// The server names them one at a time, and only parses the statement to do so.
func (l *postgresLink) typeBinds(ctx context.Context, text string, oids []uint32) error {
	if len(oids) == 0 {
		return nil
	}
	guarded := l.conn.TxStatus() != 'I'
	savepoint := func(verb string) error {
		if !guarded {
			return nil
		}
		return l.exec(ctx, verb+" daybreak_binds")
	}
	if err := savepoint("SAVEPOINT"); err != nil {
		return err
	}
	for {
		_, err := l.conn.Prepare(ctx, "", text, oids)
		if err == nil {
			return savepoint("RELEASE")
		}
		n := 0
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == "42P18" {
			if match := untypedBind.FindStringSubmatch(refusal.Message); match != nil {
				n, _ = strconv.Atoi(match[1])
			}
		}
		if n < 1 || n > len(oids) || oids[n-1] != 0 {
			return err
		}
		oids[n-1] = pgtype.TextOID
		if err := savepoint("ROLLBACK TO"); err != nil {
			return err
		}
	}
}

func (l *postgresLink) query(ctx context.Context, keep int, text string, binds []Value, oids []uint32) (Reply, error) {
	values := make([][]byte, len(binds))
	for i, value := range binds {
		if !value.Null {
			values[i] = append([]byte{}, value.Text...)
		}
	}
	result := l.conn.ExecParams(ctx, text, values, oids, nil, nil)
	var reply Reply
	fields := result.FieldDescriptions()
	for _, field := range fields {
		reply.Columns = append(reply.Columns, field.Name)
	}
	for reply.wants(keep) && result.NextRow() {
		row := make([]Cell, len(fields))
		for i, value := range result.Values() {
			row[i] = postgresCell(value, fields[i].DataTypeOID)
		}
		reply.add(row)
	}
	tag, err := result.Close() // reads and drops the other rows
	reply.Rows = tag.RowsAffected()
	return reply, err
}

func postgresCell(value []byte, oid uint32) Cell {
	if value == nil {
		return Cell{}
	}
	switch oid {
	case pgtype.BoolOID:
		return cellOf(string(value) == "t", "")
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.NumericOID, pgtype.Float4OID, pgtype.Float8OID:
		return numberCell(string(value))
	}
	return textCell(string(value))
}

// during runs a call that ctx can end. The call itself never sees that: pgconn would drop the connection, and with
// it the only way to learn that the server has stopped.
func (l *postgresLink) during(ctx context.Context, call func(context.Context) error) (err error) {
	pid, asked := l.conn.PID(), false
	interruptible(ctx, func() { err = call(context.WithoutCancel(ctx)) }, func(tries int) {
		request, cancel := context.WithTimeout(context.WithoutCancel(ctx), pingTimeout)
		defer cancel()
		l.interrupted = true
		if tries < cancelTries {
			_ = l.conn.CancelRequest(request) // repeated until the call returns
			return
		}
		if other, err := pgconn.ConnectConfig(request, l.config.Copy()); err == nil {
			asked = other.Exec(request, "SELECT pg_terminate_backend("+strconv.Itoa(int(pid))+")").Close() == nil || asked
			_ = other.Close(request)
		}
	})
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	l.terminated = asked && refused && refusal.Code == "57P01"
	return err
}

func (l *postgresLink) exec(ctx context.Context, text string) error {
	return l.conn.Exec(ctx, text).Close()
}

func (l *postgresLink) begin(ctx context.Context) error {
	return l.exec(context.WithoutCancel(ctx), "BEGIN")
}

func (l *postgresLink) commit(ctx context.Context) error {
	return l.during(ctx, func(ctx context.Context) error { return l.exec(ctx, "COMMIT") }) // deferred constraints may wait
}

func (l *postgresLink) rollback(ctx context.Context) error {
	if l.conn.TxStatus() == 'I' {
		return nil
	}
	return l.exec(context.WithoutCancel(ctx), "ROLLBACK")
}

func (l *postgresLink) settled(context.Context) bool { return l.terminated || !l.conn.IsClosed() }

func (l *postgresLink) ping(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	return l.conn.Ping(ctx) == nil
}

// reset drops everything that a task may have left: settings, role, temporary tables, cursors and locks.
func (l *postgresLink) reset() bool {
	l.say = nil
	ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
	defer cancel()
	return l.rollback(ctx) == nil && l.exec(ctx, "DISCARD ALL") == nil && !l.interrupted
}

func (l *postgresLink) close() {
	ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
	defer cancel()
	_ = l.conn.Close(ctx)
}
