package batch

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"makespan/internal/history"
	"makespan/internal/timeline"
)

const (
	// keptRuns is for how many of a job's runs the attempts and their output are kept.
	keptRuns = 30
	// A run under way goes into the history this often, and a large one less often, since it is written whole.
	recordEvery   = 5 * timeline.Second
	recordPerTask = 3
)

// An attemptRow is a row of makespan_attempt.
type attemptRow struct {
	task, rows        int64
	number            int
	label, server     string
	instance          string
	state, message    string
	ready, start, end timeline.Instant
}

func readAttempts(s *history.Session, clauses string, args ...any) (attempts []attemptRow) {
	var a attemptRow
	s.Each("SELECT task, coalesce(row_count, -1), number, label, server, instance, state, message, ready_ms, start_ms, end_ms FROM makespan_attempt "+clauses, args,
		[]any{&a.task, &a.rows, &a.number, &a.label, &a.server, &a.instance, &a.state, &a.message, &a.ready, &a.start, history.Time{Instant: &a.end}}, func() { attempts = append(attempts, a) })
	return attempts
}

// conclude ends a run whose tasks have all ended, and writes it to the history.
func (b *books) conclude(r *run) {
	r.end = b.now
	tasks := readTasks(b.Session, "WHERE run = $1 ORDER BY id", r.id)
	run := b.asRun(r, tasks)
	failed := slices.IndexFunc(tasks, func(t *task) bool {
		state, _ := timeline.ParseState(t.state)
		return state.Faulty() && t.parent == 0 && !t.ignored
	})
	switch {
	case run.State == timeline.Skipped || run.State == timeline.Lost:
	case r.cancelled != "":
		run.State = timeline.Cancelled
	case failed >= 0:
		run.State, run.Message = timeline.Failed, tasks[failed].name+" failed"
	default:
		run.State = timeline.Succeeded
	}
	r.state = run.State.String()
	b.put(r, run)
	b.note(r, Event{State: run.State, Elapsed: run.Elapsed(), Message: run.Message})
	if run.State == timeline.Skipped {
		return
	}
	// Only the latest run can be restarted, so only its tasks are kept.
	const older = "(SELECT id FROM makespan_batch_run WHERE job = $1 AND number < $2 AND end_ms IS NOT NULL)"
	b.Exec("DELETE FROM makespan_batch_edge WHERE depends_on IN (SELECT id FROM makespan_batch_task WHERE run = $1)", r.id)
	b.Exec("DELETE FROM makespan_batch_task WHERE run IN "+older, r.job, r.number)
	var oldest int64
	b.Each("SELECT number FROM makespan_batch_run WHERE job = $1 AND state <> 'skipped' ORDER BY number DESC LIMIT 1 OFFSET $2", []any{r.job, keptRuns - 1}, []any{&oldest}, nil)
	b.Exec("DELETE FROM makespan_attempt WHERE run IN "+older, r.job, oldest)
	b.Exec("DELETE FROM makespan_batch_run WHERE id IN "+older, r.job, oldest)
}

// recordProgress writes to the history the runs under way that have moved on since it last had them.
func (b *books) recordProgress() {
	for _, r := range b.open("WHERE end_ms IS NULL AND served_ms >= recorded_ms AND $1 - queued_ms > 1000 AND $1 - recorded_ms > $2 + tasks * $3", int64(b.now), int64(recordEvery), recordPerTask) {
		if r.unsettled > 0 {
			b.put(r, b.asRun(r, readTasks(b.Session, "WHERE run = $1 AND (attempts > 0 OR role = 'iterator') ORDER BY id", r.id)))
		}
	}
}

func (b *books) put(r *run, run *timeline.Run) {
	r.recorded, b.recorded = b.now, true
	// An error here would fail every round of every server from now on.
	if len(run.Tasks) > timeline.MaxTasks {
		run.Tasks, run.Dependencies, run.Messages, run.Caveat = nil, nil, nil, "It had too many attempts for them to be recorded."
	}
	b.Do(run.Validate)
	b.Do(func() error {
		_, err := b.Tx.Put(b.Ctx, true, run)
		return err
	})
}

