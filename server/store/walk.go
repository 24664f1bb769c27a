package store

import (
	"context"
	"math"

	"gorm.io/gorm"
)

// match is a filter that wants a column to have a value, with the index that starts with that column and goes on to id.
type match struct {
	column, value, index string
}

// span is the ids from low up to, but not including, high.
type span struct{ low, high int64 }

func (p Page) span() span {
	if p.Before > 0 {
		return span{high: p.Before}
	}
	return span{high: math.MaxInt64}
}

// walk queries a large table newest first. The first match that has a value and an index leads: its index is walked
// backwards and the other matches are tested on the way, so the narrowest goes first.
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
			query, led = query.Where(pair+" >= (?, ?) AND "+pair+" < (?, ?)", m.value, ids.low, m.value, ids.high).Order(m.column+" DESC"), true
		}
	}
	if !led || s.kind == SQLite {
		query = query.Where("id >= ? AND id < ?", ids.low, ids.high)
	}
	return Page{Limit: limit}.newestFirst("id")(query)
}
