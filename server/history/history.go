// Package history answers questions about what has run, and keeps track of who has seen each failure.
// It only reads what the dispatcher recorded, and knows nothing of live runs.
package history

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jonboulle/clockwork"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/calendar"
	"daybreak/server/store"
)

const (
	longestGrid = 92 // days
	mostIDs     = 10000
)

// Service reads the history.
type Service struct {
	Store       *store.Store
	Clock       clockwork.Clock
	Definitions func() *batch.Definitions
	Publish     func(types.Change)
}

// Attempt reads one attempt.
func (s *Service) Attempt(ctx context.Context, id int64) (types.Attempt, error) {
	attempt, err := s.Store.AttemptByID(ctx, id)
	if err != nil {
		return types.Attempt{}, err
	}
	if attempt == nil {
		return types.Attempt{}, batch.NotFound(batch.Say("history.no_attempt", "there is no attempt {id}", "id", id))
	}
	return *attempt, nil
}

// Attempts lists attempts, newest first.
func (s *Service) Attempts(ctx context.Context, filter store.AttemptFilter) ([]types.Attempt, error) {
	if err := normalizeDate(&filter.Date); err != nil {
		return nil, err
	}
	return s.Store.Attempts(ctx, filter)
}

// TaskEvents lists what tasks reported while they ran, newest first.
func (s *Service) TaskEvents(ctx context.Context, filter store.TaskEventFilter) ([]store.TaskEvent, error) {
	if err := normalizeDate(&filter.Date); err != nil {
		return nil, err
	}
	return s.Store.TaskEvents(ctx, filter)
}

// Grid selects a range of data dates, and a page of the commands whose id or name holds a text.
type Grid struct {
	From, To string
	Text     string
	After    string // a command's id
	Limit    int
}

// Outcomes gives, for each command, the newest run of each date.
func (s *Service) Outcomes(ctx context.Context, grid Grid) ([]types.CommandOutcomes, error) {
	from, err := parseDate("from", grid.From)
	if err != nil {
		return nil, err
	}
	to, err := parseDate("to", grid.To)
	if err != nil {
		return nil, err
	}
	if to < from || to-from > longestGrid {
		return nil, batch.Faulty(batch.FaultAt("to", batch.Say("history.range",
			"the range must end on {from} or up to {days} days later", "from", from, "days", longestGrid)))
	}

	commands, text := s.Definitions().Commands, strings.ToLower(grid.Text)
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(commands)), func(id string) bool {
		return id <= grid.After || !strings.Contains(strings.ToLower(id+"\n"+commands[id].Name), text)
	})
	ids = ids[:min(len(ids), grid.Limit)]
	outcomes, err := s.Store.Outcomes(ctx, ids, from.String(), to.String())
	rows := make([]types.CommandOutcomes, len(ids))
	for i, id := range ids {
		rows[i] = types.CommandOutcomes{Command: id, Name: commands[id].Name, Dates: append([]types.Outcome{}, outcomes[id]...)}
	}
	return rows, err
}

// Alarms lists the failures that nobody has acknowledged, or all, and counts the former.
func (s *Service) Alarms(ctx context.Context, all bool, page store.Page) (alarms []types.Alarm, open int, err error) {
	if alarms, err = s.Store.Alarms(ctx, all, page); err != nil {
		return nil, 0, err
	}
	count, err := s.Store.OpenAlarms(ctx)
	return alarms, int(count), err
}

// Acknowledge records that someone has seen failures, and takes them off every screen.
func (s *Service) Acknowledge(ctx context.Context, by batch.Actor, request types.AcknowledgeRequest) error {
	if len(request.Ids) > mostIDs || len(request.Ids) == 0 && request.Through <= 0 {
		return batch.Faulty(batch.FaultAt("ids", batch.Say("history.which_alarms",
			"name 1 to {most} alarms in ids, or the last one to acknowledge in through", "most", mostIDs)))
	}
	if err := s.Store.Acknowledge(ctx, request.Ids, request.Through, by.Name, s.Clock.Now()); err != nil {
		return err
	}
	s.Publish(types.Change{Alarms: true})
	return nil
}

// normalizeDate writes a filter's date, if it has one, as the store does.
func normalizeDate(text *string) error {
	if *text == "" {
		return nil
	}
	date, err := parseDate("date", *text)
	*text = date.String()
	return err
}

func parseDate(field, text string) (calendar.Date, error) {
	date, err := calendar.Parse(text)
	if err != nil {
		return date, batch.Faulty(batch.FaultAt(field, batch.MessageOf(err)))
	}
	return date, nil
}
