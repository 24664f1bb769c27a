package history

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/runner/daylog"
	"daybreak/server/runner/tasklog"
	"daybreak/server/store"
)

const retainEvery = time.Hour

// Purge deletes the attempts that match a filter, or only their logs or events.
func (s *Service) Purge(ctx context.Context, by batch.Actor, request types.PurgeRequest) (types.Purged, error) {
	if request.AttemptFilter == (types.AttemptFilter{}) {
		return types.Purged{}, batch.Invalid(batch.Say("history.no_filter", "say what to delete with at least one filter, such as the time before which it started"))
	}
	filter, err := s.filter(ctx, request.AttemptFilter)
	if err != nil {
		return types.Purged{}, err
	}
	if !request.DryRun {
		if !s.purging.TryLock() {
			return types.Purged{}, batch.Conflict(batch.Say("history.purging", "another purge is under way; try again when it has finished"))
		}
		defer s.purging.Unlock()
	}
	record := types.AuditRecord{Actor: by.Name, Target: cmp.Or(request.Only, "attempts"), Reason: request.Reason, Details: describe(request.AttemptFilter)}
	return s.audited(ctx, record, request, func(w *sweep, last int64) error {
		filter.Before = min(cmp.Or(filter.Before, math.MaxInt64), last+1)
		return w.run(ctx, filter)
	})
}

func describe(filter types.AttemptFilter) types.Values {
	var given map[string]json.RawMessage
	text, _ := json.Marshal(filter) // the API's types cannot fail
	_ = json.Unmarshal(text, &given)
	details := types.Values{}
	for name, value := range given {
		details[name] = strings.Trim(string(value), `"`)
	}
	return details
}

// audited has work sweep the attempts up to the last so far. The audit trail gets what was asked before anything goes,
// and the counts afterwards, however it ends. A purge that finds nothing leaves no record.
func (s *Service) audited(ctx context.Context, record types.AuditRecord, request types.PurgeRequest, work func(w *sweep, last int64) error) (types.Purged, error) {
	last, err := s.Store.LastAttempt(ctx)
	if err = cmp.Or(err, s.catchUp(ctx)); err != nil {
		return types.Purged{}, err
	}
	w := s.newSweep()
	w.only, w.dryRun = request.Only, request.DryRun
	if request.Archive && !request.DryRun {
		w.archive = &archive{folder: s.archivesFolder(), at: s.Clock.Now()}
	}
	w.before = sync.OnceValue(func() error {
		record.At, record.Action = s.Clock.Now(), "history.purge"
		return s.Store.Audit(ctx, record)
	})
	err = work(w, last)
	path, closeErr := w.archive.close()
	w.done.Archive, err = path, cmp.Or(err, closeErr, w.stuck)
	if record.Action == "" {
		return w.done, err
	}
	record.At, record.Action = s.Clock.Now(), "history.purged"
	record.Details = types.Values{"attempts": fmt.Sprint(w.done.Attempts), "events": fmt.Sprint(w.done.Events), "logs": fmt.Sprint(w.done.Logs)}
	if path != "" {
		record.Details["archive"] = filepath.Base(path)
	}
	if err != nil {
		record.Details["error"] = err.Error()
	}
	s.Daily.Write(types.LogLevelDetail, record.At, record.Actor+" purged "+asJSON(record.Details))
	s.Publish(types.Change{All: true})
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastCall)
	defer cancel()
	return w.done, cmp.Or(err, s.Store.Audit(ctx, record))
}

// limits are the retention settings.
type limits struct {
	attempts, logs, events int // days
	archive                bool
}

func (s *Service) retention() limits {
	set := s.Definitions().Settings.Retention
	return limits{*set.Attempts, *set.Logs, *set.Events, *set.Archive}
}

// retain purges what is past the limits, at once and then every hour.
func (s *Service) retain(ctx context.Context, limits limits) {
	defer s.report("retention", nil, types.Message{})
	for limits.attempts+limits.logs+limits.events > 0 {
		err := cmp.Or(s.expire(ctx, "", limits.attempts, limits.archive),
			s.expire(ctx, onlyLogs, limits.logs, limits.archive), s.expire(ctx, onlyEvents, limits.events, limits.archive))
		if ctx.Err() != nil {
			return
		}
		s.report("retention", err, batch.Say("history.purge_trouble", "old history cannot be purged: {error}", "error", err))
		select {
		case <-s.Clock.After(retainEvery):
		case <-ctx.Done():
			return
		}
	}
}

func (s *Service) expire(ctx context.Context, only string, days int, archive bool) error {
	if days == 0 {
		return nil
	}
	s.purging.Lock()
	defer s.purging.Unlock()
	limit := s.Clock.Now().AddDate(0, 0, -days)
	record := types.AuditRecord{Actor: "retention", Target: cmp.Or(only, "attempts"), Details: describe(types.AttemptFilter{StartedBefore: limit.Truncate(time.Second)})}
	_, err := s.audited(ctx, record, types.PurgeRequest{Only: only, Archive: archive}, func(w *sweep, last int64) error {
		if only == "" {
			return w.run(ctx, store.AttemptFilter{StartedBefore: limit})
		}
		if err := w.runFromMark(ctx, limit, last); err != nil || only != onlyLogs {
			return err
		}
		return w.dailyFiles(limit)
	})
	return err
}

// runFromMark sweeps logs or events. Their attempts stay, so a mark keeps it from going over them every hour.
func (w *sweep) runFromMark(ctx context.Context, limit time.Time, last int64) error {
	swept, err := w.Store.Swept(ctx, w.only)
	if err != nil {
		return err
	}
	older, err := w.Store.OlderThrough(ctx, limit)
	if err != nil {
		return err
	}
	if err := w.run(ctx, store.AttemptFilter{StartedBefore: limit, After: &swept}); err != nil || w.stuck != nil {
		return err
	}
	if through := min(older, last, cmp.Or(w.firstSpared, math.MaxInt64)-1); through > swept {
		return w.Store.SetSwept(ctx, w.only, through)
	}
	return nil
}

// dailyFiles removes the daily files of days that ended before a time.
func (w *sweep) dailyFiles(limit time.Time) error {
	files, err := daylog.List(w.Dir)
	for i := 0; i < len(files) && err == nil; i++ {
		if files[i].Date >= limit.Local().Format(time.DateOnly) {
			continue
		}
		path := filepath.Join(daylog.Folder(w.Dir), files[i].Name)
		if w.archive != nil {
			err = cmp.Or(w.archive.addLog("daily/"+files[i].Name, tasklog.NewFileReader(path)), w.archive.sync())
		}
		if err == nil {
			err = w.file(path)
		}
	}
	return err
}
