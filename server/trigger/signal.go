package trigger

import (
	"context"
	"maps"
	"slices"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/dispatch"
)

// Signal starts the enabled commands that listen for a name, each with the params that it declares. It gives their
// runs; for a date that has one already, that run.
func (s *Service) Signal(ctx context.Context, actor, name string, request types.SignalRequest) ([]types.Run, error) {
	starts, err := signalStarts(s.config.Catalog.Snapshot(), actor, name, request)
	if err != nil {
		return nil, err
	}
	runs := make([]types.Run, len(starts))
	for i, started := range s.config.Dispatch.StartAll(ctx, starts) {
		runs[i], err = started.Run, started.Err
		if id, taken := runInTheWay(err); taken {
			runs[i], err = s.config.Store.RunByID(ctx, id)
		}
		if err != nil {
			return nil, err
		}
	}
	return runs, nil
}

func signalStarts(defs *batch.Definitions, actor, name string, request types.SignalRequest) ([]dispatch.Start, error) {
	listens := func(trigger types.Trigger) bool {
		return trigger.Type == types.TriggerTypeSignal && trigger.Name == name
	}
	var starts []dispatch.Start
	unused := maps.Clone(request.Params)
	for _, id := range slices.Sorted(maps.Keys(defs.Commands)) {
		command := defs.Commands[id]
		if !hasTriggers(command) || !slices.ContainsFunc(command.Triggers, listens) {
			continue
		}
		params := types.Values{}
		for param := range command.Params {
			if value, given := request.Params[param]; given {
				params[param] = value
				delete(unused, param)
			}
		}
		starts = append(starts, dispatch.Start{
			Command: id, Cause: types.CauseSignal, Actor: actor, StartRequest: types.StartRequest{DataDate: request.DataDate, Params: params},
		})
	}
	if len(starts) == 0 {
		return nil, batch.NotFound(batch.Say("signal.unheard", "no enabled command listens for the signal {name}", "name", name))
	}
	if len(unused) > 0 {
		return nil, batch.Faulty(batch.FaultAt("params", batch.Say("signal.param", "no command that listens for {name} has the param {params}",
			"name", name, "params", batch.Some(slices.Sorted(maps.Keys(unused))))))
	}
	return starts, nil
}
