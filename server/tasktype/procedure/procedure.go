// Package procedure is the type of task that calls a stored procedure. How each database is spoken to is package
// database's business.
package procedure

import (
	"context"
	"regexp"
	"slices"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/tasktype"
	"daybreak/server/tasktype/database"
)

// Type calls procedures.
type Type struct {
	Pool *database.Pool
}

func databases() []types.ConnectionType {
	return slices.DeleteFunc(database.Types(), func(kind types.ConnectionType) bool { return kind == types.ConnectionTypeSqlite })
}

// Keys lists the keys of a procedure task.
func (Type) Keys() []string { return []string{"connection", "procedure", "parameters", "success"} }

const namePart = `(([\pL\pN_$#]|\$\{[^{}]+\})+|"[^"]+"|\[[^\]]+\]|` + "`[^`]+`)"

var qualifiedName = regexp.MustCompile(`^` + namePart + `(\.{1,2}` + namePart + `)*(@[\w.$#]+)?$`)

// Check finds the faults of a procedure task.
func (Type) Check(action *types.Action, defs *batch.Definitions) []types.Fault {
	list := tasktype.Checklist{Action: action}
	list.Require("connection", action.Connection)
	list.Connection(defs, databases()...)
	database.CheckParameters(&list)
	if list.Require("procedure", action.Procedure) && !qualifiedName.MatchString(action.Procedure) {
		list.Add("procedure", batch.Say("procedure.name",
			"procedure takes a name alone, such as etl.post_cards; give its arguments as parameters"))
	}
	return list.Faults
}

// Run calls the procedure outside any transaction: what it does is committed when it returns, whatever success says.
func (t Type) Run(ctx context.Context, x *tasktype.Execution) batch.Result {
	arguments, cells, err := t.call(ctx, x)
	if err != nil {
		return database.Failed(err, 0)
	}
	seen := tasktype.Seen{Outputs: map[string]string{}, Out: map[string]any{}}
	all := make([]any, len(cells))
	for i, cell := range cells {
		if all[i] = cell.Value; arguments[i].Returns() {
			seen.Outputs[arguments[i].Name], seen.Out[arguments[i].Name] = cell.Text, cell.Value
		}
	}
	seen.RCD = all
	x.KeepRCD(seen, database.Texts(cells)...)
	return x.Judge(seen)
}

func (t Type) call(ctx context.Context, x *tasktype.Execution) ([]database.Argument, []database.Cell, error) {
	connection, err := x.ConnectionOf(databases()...)
	if err != nil {
		return nil, nil, err
	}
	arguments := make([]database.Argument, len(x.Action.Parameters))
	for i, parameter := range x.Action.Parameters {
		if arguments[i], err = database.ArgumentOf(parameter); err != nil {
			return nil, nil, err
		}
	}
	session, err := t.Pool.OpenFor(ctx, x, connection)
	if err != nil {
		return nil, nil, err
	}
	defer session.Close()
	cells, err := session.Call(ctx, x.Action.Procedure, arguments)
	return arguments, cells, err
}