// asRun returns a run as the history has it, with a task for each attempt.
func (b *books) asRun(r *run, tasks []*task) *timeline.Run {
	run := timeline.NewRun(Scheduler)
	run.Job, run.ID, run.Version, run.Message, run.HasDependencies = historyJob(r.job), strconv.FormatInt(r.number, 10), r.digest, r.cancelled, true
	run.Origin = "makespan batch"
	run.Trigger, _ = timeline.ParseTrigger(r.trigger)
	run.State, _ = timeline.ParseState(r.state)
	if run.Due, run.Queued, run.Start, run.End = r.due, r.queued, r.start, r.end; !r.end.Known() {
		run.Seen = b.now
	} else if run.State == timeline.Skipped {
		run.Queued = timeline.NoTime
	} else if r.cancelled == "" {
		run.Start = r.start.Or(r.end)
	}
	byTask, servers := map[int64][]attemptRow{}, map[string]bool{}
	for _, a := range readAttempts(b.Session, "WHERE run = $1 ORDER BY id", r.id) {
		byTask[a.task], servers[a.server] = append(byTask[a.task], a), true
	}
	if len(servers) == 1 && r.threads > 0 {
		run.Threads = min(r.threads, r.concurrency)
	}
	var labeller timeline.Labeller
	first, last, listerOf := map[int64]int32{}, map[int64]int32{}, map[int64]int32{}
	ignored := map[int64]bool{}
	needs := func(task, on int32, condition timeline.Condition) {
		run.Dependencies = append(run.Dependencies, timeline.Dependency{Task: task, On: on, Condition: condition})
	}
	for _, t := range tasks {
		if ignored[t.id] = t.ignored; t.state == kept || t.state == excused {
			continue
		}
		each := timeline.NewTask()
		each.Name, each.Group, each.Priority, each.NeedsAny = labeller.Of(t.label()), labeller.Of(t.group), int32(min(t.remaining, math.MaxInt32)), t.needsAny
		each.State, _ = timeline.ParseState(t.state)
		if t.parent != 0 {
			each.Parent = first[t.parent]
		}
		if t.role == iterator {
			if each.Kind, each.Start = timeline.Iterator, timeline.NoTime; t.ready.Known() && run.Start.Known() {
				each.Start, each.End = max(t.ready, run.Start), t.end
			}
			if each.End.Known() {
				each.End = max(each.End, each.Start)
			}
			switch {
			case !t.settled() && each.Start.Known():
				each.State = timeline.Running
			case !t.settled():
				each.State = timeline.Queued
			case !each.Start.Known() && each.State == timeline.Succeeded:
				each.State = timeline.Skipped // It had no items, in a run that has not started.
			}
		}
		first[t.id] = int32(len(run.Tasks))
		if len(byTask[t.id]) == 0 {
			run.Tasks = append(run.Tasks, each)
		}
		for _, a := range byTask[t.id] {
			each.Ready, each.Start, each.End, each.Rows, each.Server = a.ready, a.start, a.end, a.rows, labeller.Of(a.server)
			each.Attempt = int16(a.number)
			if each.State, _ = timeline.ParseState(a.state); a.number > 1 {
				needs(int32(len(run.Tasks)), int32(len(run.Tasks)-1), timeline.OnFailure)
			}
			run.SetMessage(len(run.Tasks), a.message)
			run.Tasks = append(run.Tasks, each)
		}
		if last[t.id] = int32(len(run.Tasks) - 1); t.role == lister {
			listerOf[t.parent] = last[t.id]
		} else if on, listed := listerOf[t.parent]; listed {
			needs(first[t.id], on, timeline.OnSuccess)
		}
	}
	eachEdge(b.Session, "WHERE t.run = $1", r.id, func(on, task int64, condition timeline.Condition) {
		from, hasFrom := last[on]
		if to, hasTo := first[task]; hasFrom && hasTo {
			if ignored[on] && run.Tasks[from].State.Faulty() && condition == timeline.OnSuccess {
				condition = timeline.OnEnd
			}
			needs(to, from, condition)
		}
	})
	slices.SortFunc(run.Dependencies, func(a, b timeline.Dependency) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.On, b.On))
	})
	for i := range run.Tasks {
		run.Tasks[i].ID = timeline.TaskID(i + 1)
	}
	if run.Labels = labeller.Labels(); r.restarts != 0 {
		run.Caveat = fmt.Sprintf("It restarts run %d, and leaves out what had succeeded there.", r.restarts)
	}
	return run
}
