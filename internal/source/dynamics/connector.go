package dynamics

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"makespan/internal/source"
	"makespan/internal/source/query"
	"makespan/internal/source/tasktable"
	"makespan/internal/sqldb"
	"makespan/internal/timeline"
)

const (
	// window is how much history, by the jobs' ends, is read and stored at once.
	window = timeline.Day
	// overlap allows for history that is committed late, and for servers whose clocks differ.
	overlap = timeline.Hour
	// grace is how long a run may be in neither the live tables nor the history.
	grace = 5 * timeline.Minute
)

type connector struct {
	database *sqldb.Database
	timeout  time.Duration
	reader   query.Reader
}

// NewConnector syncs the batch history and the live jobs in a Dynamics database, or in a copy of its tables.
func NewConnector(url string, timeout time.Duration, options source.Options) (source.Connector, error) {
	database, err := sqldb.Parse(url)
	if err != nil {
		return nil, err
	}
	if timeout, err = query.Timeout(timeout); err != nil {
		return nil, err
	}
	// The queries are ours, and Dynamics stores UTC.
	options.Table, options.Zone = source.TableOptions{}, nil
	return &connector{database, timeout, query.Reader{Options: options, Origin: database.String(), Dialects: []tasktable.Dialect{Table}}}, nil
}

func (c *connector) Check(ctx context.Context) (string, error) {
	err := c.database.Read(ctx, time.UTC, c.timeout, func(ctx context.Context, session *sqldb.Session) error {
		never := query.Earliest.Time()
		for _, text := range []string{live.tasks, live.dependencies, history.tasks, history.dependencies} {
			if _, err := session.Columns(ctx, c.statement(text), sqldb.Arguments{"from": never, "to": never, "now": never}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s, with the live and history batch tables", c.database.Dialect), nil
}

// cursor holds milliseconds since 1970.
type cursor struct {
	// Through is the latest end of a job that has been read, or 0.
	Through int64 `json:"through"`
	// Missing says when each unfinished run was first found in no table.
	Missing map[string]int64 `json:"missing,omitempty"`
}

// A syncing is the state of one sync.
type syncing struct {
	*connector
	pull   source.Pull
	cursor cursor
	now    timeline.Instant // by the database's clock
	// live and missing are the runs in the live tables, and the stored unfinished ones that are not.
	// Each leaves its list when the history shows that it has ended.
	live    []*timeline.Run
	missing []timeline.Header
}

func (c *connector) Sync(ctx context.Context, pull source.Pull) error {
	s := &syncing{connector: c, pull: pull}
	if json.Unmarshal([]byte(pull.Cursor), &s.cursor) != nil {
		s.cursor = cursor{}
	}
	// The live tables come first, so that a job that ends meanwhile is in the history.
	if err := c.database.Read(ctx, time.UTC, c.timeout, s.readLive); err != nil {
		return err
	}
	if err := s.syncHistory(ctx); err != nil {
		return err
	}
	for _, run := range s.live {
		if err := pull.Emit(run); err != nil {
			return err
		}
	}
	if err := s.closeMissing(); err != nil {
		return err
	}
	return s.advance()
}

func (s *syncing) readLive(ctx context.Context, session *sqldb.Session) error {
	now, err := session.Now(ctx)
	if err != nil {
		return err
	}
	s.now = timeline.At(now)
	if s.live, err = s.runs(ctx, session, live, sqldb.Arguments{"now": now}); err != nil {
		return err
	}
	isLive := map[string]bool{}
	for _, run := range s.live {
		if isLive[run.ID] = true; run.State == timeline.Running {
			run.Seen = max(run.Seen, s.now)
		}
	}
	s.missing = slices.DeleteFunc(slices.Clone(s.pull.Unfinished), func(stored timeline.Header) bool { return isLive[stored.ID] })
	return nil
}

// start is where the history is read from: early enough to hold the end of any run that has left the live tables.
func (s *syncing) start() timeline.Instant {
	from := s.pull.Since
	if s.cursor.Through != 0 {
		from = timeline.Instant(s.cursor.Through).Add(-overlap)
	}
	for i := range s.missing {
		if last := max(s.missing[i].Began(), s.missing[i].Seen); last.Known() {
			from = min(from, last.Add(-overlap))
		}
	}
	return max(from, query.Earliest)
}

func (s *syncing) syncHistory(ctx context.Context) error {
	for done, from := 1, s.start(); ; done++ {
		runs, to, err := s.nextWindow(ctx, from)
		if err != nil || !to.Known() {
			return err
		}
		for _, run := range runs {
			if err := s.emitEnded(run); err != nil {
				return err
			}
		}
		if err := s.advance(); err != nil {
			return err
		}
		s.pull.Progress(done, done+int(max(s.now.Sub(to)+window-1, 0)/window))
		if from = to; from > s.now.Add(overlap) {
			return nil
		}
	}
}

// nextWindow reads the window that begins with the first end from an instant. If there is none, to is NoTime.
func (s *syncing) nextWindow(ctx context.Context, from timeline.Instant) (runs []*timeline.Run, to timeline.Instant, err error) {
	to = timeline.NoTime
	err = s.database.Read(ctx, time.UTC, s.timeout, func(ctx context.Context, session *sqldb.Session) error {
		first, err := s.firstEndFrom(ctx, session, from)
		if err != nil || !first.Known() {
			return err
		}
		to = max(first, from).Add(window)
		runs, err = s.runs(ctx, session, history, sqldb.Arguments{"from": from.Time(), "to": to.Time()})
		return err
	})
	return runs, to, err
}

func (s *syncing) emitEnded(run *timeline.Run) error {
	// An end in the future must not carry the cursor past jobs that are still to end.
	if run.End <= s.now {
		s.cursor.Through = max(s.cursor.Through, int64(run.End))
	}
	// An earlier execution with the same scheduled start ended before this one began.
	ends := func(open timeline.Header) bool { return open.ID == run.ID && open.Start <= run.End }
	s.live = slices.DeleteFunc(s.live, func(open *timeline.Run) bool { return ends(open.Header) })
	s.missing = slices.DeleteFunc(s.missing, ends)
	return s.pull.Emit(run)
}

func (s *syncing) closeMissing() error {
	noticed := s.cursor.Missing
	s.cursor.Missing = map[string]int64{}
	for i := range s.missing {
		stored := &s.missing[i]
		since, known := noticed[stored.ID]
		if !known {
			since = int64(s.now)
		}
		if s.now.Sub(timeline.Instant(since)) < grace {
			s.cursor.Missing[stored.ID] = since
		} else if err := s.pull.Gone(stored); err != nil {
			return err
		}
	}
	return nil
}

func (s *syncing) advance() error {
	return s.pull.AdvanceTo(s.cursor)
}
