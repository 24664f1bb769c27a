package all

import (
	"context"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/tasktype"
)

// TestConnection logs on with x.Connection() and gives nil if that worked.
func (t *Table) TestConnection(_ context.Context, x *tasktype.Execution) *types.Failure {
	return &types.Failure{Message: unknownType(batch.TypeOf(x.Action))}
}

// Query gives the first value of an sql action's first row.
func (t *Table) Query(_ context.Context, x *tasktype.Execution) (string, *types.Failure) {
	return "", &types.Failure{Message: unknownType(batch.TypeOf(x.Action))}
}
