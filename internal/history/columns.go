package history

import (
	"database/sql"
	"strings"

	"makespan/internal/timeline"
)

// Storable replaces what PostgreSQL cannot hold in text.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

func unless(n, unknown int64) any {
	if n == unknown {
		return nil
	}
	return n
}

func or(n integer, unknown int64) int64 {
	if !n.Valid {
		return unknown
	}
	return n.Int64
}

func since(base, at timeline.Instant) any {
	if !at.Known() {
		return nil
	}
	return int64(at - base)
}

func after(base timeline.Instant, millis integer) timeline.Instant {
	if !millis.Valid {
		return timeline.NoTime
	}
	return base + timeline.Instant(millis.Int64)
}

// integer is sql.NullInt64 without its general conversions, which are slow for millions of cells.
type integer sql.NullInt64

func (n *integer) Scan(value any) error {
	n.Int64, n.Valid = value.(int64)
	return nil
}

// Time is an instant as a column that may be NULL.
type Time struct{ *timeline.Instant }

// Scan reads the column.
func (t Time) Scan(value any) error {
	var n integer
	err := n.Scan(value)
	*t.Instant = after(0, n)
	return err
}

// Column returns an instant as a value to store.
func Column(at timeline.Instant) any { return since(0, at) }
