package calendar

import (
	"time"

	"daybreak/api/types"
	"daybreak/server/batch"
)

// FireFor gives the first fire of the command's timers after a moment that has a data date, if there is one soon.
func (s *Schedule) FireFor(date Date, after time.Time) (time.Time, bool) {
	if begin := s.Midnight(s.dayBefore(date)).Add(-time.Second); begin.After(after) {
		after = begin
	}
	fires, _ := s.Fires(after, 1) // a calendar that has run out gives none
	if len(fires) == 0 || fires[0].Date != date {
		return time.Time{}, false
	}
	return fires[0].At, true
}

// MonthEnd tells whether a date is its month's last day or last workday.
func (s *Schedule) MonthEnd(date Date) bool {
	lastDay, _ := s.Due(&types.Due{Cycle: types.CycleMonth, Day: []string{"99"}}, date)
	lastWorkday, _ := s.Due(&types.Due{Cycle: types.CycleWorkday, Day: []string{"-1"}}, date)
	return lastDay || lastWorkday && s.ownCalendar
}

// checkDeadline tries a deadline against the first fires that the calendar knows of.
func (s *Schedule) checkDeadline(deadline string, defs *batch.Definitions, calendar string) error {
	if _, _, err := parseMoment(deadline); err != nil {
		return err
	}
	from := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	if known := defs.Calendars[calendar]; known != nil {
		first, _ := Parse(known.From)
		from = s.Midnight(first + 14)
	}
	fires, _ := s.Fires(from, 40)
	var date Date
	for _, fire := range fires {
		if fire.Date == date { // only a date's first fire has to be in time
			continue
		}
		date = fire.Date
		if at, err := s.Instant(date, deadline); err == nil && !at.After(fire.At) {
			const layout = "2006-01-02 15:04"
			return batch.Invalid(batch.Say("deadline.early",
				"the deadline falls before the trigger: the date {date} would start at {start} and be due at {deadline}; it counts from the data date, as in +1d 06:00",
				"date", date, "start", fire.At.In(s.zone).Format(layout), "deadline", at.In(s.zone).Format(layout)))
		}
	}
	return nil
}
