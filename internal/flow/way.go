package flow

import (
	"context"
	"errors"
	"slices"
	"time"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

// chooseWay scans where even a database that is told to use an index would not.
func (l *lookup) chooseWay(ctx context.Context, c connections) error {
	if l.way != Auto && l.way != Index {
		return nil
	}
	conn, err := c.to(ctx, l.database, sqldb.ByIndex)
	if err != nil {
		return err
	}
	plan, err := l.matcher.Plan(ctx, conn)
	switch l.index, l.chosen = plan.Index, l.way == Auto; {
	case err != nil && l.way == Index:
		return nil // One who may read the table but not its plans can still say which way to go.
	case err != nil:
		return err
	case plan.Scans && l.way == Index:
		return errors.New("lookup is index, but no index serves the match; leave it out to scan the table once")
	case plan.Scans:
		l.way = Scan
	default:
		l.way = Index
	}
	return nil
}

// What a row costs to scan past, and to fetch and spool, in round figures.
const (
	scanningARow = 300 * time.Nanosecond
	keepingARow  = 10 * time.Microsecond
	probedKeys   = 8
)

// weighIndex turns to a scan where that is cheaper: an index on only some of a match's columns can read much of the
// table for each key, and the statistics that would say so may be wrong.
func (l *lookup) weighIndex(ctx context.Context, c connections, records int64) error {
	if !l.chosen || l.way != Index || len(l.fields) < 2 {
		return nil
	}
	conn, err := c.to(ctx, l.database, sqldb.Any)
	if err != nil {
		return err
	}
	rows, sample, err := l.matcher.Sample(ctx, conn, probedKeys)
	keys := slices.DeleteFunc(sample, func(key record.Row) bool { return !l.matcher.Key(key) })
	if err != nil || len(keys) == 0 {
		return err
	}
	// The quickest of several tries has the cache warm, and the difference of two lengths leaves out the round trip.
	timed := func(keys []record.Row) (least time.Duration, matches int) {
		for try := range 3 {
			began := time.Now()
			matches = 0
			err = errors.Join(err, l.fetch(ctx, c, keys, func(int, record.Row) error { matches++; return nil }))
			if took := time.Since(began); try == 0 || took < least {
				least = took
			}
		}
		return least, matches
	}
	once, matches := timed(keys)
	twice, _ := timed(append(keys, keys...))
	if err != nil {
		return ctx.Err() // The samples are the secondary's, and need not fit the types of the record's fields.
	}
	wasted := (twice - once - time.Duration(matches)*keepingARow) / time.Duration(len(keys))
	if records < 0 {
		records = recordsInPartition
	}
	if wasted > 10*keepingARow && wasted*time.Duration(records) > 2*time.Duration(rows)*scanningARow {
		l.way = Scan
	}
	return nil
}
