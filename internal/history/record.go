package history

import (
	"strings"

	"makespan/internal/timeline"
)

// Record is a stored run without its tasks.
type Record struct {
	timeline.Header
	// Key identifies the run in this store. Change is the number of its latest change.
	Key    int64           `json:"run_key"`
	Change int64           `json:"change_number"`
	Tasks  int             `json:"tasks"`
	Leaves int             `json:"leaves"`
	Work   timeline.Millis `json:"work_ms"`
	// Rows sums the leaves' row counts, and is NoRows when none has one.
	Rows int64 `json:"-"`

	digest          int64
	earlier         string // the digests of its earlier states
	hasDependencies bool
	warnings        string
}

// tasksPerRun is the room for each run among the ids of tasks.
const tasksPerRun = 1 << 24

// TaskKey identifies in the store the task at an index of the run.
func (r *Record) TaskKey(task int32) int64 { return r.Key*tasksPerRun + int64(task) }

var runColumns = []string{
	"id", "change", "digest", "earlier_digests", "job", "native_id", "scheduler", "started_by", "version", "state", "message", "link", "caveat", "origin",
	"warnings", "began_ms", "due_ms", "queued_ms", "start_ms", "end_ms", "seen_ms", "threads", "threads_inferred", "resolution_ms",
	"has_dependencies", "tasks", "leaves", "work_ms", "row_count",
}

var selectRuns = "SELECT " + strings.Join(runColumns, ", ") + " FROM makespan_run "

// base is the instant that the stored times of a run's tasks count from.
func base(h *timeline.Header) timeline.Instant { return h.Began().Or(0) }

func (r *Record) values(job int64) []any {
	return []any{
		r.Key, r.Change, r.digest, r.earlier, job, Storable(r.ID), r.Scheduler.Name, r.Trigger.String(), Storable(r.Version), r.State.String(),
		Storable(r.Message), Storable(r.Link), Storable(r.Caveat), Storable(r.Origin), r.warnings, int64(base(&r.Header)),
		since(0, r.Due), since(0, r.Queued), since(0, r.Start), since(0, r.End), since(0, r.Seen),
		int64(r.Threads), r.ThreadsInferred, int64(r.Resolution), r.hasDependencies, int64(r.Tasks), int64(r.Leaves), int64(r.Work), unless(r.Rows, timeline.NoRows),
	}
}

// recordScanner reads the rows of selectRuns.
type recordScanner struct {
	Record
	job, began                    int64
	scheduler, trigger, state     string
	due, queued, start, end, seen integer
	rows                          integer
}

func (s *recordScanner) targets() []any {
	return []any{
		&s.Key, &s.Change, &s.digest, &s.earlier, &s.job, &s.ID, &s.scheduler, &s.trigger, &s.Version, &s.state, &s.Message, &s.Link, &s.Caveat, &s.Origin,
		&s.warnings, &s.began, &s.due, &s.queued, &s.start, &s.end, &s.seen, &s.Threads, &s.ThreadsInferred, &s.Resolution,
		&s.hasDependencies, &s.Tasks, &s.Leaves, &s.Work, &s.rows,
	}
}

func (s *recordScanner) record(store *Store, job timeline.Job) *Record {
	r := s.Record
	r.Job, r.Scheduler, r.Rows = job, store.Scheduler(s.scheduler), or(s.rows, timeline.NoRows)
	r.Trigger, _ = timeline.ParseTrigger(s.trigger)
	r.State, _ = timeline.ParseState(s.state)
	r.Due, r.Queued, r.Start, r.End, r.Seen = after(0, s.due), after(0, s.queued), after(0, s.start), after(0, s.end), after(0, s.seen)
	return &r
}
