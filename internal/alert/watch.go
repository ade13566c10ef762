package alert

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"makespan/internal/alert/learn"
	"makespan/internal/history"
	"makespan/internal/queue"
	"makespan/internal/timeline"
)

// news is how old an event may be and still be told.
const news = 2 * timeline.Day

// Watcher applies the rules to the store.
type Watcher struct {
	Rules   []Rule
	Sources map[string]Source
	// Zone is the one that people read times in, and that habits are learned in.
	Zone *time.Location
	Now  func() time.Time
	// TracksIncidents has the channels that must hear of the end of every trouble.
	TracksIncidents map[string]bool
	// Dashboard, if set, is where alerts link to.
	Dashboard string
	// Queue, if set, is asked to deliver what is recorded.
	Queue *queue.Queue
}

// Source is what the rules need to know of a configured source.
type Source struct {
	// ShowsRunning is set where a run can be seen as soon as it starts.
	ShowsRunning bool
	// RecordsMisses is set where a start that is missed is stored as a skipped run, and so need not be inferred.
	RecordsMisses bool
	Off           OffHours
}

// JudgeRuns records the alerts caused by the runs that have changed since it was last called, by any process.
func (w *Watcher) JudgeRuns(ctx context.Context, tx *history.Tx) error {
	p := w.begin(ctx, tx)
	p.judgeRuns()
	return p.finish()
}

// Judge does as JudgeRuns, notes what a sync saw of its sources, and records the alerts that time has caused.
func (w *Watcher) Judge(ctx context.Context, tx *history.Tx, looks []Look) error {
	p := w.begin(ctx, tx)
	p.judgeRuns()
	for _, look := range looks {
		p.judgeLook(look)
	}
	unfinished := p.Find(history.Query{Unfinished: true})
	p.judgeStuck(unfinished)
	p.judgeMissed(unfinished)
	for i := range w.Rules {
		if w.Rules[i].When == Late {
			p.judgeDeadlines(&w.Rules[i])
		}
	}
	return p.finish()
}

// A pass is one application of the rules.
type pass struct {
	*Watcher
	*history.Session
	ledger
	now    timeline.Instant
	sights map[string]*Sight
	past   []learn.Past // reused
	// explained counts the runs that have been compared with their usual ones.
	explained int
}

func (w *Watcher) begin(ctx context.Context, tx *history.Tx) *pass {
	p := &pass{Watcher: w, Session: &history.Session{Ctx: ctx, Tx: tx}, now: timeline.At(w.Now())}
	p.sights = Sights(p.Session)
	p.readLedger()
	return p
}

func (p *pass) finish() error {
	if p.Queue != nil {
		// Asking again for all that wait mends a delivery that ended just as its channel was given more.
		for _, channel := range slices.Sorted(maps.Keys(Undelivered(p.Session, p.now))) {
			p.Do(func() error { return p.Queue.Deliver(p.Ctx, p.Tx, channel) })
		}
	}
	return p.Err
}

func (p *pass) judgeRuns() {
	var judged int64
	if p.Each("SELECT judged FROM makespan_store", nil, []any{&judged}, nil); p.Err != nil || judged == p.Tx.LastChange() {
		return
	}
	records, otherJobs, err := p.Tx.RecentChanges(p.Ctx, judged, p.now.Add(-news))
	p.Err = err
	jobs := p.Jobs()
	slices.SortFunc(records, func(a, b *history.Record) int { return cmp.Or(cmp.Compare(a.End, b.End), a.Compare(&b.Header)) })

	// Jobs are taken in the order of their first event, and each job's runs in the order that they ended.
	var order []timeline.Job
	changed, backfilled := map[timeline.Job][]*history.Record{}, map[timeline.Job]bool{}
	for _, r := range records {
		if changed[r.Job] = append(changed[r.Job], r); len(changed[r.Job]) == 1 {
			order = append(order, r.Job)
		}
	}
	for _, key := range otherJobs {
		if backfilled[jobs[key]] = true; changed[jobs[key]] == nil {
			order = append(order, jobs[key])
		}
	}
	for _, job := range order {
		h := p.habitOf(job)
		if backfilled[job] {
			p.relearn(h)
		}
		p.judgeJob(h, changed[job], judged)
		p.saveHabit(h)
	}
	p.Exec("UPDATE makespan_store SET judged = change")
}

func (p *pass) judgeJob(h *habit, records []*history.Record, judged int64) {
	for _, r := range records {
		// A job that keeps overrunning its next time is told of daily, and not at each overrun.
		if r.Start.Known() && (!p.Sources[r.Source].RecordsMisses || (r.End.Known() && !h.skippedSince(r.Start, records))) {
			p.settle(ending{job: r.Job, trouble: missedStart, at: r.Start, title: "has started"})
		}
	}
	for _, run := range p.learnFrom(h, records, judged) {
		p.settle(ending{job: run.Job, trouble: stuckRun + run.ID, at: p.now, title: "is no longer running"})
		p.judgeSkip(run)
		p.judgeOutcome(run)
		p.judgeLength(run)
	}
}

// rules returns those of a kind that cover a job.
func (p *pass) rules(kind Kind, job timeline.Job) (rules []*Rule) {
	for i := range p.Rules {
		if rule := &p.Rules[i]; rule.When == kind && rule.Has(job) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// Unmatched returns the names of the rules that match none of the store's jobs, if it has any.
func (w *Watcher) Unmatched(ctx context.Context, store *history.Store) (names []string, err error) {
	err = store.Read(ctx, func(s *history.Session) {
		jobs := slices.Collect(maps.Values(s.Jobs()))
		for _, rule := range w.Rules {
			if len(jobs) > 0 && rule.When != SourceDown && !slices.ContainsFunc(jobs, rule.Has) {
				names = append(names, rule.Name)
			}
		}
	})
	return names, err
}
