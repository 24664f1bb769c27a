// Package outlook keeps the forecast of the runs under way and to come, and warns when one passes its deadline. It works
// beside the dispatcher, and only when somebody asks or a command has a deadline. It knows none of the rules of runs.
package outlook

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/calendar"
	"daybreak/server/dispatch"
	"daybreak/server/forecast"
	"daybreak/server/plan"
	"daybreak/server/store"
)

// Config is what the service works with.
type Config struct {
	Store       *store.Store
	Dispatch    *dispatch.Dispatcher
	Definitions func() *batch.Definitions
	Clock       clockwork.Clock
}

// Service makes forecasts.
type Service struct {
	config  Config
	changed chan struct{}

	mu     sync.Mutex
	latest *reading
	usual  map[usualKey]*usual
	since  map[string]time.Time // from when each command's deadlines count
}

// reading is one forecast of everything.
type reading struct {
	night     *forecast.Night
	sketches  []plan.Sketch
	forecasts []types.Forecast
	revision  int64
	defs      *batch.Definitions
	at        time.Time // by the service's clock
	ready     time.Time // by the system's, as is rested
	rested    time.Time // until then it serves even if runs have changed, so that forecasts take a twentieth of a core at most
}

// New makes the service. Deadlines are watched only during Run.
func New(config Config) *Service {
	return &Service{config: config, changed: make(chan struct{}, 1), usual: map[usualKey]*usual{}}
}

// All gives the forecast of every run that is unfinished or expected soon, without critical paths.
func (s *Service) All(ctx context.Context) ([]types.Forecast, error) {
	r, err := s.read(ctx, 0)
	if err != nil {
		return nil, err
	}
	return append([]types.Forecast{}, r.forecasts...), nil
}

// Of gives a run's forecast, and with tasks the predicted times of each.
func (s *Service) Of(ctx context.Context, name string, tasks bool) (types.Forecast, error) {
	id, err := s.config.Dispatch.Resolve(ctx, name)
	if err != nil {
		return types.Forecast{}, err
	}
	run, err := s.config.Store.RunByID(ctx, id)
	if err != nil || run.State == types.RunStateSucceeded {
		return types.Forecast{Run: id, Command: run.Command, DataDate: run.DataDate, FinishAt: run.EndedAt}, err
	}
	r, err := s.read(ctx, id)
	if err != nil {
		return types.Forecast{}, err
	}
	at := r.find(id)
	f := r.forecasts[at]
	f.CriticalPath = r.night.CriticalPath(at)
	if tasks {
		f.Tasks = r.night.Tasks(at)
	}
	return f, nil
}

func (r *reading) find(run int64) int {
	return slices.IndexFunc(r.sketches, func(sketch plan.Sketch) bool { return sketch.ID == run })
}

// read gives a reading that is recent, and has a run in it unless that is 0.
func (s *Service) read(ctx context.Context, run int64) (*reading, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	began, now, revision, defs := time.Now(), s.config.Clock.Now(), s.config.Dispatch.Revision(), s.config.Definitions()
	if r := s.latest; r != nil && r.defs == defs && (run == 0 || r.find(run) >= 0) {
		if age := now.Sub(r.at).Abs(); age < time.Second && r.revision == revision || began.Before(r.rested) && age < time.Minute {
			return r, nil
		}
	}
	sketches, limits, err := s.gather(ctx, defs, now, run)
	if err != nil {
		return nil, err
	}
	usual, err := s.usualTimes(ctx, sketches)
	if err != nil {
		return nil, err
	}
	r := &reading{night: forecast.Predict(now, limits, sketches, usual), sketches: sketches, revision: revision, defs: defs, at: now}
	for i, first := range r.night.FirstSteps() {
		r.forecasts = append(r.forecasts, s.complete(ctx, r, i, first))
	}
	r.ready = time.Now()
	r.rested, s.latest = r.ready.Add(20*r.ready.Sub(began)), r
	time.AfterFunc(max(time.Minute, time.Until(r.rested)), s.forget)
	return r, nil
}

// forget lets go of a reading that nobody has needed for a while, with the graphs that it holds.
func (s *Service) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest != nil && time.Since(s.latest.ready) >= time.Minute {
		s.latest = nil
	}
}

// complete adds a run's deadline, and what now holds it up.
func (s *Service) complete(ctx context.Context, r *reading, i int, first types.ForecastStep) types.Forecast {
	f, sketch := r.night.Run(i), &r.sketches[i]
	if f.Deadline = deadlineOf(sketch, r.defs); !f.Deadline.IsZero() {
		f.Late = r.at.After(f.Deadline) || f.FinishAt.After(f.Deadline)
	}
	why := types.Message{}
	if f.Run == 0 {
		why = awaited(sketch, r.at)
	} else {
		why = s.config.Dispatch.Blocker(ctx, f.Run, first)
	}
	if why.Code != "" {
		f.Blocker = &why
	}
	return f
}

// deadlineOf follows the command as it is now. Backfill has none, nor has a date that a person starts when it is past.
func deadlineOf(sketch *plan.Sketch, defs *batch.Definitions) time.Time {
	command := defs.Commands[sketch.Command]
	if command == nil || command.Deadline == "" || sketch.Cause == types.CauseBackfill {
		return time.Time{}
	}
	date, _ := calendar.Parse(sketch.DataDate) // the plan wrote it
	deadline, err := sketch.Schedule.Instant(date, command.Deadline)
	if err != nil || sketch.StartedBy != "" && sketch.CreatedAt.After(deadline) {
		return time.Time{}
	}
	return deadline
}
