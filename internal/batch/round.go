package batch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"makespan/internal/history"
	"makespan/internal/timeline"
)

// unknownFor is how long a run may wait with a definition that no server has. A change can take a while to reach them all.
const unknownFor = 10 * timeline.Minute

// A round is a server's transaction. The server changes only once it has committed.
type round struct {
	*Server
	*books
	// presence is a new one if the server has had to join again.
	presence  *presence
	due       map[string]timeline.Instant
	attempts  []attempt
	cancelled []int64
	declined  []*run
	published string
	// next is when something falls due.
	next timeline.Instant
	over *run
}

func (r *round) recordNews() {
	r.next = timeline.NoTime
	for id, output := range r.outputs {
		r.Exec("UPDATE makespan_attempt SET output = $2 WHERE id = $1 AND end_ms IS NULL", id, history.Storable(output))
	}
	for _, o := range r.outcomes {
		r.finish(o)
	}
	if r.unsure {
		r.forgetUnstarted()
	}
}

// forgetUnstarted takes back the attempts of a commit that was never confirmed, whose commands were not started.
func (r *round) forgetUnstarted() {
	var id, taskID int64
	unstarted := map[int64]int64{}
	r.Each("SELECT id, task FROM makespan_attempt WHERE end_ms IS NULL AND instance = $1", []any{r.presence.instance}, []any{&id, &taskID}, func() {
		if r.working[id] == nil {
			unstarted[id] = taskID
		}
	})
	for id, taskID := range unstarted {
		r.Exec("DELETE FROM makespan_attempt WHERE id = $1", id)
		t := r.task(taskID)
		t.state, t.attempts = ready, t.attempts-1
		run := r.run(t.run)
		if run.running--; run.cancelled != "" {
			r.settle(t, timeline.Cancelled)
		} else {
			r.update(t)
		}
	}
}

// checkPlace reports whether the server may take work. One that was given up for dead joins again, once all that it ran is.
func (r *round) checkPlace() bool {
	alive := false
	r.Each("SELECT alive FROM makespan_server WHERE name = $1 AND instance = $2", []any{r.Name, r.presence.instance}, []any{&alive}, nil)
	if alive || r.Err != nil {
		return alive
	}
	r.presence.lease.Revoke()
	switch rivals := readPeers(r.Session, "WHERE name = $1 AND alive", r.Name); {
	case r.onlyRun != 0:
		r.over = r.run(r.onlyRun)
	case len(rivals) > 0:
		r.presence.reached()
		r.reap(r.presence.instance, r.presence.isSteady())
		r.sayOnce("another server has taken this one's name, so this one waits")
	case len(r.working) == 0:
		r.presence = newPresence()
		r.join(r.Name, r.presence, 0)
		r.next = r.now
	}
	return false
}

func (r *round) takeWork(ticking bool) {
	threads := r.limit(r.now)
	if r.onlyRun != 0 {
		if r.over = r.run(r.onlyRun); r.stopping {
			r.cancel(r.over, "It was interrupted.")
		}
	}
	if ticking {
		r.reap(r.presence.instance, r.presence.isSteady())
		r.recordProgress()
		if r.onlyRun == 0 {
			r.gauge.record(r.books, r.Name)
			r.dropUnknown()
		}
	}
	for name, due := range r.Server.due {
		if due.Known() && due <= r.now && !r.stopping {
			due = r.startDue(r.Settings.Jobs[name], due, threads, r.Settings.Zone)
			r.due[name] = due
		}
		r.next = timeline.Earlier(r.next, due)
	}
	r.next = timeline.Earlier(r.next, r.promote())
	if r.stopping {
		threads, r.next = 0, timeline.NoTime
	}
	if ticking || r.Server.published == "" {
		if r.published = fmt.Sprint(threads, r.notice()); r.published != r.Server.published {
			r.Exec("UPDATE makespan_server SET threads = $2, post = $3 WHERE name = $1", r.Name, threads, r.notice())
		}
	}
	o := opening{
		server: strings.TrimSuffix(r.Name, foregroundSuffix()), instance: r.presence.instance, groups: r.post.Groups, threads: threads, busy: len(r.working), onlyRun: r.onlyRun,
		knows: func(digest string) bool { return r.known[digest] != nil },
	}
	if !r.presence.lease.Expired() {
		r.attempts, r.declined = r.admit(o)
	}
	if r.tuner != nil && ticking {
		queues, _ := r.queues(o)
		r.waiting = len(queues) > 0
	}
	if len(r.working) > 0 {
		var id int64
		for _, run := range r.runs {
			if run.cancelled != "" {
				r.cancelled = append(r.cancelled, run.id)
			}
		}
		r.Each("SELECT id FROM makespan_batch_run WHERE end_ms IS NULL AND cancelled <> ''", nil, []any{&id}, func() { r.cancelled = append(r.cancelled, id) })
	}
}

// dropUnknown gives up the runs whose definition has changed, and that no server can therefore finish.
func (r *round) dropUnknown() {
	for _, idle := range readRuns(r.Session, "WHERE end_ms IS NULL AND running = 0 AND NOT foreground AND served_ms < $1", int64(r.now.Add(-unknownFor))) {
		if r.known[idle.digest] != nil || r.Settings.Jobs[idle.job] == nil {
			continue
		}
		// A server that is down may yet come back with it.
		if !slices.ContainsFunc(readPeers(r.Session, ""), func(p peer) bool { return slices.Contains(p.notice().Jobs, idle.digest) }) {
			run := r.run(idle.id)
			r.cancel(run, "The job's definition changed, and no server has the one that it began with.")
			run.state = timeline.Lost.String()
		}
	}
}

// commit makes the round's changes to the server, and starts its attempts.
func (r *round) commit(ctx context.Context) {
	s := r.Server
	s.outcomes, s.unsure = nil, false
	clear(s.outputs)
	maps.Copy(s.due, r.due)
	if r.published != "" {
		s.published = r.published
	}
	if r.presence != s.presence {
		s.arrive(ctx, r.presence)
		s.say("it had been given up for dead, and has joined again")
	}
	if r.over != nil && r.over.end.Known() && s.ended == nil {
		s.ended, r.next = r.over, r.now
	}
	for _, w := range s.working {
		if slices.Contains(r.cancelled, w.run) {
			w.stop(errCancelled)
		}
	}
	for _, run := range r.declined {
		s.sayOnce(fmt.Sprintf("declining the tasks of %s, run %d: this server's definition of the job is not the one that the run began with", run.job, run.number))
	}
	for _, a := range r.attempts {
		s.launch(a)
	}
}

func (s *Server) launch(a attempt) {
	ctx, stop := context.WithCancelCause(s.attempting)
	w := &work{stop: stop, run: a.run.id, usual: time.Duration(a.task.usual) * time.Millisecond, began: time.Now()}
	if s.tuner != nil {
		w.trial = s.tuner.begin(w.began)
	}
	s.working[a.id] = w
	go func(settings *Settings, job *Job, p *presence) {
		defer w.stop(nil)
		o := execute(ctx, &s.pool, &p.lease, settings, job, a, func(output string) {
			// The lease is renewed by this goroutine, which must not wait for a server that is held up.
			select {
			case s.news <- func() { s.outputs[a.id] = output }:
			default:
			}
		})
		s.news <- func() {
			delete(s.working, a.id)
			if s.outcomes = append(s.outcomes, o); s.tuner != nil {
				s.tuner.end(w.trial, w.usual, o.endedAt.Sub(w.began))
			}
		}
	}(s.Settings, s.known[a.run.digest], s.presence)
}
