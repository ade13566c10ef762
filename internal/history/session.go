package history

import (
	"context"

	"makespan/internal/timeline"
)

// Session is a lent transaction for work of many small statements. After its first error it does nothing.
type Session struct {
	Ctx context.Context
	Tx  *Tx
	Err error
}

// Do runs work unless the session has failed.
func (s *Session) Do(work func() error) {
	if s.Err == nil {
		s.Err = work()
	}
}

// Exec is Tx.Exec.
func (s *Session) Exec(query string, args ...any) {
	s.Do(func() error { return s.Tx.Exec(s.Ctx, query, args...) })
}

// Each is Tx.Each.
func (s *Session) Each(query string, args, targets []any, use func()) {
	s.Do(func() error { return s.Tx.Each(s.Ctx, query, args, targets, use) })
}

// Now reads the store's clock, which every machine that shares it can agree on.
func (s *Session) Now() (now timeline.Instant) {
	s.Each("SELECT "+s.Tx.store.dialect.clock(), nil, []any{&now}, nil)
	return now
}

// Jobs is Tx.Jobs.
func (s *Session) Jobs() (jobs map[int64]timeline.Job) {
	if s.Err == nil {
		jobs, s.Err = s.Tx.Jobs(s.Ctx)
	}
	return jobs
}

// Find is Tx.Find.
func (s *Session) Find(query Query) (records []*Record) {
	if s.Err == nil {
		records, s.Err = s.Tx.Find(s.Ctx, query)
	}
	return records
}

// Load returns the runs of records.
func (s *Session) Load(records ...*Record) (runs []*timeline.Run) {
	s.Do(func() error {
		return s.Tx.Load(s.Ctx, records, func(_ *Record, run *timeline.Run) error {
			runs = append(runs, run)
			return nil
		})
	})
	return runs
}

// mostUsualTasks bounds what Usual loads, since the store may be locked meanwhile.
const mostUsualTasks = 200_000

// Usual returns up to count of the latest runs of a run's job that began before it and finished well, the latest first.
func (s *Session) Usual(run *timeline.Header, count int) []*timeline.Run {
	records := s.Find(Query{
		Jobs: func(job timeline.Job) bool { return job == run.Job }, States: []timeline.State{timeline.Succeeded, timeline.Unknown},
		Began: &Period{From: timeline.NoTime, To: run.Began() - 1}, Limit: count,
	})
	var chosen []*Record
	for i, tasks := len(records)-1, 0; i >= 0 && tasks < mostUsualTasks; i-- {
		if records[i].FinishedWell() {
			chosen, tasks = append(chosen, records[i]), tasks+records[i].Tasks
		}
	}
	return s.Load(chosen...)
}

// Read runs use in a transaction that only reads.
func (s *Store) Read(ctx context.Context, use func(*Session)) error {
	return s.View(ctx, inSession(ctx, use))
}

// Write runs use in a transaction that holds the store's lock.
func (s *Store) Write(ctx context.Context, use func(*Session)) error {
	return s.Update(ctx, inSession(ctx, use))
}

// WriteBriefly is Write for a process that others depend on: if it freezes, PostgreSQL takes the lock back in seconds.
// Its commit survives a power cut on SQLite too.
func (s *Store) WriteBriefly(ctx context.Context, use func(*Session)) error {
	before, first := s.dialect.brief()
	return s.update(ctx, before, first, inSession(ctx, use))
}

func inSession(ctx context.Context, use func(*Session)) func(*Tx) error {
	return func(tx *Tx) error {
		session := &Session{Ctx: ctx, Tx: tx}
		use(session)
		return session.Err
	}
}
