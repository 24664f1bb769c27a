package store

import (
	"context"
	"math"
	"strconv"

	"gorm.io/gorm"
)

// match is a filter that wants a column to have a value, with the index that starts with that column and goes on to id.
type match struct {
	column, value, index string
}

// span is the ids from low up to, but not including, high. They are walked downwards unless it rises.
type span struct {
	low, high int64
	rises     bool
}

func (p Page) span() span {
	if p.Before > 0 {
		return span{high: p.Before}
	}
	return span{high: math.MaxInt64}
}

// above turns a span into one that rises from an id, if one is given.
func (s span) above(id *int64) span {
	if id != nil {
		s.low, s.rises = *id+1, true
	}
	return s
}

func (s span) within(other span) span {
	return span{max(s.low, other.low), min(s.high, other.high), s.rises}
}

func (s span) empty() bool { return s.low >= s.high }

// past is what is left of a walk that has reached an id.
func (s span) past(id int64) span {
	if s.rises {
		return s.above(&id)
	}
	return s.within(span{high: id})
}

func (s span) order(column string) string {
	if s.rises {
		return column
	}
	return column + " DESC"
}

// walk queries a large table in the order of its ids. The first match that has a value and an index leads: its index
// is walked and the other matches are tested on the way, so the narrowest goes first.
//
// The planners are not left to choose. SQLite has no statistics, and PostgreSQL takes values to be spread evenly over
// the ids, so it would look for last year's date by reading backwards from today.
func (s *Store) walk(ctx context.Context, table string, ids span, limit int, matches ...match) *gorm.DB {
	query, led := s.read(ctx).Table(table), false
	for _, m := range matches {
		switch {
		case m.value == "":
		case led || m.index == "":
			query = query.Where(m.column+" = ?", m.value)
		case s.kind == SQLite:
			query, led = query.Table(table+" INDEXED BY "+m.index).Where(m.column+" = ?", m.value), true
		default: // no other index gives this order
			pair := "(" + m.column + ", id)"
			query, led = query.Where(pair+" >= (?, ?) AND "+pair+" < (?, ?)", m.value, ids.low, m.value, ids.high).Order(ids.order(m.column)), true
		}
	}
	if !led || s.kind == SQLite {
		query = query.Where("id >= ? AND id < ?", ids.low, ids.high)
	}
	if limit > 0 {
		query = query.Limit(limit)
	}
	return query.Order(ids.order("id"))
}

// among is the condition that a column has one of some ids. They are written out, as a statement takes only so many binds.
func among(column string, ids []int64) string {
	text := []byte(column + " IN (-1")
	for _, id := range ids {
		text = strconv.AppendInt(append(text, ','), id, 10)
	}
	return string(text) + ")"
}
