package runner

import (
	"slices"
	"time"

	"daybreak/server/batch"
)

// A commit costs the server far more than each result in it. So while short tasks end in quick succession, their results
// go together. A task that has no other young ones beside it, as in a chain, is reported at once.
const (
	youth     = 20 * time.Millisecond
	gathering = 5 * time.Millisecond
	// Results go when they are this many times the young tasks still running, which keep the processors busy meanwhile.
	gatherRatio = 3
)

// gather reports a journalled result. It is called with the runner's lock held.
func (r *runner) gather(result *batch.Result) {
	now := time.Now()
	r.young = slices.DeleteFunc(r.young, func(e *execution) bool { return r.live[e.Seq] != e || now.Sub(e.startedAt) > youth })
	s := r.session
	if s == nil {
		return
	}
	s.gathered = append(s.gathered, reply{Result: result})
	if len(s.gathered) >= gatherRatio*len(r.young) {
		s.release()
	} else if s.overdue == nil {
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
	s.gathered, s.overdue = s.gathered[:0], nil
}
