// Package query syncs the runs that a SQL query returns as a task table.
package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"makespan/internal/source"
	"makespan/internal/source/tasktable"
	"makespan/internal/sqldb"
	"makespan/internal/timeline"
)

const (
	defaultTimeout = 5 * time.Minute
	since          = "since"
	// overlap allows for rows that are written late, and exceeds any difference between a zone and UTC.
	overlap = timeline.Day
	// longestPause is the longest gap within a run across which its earlier tasks are looked for.
	longestPause = timeline.Day
)

// Earliest is the lowest bound worth sending to a database. Times before it are placeholders.
var Earliest = timeline.At(time.Date(1902, 1, 1, 0, 0, 0, 0, time.UTC))

// Timeout checks the setting of a database's time-out, and applies the default to 0.
func Timeout(setting time.Duration) (time.Duration, error) {
	if setting < 0 {
		return 0, errors.New("the timeout is negative")
	}
	return cmp.Or(setting, defaultTimeout), nil
}

type connector struct {
	database  *sqldb.Database
	statement sqldb.Statement
	timeout   time.Duration
	reader    Reader
}

// NewConnector syncs what a query returns. With the parameter :since in it, only recent rows are asked for.
func NewConnector(url, text string, timeout time.Duration, dialects []tasktable.Dialect, options source.Options) (source.Connector, error) {
	database, err := sqldb.Parse(url)
	if err != nil {
		return nil, err
	}
	if timeout, err = Timeout(timeout); err != nil {
		return nil, err
	}
	statement := database.Dialect.Statement(text, since)
	if statement.Text == "" {
		return nil, errors.New("the query is empty")
	}
	for name := range options.Table.Columns {
		if _, err := tasktable.ParseColumn(name); err != nil {
			return nil, err
		}
	}
	return &connector{database, statement, timeout, Reader{options, database.String(), dialects}}, nil
}

func (c *connector) Check(ctx context.Context) (found string, err error) {
	err = c.database.Read(ctx, c.reader.Zone, c.timeout, func(ctx context.Context, session *sqldb.Session) error {
		columns, err := session.Columns(ctx, c.statement, sqldb.Arguments{since: time.Now()})
		if err != nil {
			return err
		}
		if _, err = c.reader.Runs(ctx, columns, func(func([]any, error) bool) {}); err == nil {
			found = fmt.Sprintf("%s, a task table of %d columns", c.database.Dialect, len(columns))
		}
		return err
	})
	return found, err
}

func (c *connector) Sync(ctx context.Context, pull source.Pull) error {
	cursor, from := timeline.NoTime, pull.Since
	if at, err := time.Parse(time.RFC3339, pull.Cursor); err == nil {
		cursor = timeline.At(at)
		from = cursor.Add(-overlap)
	}
	for i := range pull.Unfinished {
		if began := pull.Unfinished[i].Began(); began.Known() {
			from = min(from, began.Add(-overlap))
		}
	}
	runs, err := c.wholeRuns(ctx, max(from, Earliest))
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		// A table that is being reloaded is empty too, so this says nothing about the unfinished runs.
		return nil
	}
	cursor = cursorAfter(cursor, runs, pull.Now)
	returned := byKey(runs)
	for i, run := range runs {
		if err := pull.Emit(run); err != nil {
			return err
		}
		pull.Progress(i+1, len(runs))
	}
	for i := range pull.Unfinished {
		if stored := &pull.Unfinished[i]; returned[source.KeyOf(stored)] == nil {
			if err := pull.Gone(stored); err != nil {
				return err
			}
		}
	}
	return pull.Advance(cursor.String())
}

// cursorAfter returns the latest time in the data, or the beginning of an unfinished run if that is earlier.
// Times in the future are passed over, since one mistyped year would hide every later run.
func cursorAfter(cursor timeline.Instant, runs []*timeline.Run, now timeline.Instant) timeline.Instant {
	unfinished := timeline.NoTime
	for _, run := range runs {
		for _, at := range []timeline.Instant{run.Start, run.End} {
			if at <= now {
				cursor = max(cursor, at)
			}
		}
		if run.State.Unfinished() {
			unfinished = timeline.Earlier(unfinished, run.Began())
		}
	}
	return min(cursor, unfinished.Or(cursor))
}

func byKey(runs []*timeline.Run) map[timeline.Key]*timeline.Run {
	index := make(map[timeline.Key]*timeline.Run, len(runs))
	for _, run := range runs {
		index[source.KeyOf(&run.Header)] = run
	}
	return index
}

// wholeRuns returns the runs that the query selects from an instant. A filter on tasks cuts a run that spans the
// instant, and that half must not replace the whole, so the same runs are read from earlier until none is near the edge.
func (c *connector) wholeRuns(ctx context.Context, from timeline.Instant) ([]*timeline.Run, error) {
	runs, err := c.runs(ctx, from)
	if err != nil || len(c.statement.Parameters) == 0 {
		return runs, err
	}
	for step := 2 * longestPause; from > Earliest && nearEdge(runs, from); step *= 2 {
		from = max(from.Add(-step), Earliest)
		wider, err := c.runs(ctx, from)
		if err != nil {
			return nil, err
		}
		index := byKey(wider)
		for i, run := range runs {
			if runs[i] = index[source.KeyOf(&run.Header)]; runs[i] == nil {
				return nil, fmt.Errorf("run %s of %s is not returned for an earlier :since; the query needs a run column, and :since must be only a lower bound", run.ID, run.Name)
			}
		}
	}
	return runs, nil
}

func nearEdge(runs []*timeline.Run, from timeline.Instant) bool {
	for _, run := range runs {
		if began := run.Began(); began.Known() && began < from.Add(longestPause) {
			return true
		}
	}
	return false
}

func (c *connector) runs(ctx context.Context, from timeline.Instant) (runs []*timeline.Run, err error) {
	err = c.database.Read(ctx, c.reader.Zone, c.timeout, func(ctx context.Context, session *sqldb.Session) error {
		return session.Query(ctx, c.statement, sqldb.Arguments{since: from.Time()}, func(columns []string, rows sqldb.Rows) (err error) {
			runs, err = c.reader.Runs(ctx, columns, rows)
			return err
		})
	})
	return runs, err
}
