package batch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"makespan/internal/alert"
	"makespan/internal/history"
	"makespan/internal/timeline"
)

// books are the batch's tables, within one transaction.
type books struct {
	*history.Session
	// now is on the store's clock, which every server goes by.
	now timeline.Instant
	// runs are those that have been changed, and are saved at the end.
	runs   map[int64]*run
	lastID int64
	// stirred is set when a server may have something new to do, and recorded when the history has changed.
	stirred, recorded bool
	events            []Event
}

// Event is a change that a person watching would want to see.
type Event struct {
	At timeline.Instant `json:"at"`
	// Task is empty for an event of the run itself.
	Job     string          `json:"job"`
	Run     int64           `json:"run"`
	Task    string          `json:"task,omitempty"`
	Attempt int             `json:"attempt,omitempty"`
	State   timeline.State  `json:"state"`
	Elapsed timeline.Millis `json:"elapsed_ms"`
	Message string          `json:"message,omitempty"`
	// Done is how many of the run's tasks have ended.
	Done  int `json:"tasks_done"`
	Tasks int `json:"tasks"`
}

// Site is where jobs run: the store, and the ways to reach servers and people.
type Site struct {
	Store *history.Store
	Queue Waker
}

// Waker has a server look at the store once a transaction commits.
type Waker interface {
	Wake(ctx context.Context, tx *history.Tx, server string) error
}

// change runs use under the store's lock, then ends the runs that are done, wakes the other servers and judges the alerts.
func (site Site) change(ctx context.Context, self string, watcher *alert.Watcher, use func(*books)) (events []Event, err error) {
	err = site.Store.WriteBriefly(ctx, func(s *history.Session) {
		b := &books{Session: s, now: s.Now(), runs: map[int64]*run{}}
		s.Each("SELECT last_id FROM makespan_batch", nil, []any{&b.lastID}, nil)
		firstID := b.lastID
		use(b)
		for _, id := range slices.Sorted(maps.Keys(b.runs)) {
			b.save(b.runs[id])
		}
		if b.lastID != firstID {
			s.Exec("UPDATE makespan_batch SET last_id = $1", b.lastID)
		}
		if b.stirred {
			for _, server := range b.toWake(self) {
				s.Do(func() error { return site.Queue.Wake(ctx, s.Tx, server) })
			}
		}
		if b.recorded && watcher != nil {
			s.Do(func() error { return watcher.JudgeRuns(ctx, s.Tx) })
		}
		events = b.events
	})
	if err != nil {
		return nil, err
	}
	return events, nil
}

// toWake returns the other servers that have an attempt to cancel, or a thread free for a task that is ready.
func (b *books) toWake(self string) (servers []string) {
	const attempts = "FROM makespan_attempt a JOIN makespan_batch_run r ON r.id = a.run WHERE a.end_ms IS NULL AND a.instance = makespan_server.instance"
	for _, p := range readPeers(b.Session, "WHERE alive AND name <> $1 AND EXISTS (SELECT 1 "+attempts+" AND r.cancelled <> '')", self) {
		servers = append(servers, p.name)
	}
	idle := readPeers(b.Session, "WHERE alive AND name <> $1 AND only_run IS NULL AND threads > (SELECT count(*) "+attempts+")", self)
	if len(idle) == 0 {
		return servers
	}
	queues, _ := b.queues(opening{knows: func(string) bool { return true }})
	for _, p := range idle {
		groups := sync.OnceValue(func() []string { return p.notice().Groups })
		if slices.ContainsFunc(queues, func(q queue) bool { return serves(groups(), q.group) }) {
			servers = append(servers, p.name)
		}
	}
	return servers
}

func (b *books) newID() int64 {
	b.lastID++
	return b.lastID
}

// A run is a row of makespan_batch_run.
type run struct {
	id, number, restarts                      int64
	job, digest, trigger, state, cancelled    string
	priority, concurrency                     int
	foreground                                bool
	due, queued, start, end, served, recorded timeline.Instant
	tasks, unsettled, running, threads        int
	// held is its job's.
	held bool
}

const selectRuns = `SELECT id, number, restarts, r.job, digest, started_by, state, cancelled, priority, concurrency, foreground, due_ms, queued_ms, start_ms, end_ms,
	served_ms, recorded_ms, tasks, unsettled, running, threads, coalesce(j.held, FALSE) FROM makespan_batch_run r LEFT JOIN makespan_schedule j ON j.job = r.job `

func readRuns(s *history.Session, clauses string, args ...any) (runs []*run) {
	var r run
	s.Each(selectRuns+clauses, args, []any{
		&r.id, &r.number, &r.restarts, &r.job, &r.digest, &r.trigger, &r.state, &r.cancelled, &r.priority, &r.concurrency, &r.foreground, history.Time{Instant: &r.due}, &r.queued,
		history.Time{Instant: &r.start}, history.Time{Instant: &r.end}, &r.served, &r.recorded, &r.tasks, &r.unsettled, &r.running, &r.threads, &r.held,
	}, func() { runs = append(runs, new(r)) })
	return runs
}

// open returns runs to change.
func (b *books) open(clauses string, args ...any) []*run {
	runs := readRuns(b.Session, clauses, args...)
	for i, r := range runs {
		runs[i] = cmp.Or(b.runs[r.id], r)
		b.runs[r.id] = runs[i]
	}
	return runs
}

func (b *books) run(id int64) *run {
	if b.runs[id] == nil {
		b.open("WHERE id = $1", id)
	}
	return cmp.Or(b.runs[id], &run{}) // It is missing only after an error.
}

// flush writes what queries choose runs by.
func (b *books) flush(r *run) {
	b.Exec(`UPDATE makespan_batch_run SET state = $2, cancelled = $3, start_ms = $4, end_ms = $5, served_ms = $6, recorded_ms = $7,
		tasks = $8, unsettled = $9, running = $10, threads = $11 WHERE id = $1`,
		r.id, r.state, r.cancelled, history.Column(r.start), history.Column(r.end), int64(r.served), int64(r.recorded), r.tasks, r.unsettled, r.running, r.threads)
}

func (b *books) save(r *run) {
	if r.unsettled == 0 && !r.end.Known() {
		b.conclude(r)
	}
	b.flush(r)
}

func (b *books) note(r *run, e Event) {
	e.At, e.Job, e.Run, e.Done, e.Tasks = b.now, r.job, r.number, r.tasks-r.unsettled, r.tasks
	b.events = append(b.events, e)
}
