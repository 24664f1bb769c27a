// Package sql is the type of task that runs a query or a script on a database. It decides what is committed and
// when; how each database is spoken to is package database's business.
package sql

import (
	"context"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/expr"
	"daybreak/server/tasktype"
	"daybreak/server/tasktype/database"
	"daybreak/server/tasktype/sqltext"
)

const maxScript = 64 << 20

// Type runs queries and scripts.
type Type struct {
	Pool *database.Pool
}

// Keys lists the keys of an sql task.
func (Type) Keys() []string {
	return []string{"connection", "query", "script", "transaction", "parameters", "success", "encoding"}
}

// Check finds the faults of an sql task, and of its statements unless they are in a file.
func (Type) Check(action *types.Action, defs *batch.Definitions) []types.Fault {
	list := tasktype.Checklist{Action: action}
	list.Require("connection", action.Connection)
	list.InOnly()
	database.CheckParameters(&list)
	connection := list.Connection(defs, database.Types()...)
	key := "query"
	if action.Script != "" {
		key = "script"
	}
	switch {
	case action.Query != "" && action.Script != "":
		list.Add(key, batch.Say("sql.both", "give query or script, not both"))
	case strings.TrimSpace(action.Query+action.Script) == "":
		list.Add(key, batch.Say("sql.neither", "an sql task needs a query or a script"))
	case connection != nil && !batch.IsScriptFile(action.Script):
		if _, err := sqltext.Split(connection.Type, action.Query+action.Script); err != nil {
			list.Add(key, batch.MessageOf(err))
		}
	}
	return list.Faults
}

// Run judges success before it commits, so that a task that fails by its own rule leaves nothing behind.
func (t Type) Run(ctx context.Context, x *tasktype.Execution) batch.Result {
	return t.run(ctx, x, func(s *script) batch.Result { return x.Judge(s.seen()) })
}

// FirstValue runs a function variable's query.
func (t Type) FirstValue(ctx context.Context, x *tasktype.Execution) (value string, result batch.Result) {
	result = t.run(ctx, x, func(s *script) batch.Result {
		if len(s.last.Row) == 0 || s.last.Row[0].Value == nil {
			return tasktype.Fail(batch.Say("sql.no_value", "the query gave no row, or NULL; use COALESCE if it has a default"))
		}
		value = s.last.Row[0].Text
		return batch.Result{Outcome: batch.Succeeded}
	})
	return value, result
}

func (t Type) run(ctx context.Context, x *tasktype.Execution, judge func(*script) batch.Result) batch.Result {
	connection, err := x.ConnectionOf(database.Types()...)
	if err != nil {
		return database.Failed(err, 0)
	}
	statements, err := prepare(x, connection.Type)
	if err != nil {
		return database.Failed(err, 0)
	}
	session, err := t.Pool.OpenFor(ctx, x, connection)
	if err != nil {
		return database.Failed(err, 0)
	}
	defer session.Close()
	s := &script{x: x, session: session, dialect: connection.Type, statements: statements}
	return s.run(ctx, judge)
}

func prepare(x *tasktype.Execution, dialect types.ConnectionType) ([]database.Statement, error) {
	text := x.Action.Query + x.Action.Script
	if batch.IsScriptFile(x.Job.Action.Script) {
		var err error
		if text, err = readScript(x, x.Path(x.Action.Script)); err != nil {
			return nil, err
		}
	}
	return database.PrepareFor(x, dialect, text)
}

// readScript refuses bytes that are not of the action's character set: they would reach the tables as other text.
func readScript(x *tasktype.Execution, path string) (string, error) {
	charset, err := tasktype.Charset(x.Action.Encoding)
	if err != nil {
		return "", err
	}
	var content []byte
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(charset.NewDecoder())), maxScript+1))
	}
	text := string(content)
	switch bad := strings.IndexAny(text, "\ufffd\x00"); {
	case err != nil:
		return "", batch.Invalid(batch.Say("sql.unreadable", "the script cannot be read: {reason}", "reason", err))
	case len(text) > maxScript:
		return "", batch.Invalid(batch.Say("sql.too_large", "{file} is larger than 64 MiB; load data with the database's own loader", "file", path))
	case bad >= 0:
		return "", batch.Invalid(batch.Say("sql.encoding",
			"{file}, line {line}: the text is in another character set; save it as UTF-8 or set encoding, for example to gb18030",
			"file", path, "line", 1+strings.Count(text[:bad], "\n")))
	}
	return x.Expand(strings.ReplaceAll(strings.TrimSuffix(text, "\x1a"), "\r\n", "\n"), batch.AsIdentifier)
}

var plainName = regexp.MustCompile(`^[\pL\pN_]+$`)

// seen makes outputs of the first row of the last statement that gave a result.
func (s *script) seen() tasktype.Seen {
	seen := tasktype.Seen{Outputs: map[string]string{}, Out: map[string]any{}, RCD: "None"}
	if s.changes {
		seen.Outputs["rows_affected"], seen.Out["rows_affected"] = strconv.FormatInt(s.affected, 10), s.affected
	}
	if s.last.Row == nil {
		s.x.KeepRCD(seen, "None")
		return seen
	}
	row := expr.Row{Columns: s.last.Columns}
	named := map[string]bool{}
	for i, cell := range s.last.Row {
		name := s.last.Columns[i]
		if s.dialect == types.ConnectionTypeOracle && name == strings.ToUpper(name) { // as the query most likely spelt it
			name = strings.ToLower(name)
		}
		if !plainName.MatchString(name) || named[name] {
			name = "column" + strconv.Itoa(i+1)
		}
		named[name], seen.Outputs[name], seen.Out[name] = true, cell.Text, cell.Value
		row.Values = append(row.Values, cell.Value)
	}
	seen.Row, seen.RCD = row, row
	s.x.KeepRCD(seen, database.Texts(s.last.Row)...)
	return seen
}
