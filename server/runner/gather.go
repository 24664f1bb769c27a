package runner

import (
	"slices"
	"time"
)

// A commit costs the server far more than each result in it. So while short tasks end in quick succession, their results
// go together: half of them at a time, so that the other half keeps the processors busy during the commit. A task that
// has no young ones beside it, as in a chain, is reported at once.
const (
	youth     = 20 * time.Millisecond
	gathering = 5 * time.Millisecond
)

// gather reports the results that have waited enough. It is called with the runner's lock held.
func (r *runner) gather() {
	now, s := time.Now(), r.session
	r.young = slices.DeleteFunc(r.young, func(e *execution) bool { return r.live[e.Seq] != e || now.Sub(e.startedAt) > youth })
	switch {
	case s == nil || len(s.gathered) == 0:
	case len(r.young) == 0 || !s.committing && len(s.gathered) >= len(r.young):
		s.release()
	case s.overdue == nil:
		s.overdue = time.AfterFunc(gathering, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			s.release()
		})
	}
}

func (s *session) release() {
	if s.overdue != nil {
		s.overdue.Stop()
	}
	s.send(s.gathered...)
	s.gathered, s.overdue, s.committing = s.gathered[:0], nil, s.committing || len(s.gathered) > 0
}
