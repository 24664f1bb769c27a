package store

import (
	"context"
	"database/sql"
	"fmt"
	"math/bits"
	"strings"
)

// A write is a statement of the dispatcher's with the rows for it. Where its text has %s, that stands for a list of
// rows after VALUES; otherwise it runs once for each row.
type write struct {
	text string
	rows [][]any
}

type statementKey struct {
	text string
	rows int
}

// A call is a prepared statement with its arguments.
type call struct {
	statement *sql.Stmt
	args      []any
}

// prepare turns writes into calls. It comes before the transaction, which takes SQLite's only connection.
// PostgreSQL gets rows in groups of a few fixed sizes, because each call is a round trip.
func (l *Leader) prepare(ctx context.Context, writes []write) (calls []call, err error) {
	for _, w := range writes {
		for rows := w.rows; len(rows) > 0; {
			count, args := 1, rows[0]
			if l.store.kind == Postgres && strings.Contains(w.text, "%s") {
				count, args = 1<<(bits.Len(uint(min(len(rows), 256)))-1), nil
				for _, row := range rows[:count] {
					args = append(args, row...)
				}
			}
			key := statementKey{w.text, count}
			if l.statements[key] == nil {
				statement, err := l.store.writer.PrepareContext(ctx, strings.Replace(w.text, "%s", l.store.placeholders(count, len(rows[0])), 1))
				if err != nil {
					return nil, classify(err)
				}
				l.statements[key] = statement
			}
			calls, rows = append(calls, call{l.statements[key], args}), rows[count:]
		}
	}
	return calls, nil
}

func (s *Store) placeholders(rows, columns int) string {
	groups, marks := make([]string, rows), make([]string, columns)
	for row := range groups {
		for column := range marks {
			if marks[column] = "?"; s.kind == Postgres {
				marks[column] = fmt.Sprint("$", row*columns+column+1)
			}
		}
		groups[row] = "(" + strings.Join(marks, ",") + ")"
	}
	return strings.Join(groups, ",")
}
