package batch

import (
	"cmp"
	"slices"

	"makespan/internal/dispatch"
	"makespan/internal/history"
	"makespan/internal/timeline"
)

// A run with no task running moves up a level for each minute that it waits, and a priority is worth ten levels.
// So the longest path goes first among equals, and yet no job starves.
const (
	waitPerLevel     = timeline.Minute
	levelsInPriority = 10
)

// An opening is what a server can take.
type opening struct {
	server, instance string
	groups           []string
	threads, busy    int
	// onlyRun is set for a job run in the foreground.
	onlyRun int64
	// knows reports whether the server has a job's definition.
	knows func(digest string) bool
}

// A queue is the ready tasks of one run in one group.
type queue struct {
	run   *run
	group string
	level int64
	head  timeline.Millis
}

func (q queue) rank(remaining timeline.Millis) int64 {
	return q.level<<44 - int64(min(remaining, 1<<43))
}

// queues reads one task of each, so that its cost does not grow with how many wait.
func (b *books) queues(o opening) (queues []queue, declined []*run) {
	for _, r := range b.runs {
		b.flush(r)
	}
	var q queue
	var r run
	b.Each(`WITH RECURSIVE queues (run, task_group) AS (
			SELECT r.id, (SELECT min(task_group) FROM makespan_batch_task t WHERE t.run = r.id AND t.state = 'ready') FROM makespan_batch_run r
			WHERE r.end_ms IS NULL AND r.running < r.concurrency AND (r.id = $1 OR ($1 = 0 AND NOT r.foreground))
				AND NOT EXISTS (SELECT 1 FROM makespan_schedule j WHERE j.job = r.job AND j.held)
			UNION ALL
			SELECT q.run, (SELECT min(task_group) FROM makespan_batch_task t WHERE t.run = q.run AND t.state = 'ready' AND t.task_group > q.task_group)
			FROM queues q WHERE q.task_group IS NOT NULL)
		SELECT r.id, r.job, r.number, r.digest, r.priority, r.running, r.concurrency, r.served_ms, q.task_group,
			(SELECT max(remaining) FROM makespan_batch_task t WHERE t.run = q.run AND t.state = 'ready' AND t.task_group = q.task_group)
		FROM queues q JOIN makespan_batch_run r ON r.id = q.run WHERE q.task_group IS NOT NULL`,
		[]any{o.onlyRun}, []any{&r.id, &r.job, &r.number, &r.digest, &r.priority, &r.running, &r.concurrency, &r.served, &q.group, &q.head}, func() {
			if q.run, q.level = new(r), int64(r.priority*levelsInPriority); r.running == 0 {
				q.level -= int64(min(b.now.Sub(r.served)/waitPerLevel, 100_000))
			}
			switch {
			case !serves(o.groups, q.group):
			case o.knows(r.digest):
				queues = append(queues, q)
			default:
				declined = append(declined, q.run)
			}
		})
	slices.SortFunc(queues, func(a, b queue) int {
		return cmp.Or(cmp.Compare(a.rank(a.head), b.rank(b.head)), cmp.Compare(a.run.id, b.run.id))
	})
	return queues, declined
}

// admit begins the attempts that a server has threads for, as the simulator's dispatcher chooses them.
// It also returns the runs that it must decline, for not having their definition.
func (b *books) admit(o opening) (attempts []attempt, declined []*run) {
	free := o.threads - o.busy
	if free <= 0 {
		return nil, nil
	}
	queues, declined := b.queues(o)
	var candidates []*task
	var tasks []dispatch.Task
	var ranks []int64
	var quotas []int32
	quotaOf := map[int64]int32{}
	for _, q := range queues {
		quota, seen := quotaOf[q.run.id]
		if !seen {
			if len(quotas) == free {
				break // Each run before it has a task that goes first.
			}
			quota, quotas = int32(len(quotas)), append(quotas, int32(q.run.concurrency-q.run.running))
			quotaOf[q.run.id] = quota
		}
		for i, t := range readTasks(b.Session, "WHERE run = $1 AND task_group = $2 AND state = 'ready' ORDER BY remaining DESC, id LIMIT $3", q.run.id, q.group, free) {
			if i == 1 {
				q.level = int64(q.run.priority * levelsInPriority) // It has waited no longer once it has a thread.
			}
			candidates, tasks, ranks = append(candidates, t), append(tasks, dispatch.Task{Quota: quota, Slots: 1}), append(ranks, q.rank(t.remaining))
		}
	}
	d := dispatch.New(tasks, []dispatch.Server{{Groups: []int32{0}}}, 1, quotas)
	d.SetThreads(0, int32(free))
	for i, rank := range ranks {
		d.Ready(int32(i), rank)
	}
	for i, ok := d.Next(0); ok; i, ok = d.Next(0) {
		attempts = append(attempts, b.begin(candidates[i], o.server, o.instance, o.threads))
	}
	return attempts, declined
}

// promote readies the tasks whose back-off has passed, and returns when the next one's will have.
func (b *books) promote() timeline.Instant {
	next := timeline.NoTime
	find := func() {
		b.Each("SELECT min(ready_ms) FROM makespan_batch_task WHERE state = 'delayed'", nil, []any{history.Time{Instant: &next}}, nil)
	}
	if find(); next.Known() && next <= b.now {
		b.Exec("UPDATE makespan_batch_task SET state = 'ready' WHERE state = 'delayed' AND ready_ms <= $1", int64(b.now))
		b.stirred = true
		find()
	}
	return next
}
