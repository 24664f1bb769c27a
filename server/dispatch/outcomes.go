package dispatch

import (
	"context"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/calendar"
	"daybreak/server/plan"
	"daybreak/server/store"
)

// outcomes answers gates on other runs, from what is committed.
type outcomes struct {
	d         *Dispatcher
	frontiers map[string]frontier
}

// frontier is a command's earliest date that holds later ones back, if there is one.
type frontier struct {
	date string
	why  types.Message
}

func unmet(why types.Message) (plan.Answer, error) { return plan.Answer{Why: why}, nil }

func (o outcomes) dueDates(command, from, to string) ([]calendar.Date, error) {
	definition, err := o.d.command(command)
	if err != nil {
		return nil, err
	}
	schedule, err := o.d.sources.schedule(definition, o.d.defs)
	if err != nil {
		return nil, err
	}
	first, _ := calendar.Parse(from) // the plan wrote both
	last, _ := calendar.Parse(to)
	return schedule.DueDates(first, last)
}

// order tells whether every date before a run's, since the command's first, has succeeded.
func (o outcomes) order(ctx context.Context, gate plan.Gate) (plan.Answer, error) {
	known, read := o.frontiers[gate.Command]
	if !read {
		runs, err := o.d.config.Store.DateOutcomes(ctx, gate.Command, "", "9999")
		if err != nil {
			return plan.Answer{}, err
		}
		known = o.frontier(gate.Command, runs)
		o.frontiers[gate.Command] = known
	}
	if known.date != "" && known.date < gate.To {
		return unmet(known.why)
	}
	return plan.Answer{Met: true}, nil
}

func (o outcomes) frontier(command string, runs []store.DateOutcome) frontier {
	for i, run := range runs {
		if i > 0 {
			if gap := o.gap(command, runs[i-1].DataDate, run.DataDate); gap.date != "" {
				return gap
			}
		}
		if run.State != types.RunStateSucceeded {
			return frontier{run.DataDate, batch.Say("wait.order", "dates run in order, and {date} has not succeeded (run {run}: {state})",
				"date", run.DataDate, "run", run.ID, "state", run.State)}
		}
	}
	return frontier{}
}

// gap finds a due date between two dates that have runs.
func (o outcomes) gap(command, before, after string) frontier {
	first, _ := calendar.Parse(before)
	last, _ := calendar.Parse(after)
	if first+1 == last || o.d.defs.Commands[command] == nil {
		return frontier{}
	}
	due, err := o.dueDates(command, (first + 1).String(), (last - 1).String())
	if err != nil {
		return frontier{(first + 1).String(), batch.MessageOf(err)}
	} else if len(due) == 0 {
		return frontier{}
	}
	return frontier{due[0].String(), batch.Say("wait.order_absent",
		"dates run in order, and {date} has no run; start or skip that date", "date", due[0])}
}

// need tells whether another command's run, or a task of it, is met on a date or on every due date of a range.
func (o outcomes) need(ctx context.Context, gate plan.Gate) (plan.Answer, error) {
	dates := []string{gate.From}
	if gate.Range {
		due, err := o.dueDates(gate.Command, gate.From, gate.To)
		if err != nil {
			return unmet(batch.MessageOf(err))
		}
		dates = dates[:0]
		for _, date := range due {
			dates = append(dates, date.String())
		}
	}
	runs, err := o.d.config.Store.DateOutcomes(ctx, gate.Command, gate.From, gate.To)
	if err != nil {
		return plan.Answer{}, err
	}
	byDate := make(map[string]store.DateOutcome, len(runs))
	for _, run := range runs {
		byDate[run.DataDate] = run
	}
	for _, date := range dates {
		switch run, exists := byDate[date]; {
		case !exists:
			return unmet(batch.Say("wait.need_absent", "waits for {command} for {date}, which has no run yet", "command", gate.Command, "date", date))
		case run.State == types.RunStateSucceeded && run.Stale == 0 && gate.Task == "":
		case gate.Task != "":
			if answer, err := o.task(ctx, gate, run); err != nil || !answer.Met {
				return answer, err
			}
		case run.State == types.RunStateSucceeded:
			return unmet(batch.Say("wait.need_stale", "waits for {command} for {date}, whose result is stale (run {run})",
				"command", gate.Command, "date", date, "run", run.ID))
		default:
			return unmet(batch.Say("wait.need", "waits for {command} for {date} (run {run}: {state})",
				"command", gate.Command, "date", date, "run", run.ID, "state", run.State))
		}
	}
	return plan.Answer{Met: true}, nil
}

func (o outcomes) task(ctx context.Context, gate plan.Gate, outcome store.DateOutcome) (plan.Answer, error) {
	r := o.d.plan.Run(outcome.ID)
	if r == nil {
		// Most needs name one task of a run that has ended, and take no more than its row.
		met, err := o.d.config.Store.TaskMet(ctx, outcome.ID, gate.Task)
		if err != nil || met {
			return plan.Answer{Met: met}, err
		}
		if r, err = o.d.sources.read(ctx, outcome.ID, true); err != nil {
			return plan.Answer{}, err
		}
	}
	return r.Meets(gate.Task), nil
}
