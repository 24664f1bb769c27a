package files

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"
)

// watchesOf lists the watches that a name matches.
func (f *folder) watchesOf(name string) []*watch {
	found := slices.Clip(f.byName[fold(name)])
	for _, w := range f.globs {
		if matches(w.pattern, name) {
			found = append(found, w)
		}
	}
	return found
}

// greet has new watches told of the files that settled before them.
func (f *folder) greet(added []*watch) {
	if len(added) == 0 {
		return
	}
	isNew := map[*watch]bool{}
	for _, w := range added {
		isNew[w] = true
	}
	for _, w := range added {
		name, single := literal(w.pattern)
		names := []string{name}
		if !single {
			names = slices.Collect(maps.Keys(f.seen))
		}
		for _, name := range names {
			if s := f.seen[name]; s != nil && f.pending[name] == nil && (single || matches(w.pattern, name)) {
				s.told, f.pending[name] = map[*watch]bool{}, s
				for _, other := range f.watchesOf(name) {
					s.told[other] = !isNew[other]
				}
			}
		}
	}
}

// settle reports the files that have been quiet for long enough, oldest first, and sets the timer for the next.
func (f *folder) settle() {
	if len(f.pending) == 0 {
		return
	}
	type report struct {
		File
		to *watch
	}
	var reports []report
	wait := time.Duration(math.MaxInt64)
	for _, name := range slices.Collect(maps.Keys(f.pending)) {
		if ripe, _ := f.ripe(name); len(ripe) > 0 {
			f.look(name)
		}
		s := f.pending[name]
		if s == nil {
			continue
		}
		ripe, next := f.ripe(name)
		for _, w := range ripe {
			reports = append(reports, report{s.file, w})
			s.told[w] = true
		}
		if next == 0 {
			delete(f.pending, name)
			s.told = nil
		} else {
			wait = min(wait, next)
		}
	}
	slices.SortStableFunc(reports, func(a, b report) int { return cmp.Or(a.Arrived.Compare(b.Arrived), cmp.Compare(a.Name, b.Name)) })
	for _, r := range reports {
		r.to.found(r.File)
	}
	if f.timer != nil {
		f.timer.Stop()
	}
	if len(f.pending) > 0 {
		f.timer = time.AfterFunc(max(wait, gather), func() { f.tell(func(*inbox) {}) })
	}
}

// ripe gives the watches that are now to be told of a pending file, and how long until the next one is, or 0 for none.
func (f *folder) ripe(name string) (watches []*watch, next time.Duration) {
	s := f.pending[name]
	for _, w := range f.watchesOf(name) {
		left := *cmp.Or(w.settle, &f.watcher.timing.Load().Settle) - time.Since(s.quietSince)
		switch {
		case s.told[w]:
		case left <= 0:
			watches = append(watches, w)
		case next == 0 || left < next:
			next = left
		}
	}
	return watches, next
}
