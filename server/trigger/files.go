package trigger

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
	"daybreak/server/calendar"
	"daybreak/server/dispatch"
	"daybreak/server/runner"
)

// stampName is the entry among a trigger's known files that says for which save and place they were listed.
const stampName = ""

// recall loads the files that the trigger knows. When it is new, was disabled meanwhile or has come to look elsewhere,
// they are instead those that lay there before, except a flag for the current data date.
func (w *watcher) recall(ctx context.Context, place *lookout, watches []runner.Watch, current calendar.Date) (err error) {
	if w.known == nil {
		known, err := w.config.Store.TriggerFiles(ctx, w.command, w.key)
		if err != nil {
			return err
		}
		w.known = known
	}
	everywhere, err := place.Watch(current, true)
	saved := place.since.UTC().Format(time.RFC3339Nano) + " "
	stamp := saved + place.agent + ":" + everywhere.Folder + "/" + everywhere.Pattern
	if err != nil || w.known[stampName] == stamp {
		return err
	}
	cutoff := place.since
	if strings.HasPrefix(w.known[stampName], saved) { // a variable or param has moved the path
		cutoff = *w.savedAt.Load()
	}
	old := map[string]string{stampName: stamp}
	for _, watch := range watches {
		files, err := w.config.Hosts.For(place.agent).List(ctx, watch)
		if err != nil {
			return err
		}
		for _, file := range files {
			if file.Arrived.Before(cutoff) && !isCurrentFlag(place, sighting{file, watch}, cutoff, current) {
				old[digest(file.Path)] = file.Identity
			}
		}
	}
	if err := w.config.Store.RememberTriggerFiles(ctx, w.command, w.key, old, true); err != nil {
		return err
	}
	w.known = old
	return nil
}

// isCurrentFlag tells whether a file is a flag for a data date that has been the current one since a moment.
func isCurrentFlag(place *lookout, file sighting, since time.Time, current calendar.Date) bool {
	if place.trigger.Type != types.TriggerTypeFlag {
		return false
	}
	date, fits := place.dateOf(file.watch, file.Name, current)
	if fits && date == 0 {
		date, _ = place.Schedule.DataDate(file.ModTime)
	}
	first, _ := place.Schedule.DataDate(since)
	return min(cmp.Or(first, current), current) <= date && date <= current
}

// consume starts a run for each file that is new, oldest first, and then remembers or removes the file. It gives back
// the files that are to be tried again.
func (w *watcher) consume(ctx context.Context, place *lookout, found []sighting, current calendar.Date) (left []sighting, failure error) {
	type arrival struct {
		sighting
		start dispatch.Start
	}
	var arrivals []arrival
	for _, file := range found {
		if w.known[digest(file.Path)] == file.Identity {
			continue
		}
		if start, fits := w.startFor(place, file, current); fits {
			arrivals = append(arrivals, arrival{file, start})
		}
	}
	if len(arrivals) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int {
		return cmp.Or(cmp.Compare(a.start.DataDate, b.start.DataDate), a.Arrived.Compare(b.Arrived), cmp.Compare(a.Name, b.Name))
	})
	starts := make([]dispatch.Start, len(arrivals))
	for i, file := range arrivals {
		starts[i] = file.start
	}
	consumed := map[string]string{}
	for i, started := range w.config.Dispatch.StartAll(ctx, starts) {
		file, err := arrivals[i].sighting, started.Err
		if _, taken := runInTheWay(err); taken {
			err = nil
		}
		if err == nil && place.trigger.Type == types.TriggerTypeFlagLoop {
			err = w.config.Hosts.For(place.agent).Remove(ctx, file.watch.Dir, file.Path, file.Identity)
		} else if err == nil {
			consumed[digest(file.Path)] = file.Identity
		}
		if err != nil {
			left, failure = append(left, file), err
		}
	}
	if len(consumed) > 0 {
		if err := w.config.Store.RememberTriggerFiles(ctx, w.command, w.key, consumed, false); err != nil {
			return found, err
		}
		maps.Copy(w.known, consumed)
	}
	return left, failure
}

func (w *watcher) startFor(place *lookout, file sighting, current calendar.Date) (dispatch.Start, bool) {
	date, fits := place.dateOf(file.watch, file.Name, current)
	if date == 0 {
		// A file that has waited for the server, or for the store, belongs to the day on which it came.
		if date, _ = place.Schedule.DataDate(later(place.since, file.Arrived)); date == 0 || date > current {
			date = current
		}
	}
	start := dispatch.Start{Command: w.command, Cause: types.Cause(place.trigger.Type), StartRequest: types.StartRequest{DataDate: date.String()}}
	if place.trigger.Type != types.TriggerTypeFlag {
		start.Slot = strings.ToValidUTF8(file.Name, "?") + "@" + digest(file.Path+"\x00"+file.Identity)
	}
	if place.trigger.Type == types.TriggerTypeDirectory {
		start.Params = types.Values{batch.TriggerFile: file.Path}
	}
	return start, fits
}

// runInTheWay gives the run that a refused start names: the one that has its slot.
func runInTheWay(err error) (int64, bool) {
	if refusal, ok := errors.AsType[*batch.Error](err); ok && refusal.Kind == batch.KindConflict {
		return refusal.Run, refusal.Run != 0
	}
	return 0, false
}
