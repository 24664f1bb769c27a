// Package all is the table of task types, and the checks that hold for every one. It is the only package that
// names them all, and it knows nothing of how any of them works.
package all

import (
	"daybreak/api/types"
	"daybreak/server/tasktype"
	"daybreak/server/tasktype/condition"
	"daybreak/server/tasktype/shell"
)

// Table holds one of each type, with whatever they keep between executions.
type Table struct {
	types map[types.TaskType]tasktype.Type
}

// New makes the table. It opens nothing.
func New() *Table {
	return &Table{types: map[types.TaskType]tasktype.Type{
		types.TaskTypeShell:     shell.Type{},
		types.TaskTypeCondition: condition.Type{},
	}}
}

// Close releases what the types keep.
func (t *Table) Close() {}
