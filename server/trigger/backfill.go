package trigger

import (
	"context"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/calendar"
	"daybreak/server/dispatch"
)

// maxBackfill is the most due dates in one request: ten years of days, which a slip in the year soon passes.
const maxBackfill = 3660

// Backfill starts a command's due dates in a range, leaving out those that have a run which is not missed.
func (s *Service) Backfill(ctx context.Context, actor, id string, request types.BackfillRequest) (types.Backfill, error) {
	dates, err := s.planBackfill(ctx, id, request)
	if err != nil || request.DryRun {
		return types.Backfill{Dates: dates}, err
	}
	var starts []dispatch.Start
	var wanted []*types.BackfillDate
	for i, date := range dates {
		if date.Action == types.BackfillActionStart {
			wanted = append(wanted, &dates[i])
			starts = append(starts, dispatch.Start{
				Command: id, Cause: types.CauseBackfill, Actor: actor, StartRequest: types.StartRequest{DataDate: date.DataDate, Params: request.Params},
			})
		}
	}
	for i, started := range s.config.Dispatch.StartAll(ctx, starts) {
		wanted[i].Run = started.Run.ID
		if run, taken := runInTheWay(started.Err); taken {
			wanted[i].Action, wanted[i].Run = types.BackfillActionExists, run
		} else if started.Err != nil {
			return types.Backfill{}, started.Err
		}
	}
	return types.Backfill{Dates: dates}, nil
}

func (s *Service) planBackfill(ctx context.Context, id string, request types.BackfillRequest) ([]types.BackfillDate, error) {
	defs := s.config.Catalog.Snapshot()
	command, err := commandIn(defs, id)
	if err != nil {
		return nil, err
	}
	schedule, err := calendar.For(command, defs, s.config.Zone)
	if err != nil {
		return nil, err
	}
	from, to, err := backfillRange(request)
	if err != nil {
		return nil, err
	}
	due, err := schedule.DueDates(from, to)
	if err != nil {
		return nil, err
	}
	if len(due) > maxBackfill {
		return nil, batch.Invalid(batch.Say("backfill.long", "the range has {count} due dates; a backfill takes at most {limit}", "count", len(due), "limit", maxBackfill))
	}
	runs, err := s.config.Store.Newest(ctx, id, from.String(), to.String())
	if err != nil {
		return nil, err
	}
	dates := make([]types.BackfillDate, len(due))
	for i, date := range due {
		run := runs[date.String()]
		dates[i] = types.BackfillDate{DataDate: date.String(), Action: backfillAction(&run), Run: run.ID}
	}
	return dates, nil
}

func backfillRange(request types.BackfillRequest) (from, to calendar.Date, err error) {
	if from, err = dispatch.DateAt("from", request.From); err != nil {
		return 0, 0, err
	}
	if to, err = dispatch.DateAt("to", request.To); err == nil && to < from {
		err = batch.Faulty(batch.FaultAt("to", batch.Say("backfill.backwards", "the last date, {to}, is before the first, {from}", "from", from, "to", to)))
	}
	return from, to, err
}

func backfillAction(newest *types.Run) types.BackfillAction {
	switch {
	case newest.ID == 0 || newest.State == types.RunStateMissed:
		return types.BackfillActionStart
	case newest.State == types.RunStateSucceeded && newest.Stale == 0:
		return types.BackfillActionDone
	}
	return types.BackfillActionExists
}

func commandIn(defs *batch.Definitions, id string) (*types.Command, error) {
	if command := defs.Commands[id]; command != nil {
		return command, nil
	}
	return nil, batch.NotFound(batch.Say("command.unknown", "there is no command {command}", "command", id))
}
