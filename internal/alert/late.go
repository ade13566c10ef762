package alert

import (
	"fmt"
	"maps"
	"slices"

	"makespan/internal/alert/learn"
	"makespan/internal/history"
	"makespan/internal/notify"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

const (
	// tonight is how long before a deadline any run counts towards it.
	tonight = 12 * timeline.Hour
	// retired is how long a job that only a wildcard names must not have run for its deadline to lapse.
	retired      = 35 * timeline.Day
	forecastRuns = 5
)

// A deadline is met by a run that begins after the previous one.
type deadline struct {
	rule         *Rule
	previous, at timeline.Instant
}

// deadlineAfter returns the first deadline after an instant, whatever the day of the week.
func (r *Rule) deadlineAfter(at timeline.Instant) deadline {
	year, month, day := at.Time().In(r.Zone).Date()
	for d := (deadline{rule: r, at: r.By.On(year, month, day-1, r.Zone)}); ; day++ {
		if d.previous, d.at = d.at, r.By.On(year, month, day, r.Zone); d.at > at {
			return d
		}
	}
}

func (d deadline) String() string { return d.at.Time().In(d.rule.Zone).Format("15:04 MST") }

func (d deadline) event(job timeline.Job, stage string, at timeline.Instant, describe func(bool) notify.Alert) event {
	key := fmt.Sprint(stage, d.at)
	return event{job: job, trouble: lateFinish, key: key, fingerprint: key, at: at, describe: describe}
}

func (p *pass) judgeDeadlines(rule *Rule) {
	next := rule.deadlineAfter(p.now)
	last := rule.deadlineAfter(next.previous - 1)
	runs := map[timeline.Job][]*history.Record{}
	for _, job := range p.Jobs() {
		if rule.Has(job) {
			runs[job] = nil
		}
	}
	p.addUnheardOf(rule, runs)
	for _, r := range p.Find(history.Query{Jobs: rule.Has, UnderWay: &history.Period{From: last.previous, To: timeline.NoTime}}) {
		runs[r.Job] = append(runs[r.Job], r)
	}
	for _, job := range slices.SortedFunc(maps.Keys(runs), timeline.Job.Compare) {
		if rule.Days.has(last.at.Time().In(rule.Zone).Weekday()) {
			p.judgePassed(last, job, runs[job])
		}
		if rule.Days.has(next.at.Time().In(rule.Zone).Weekday()) && p.sight(job.Source).isUp() {
			p.judgeComing(next, runs[job])
		}
	}
}

// addUnheardOf adds the jobs that a rule names and the store has never held, and ends the trouble of those that it now does.
func (p *pass) addUnheardOf(rule *Rule, runs map[timeline.Job][]*history.Record) {
	known := slices.Collect(maps.Keys(runs))
	for _, name := range rule.Job.names {
		job, named := timeline.Job{Name: name}, Scope{Job: NewPattern(name)}
		if slices.ContainsFunc(known, named.Has) {
			p.settle(ending{job: job, trouble: lateFinish, at: p.now, title: "has run"})
		} else {
			runs[job] = nil
		}
	}
}

func (p *pass) judgePassed(d deadline, job timeline.Job, runs []*history.Record) {
	sight := p.sight(job.Source)
	if sight.isUp() && sight.Seen < d.at {
		return // It is for a later look to say.
	}
	var h *habit
	habit := func() *habit {
		if h == nil {
			h = p.habitOf(job)
		}
		return h
	}
	deciding, met := p.decide(d, runs, habit)
	if met || ((deciding == nil || deciding.Trigger == timeline.Manual) && !p.isExpected(d, habit())) {
		return
	}
	// What a source shows only later, as a daily export does, may have finished in time.
	if sight.isUp() && (deciding == nil || !deciding.End.Known()) && !p.Sources[job.Source].ShowsRunning && sight.Seen < d.at.Add(habit().unseenAtEnd()) {
		return
	}
	p.raise(d.event(job, "passed", d.at, func(bool) notify.Alert { return p.describePassed(d, job, deciding, runs) }), []*Rule{d.rule})
	for _, r := range runs {
		if r.FinishedWell() && r.End > d.at {
			p.settle(ending{job: job, trouble: lateFinish, at: r.End, title: "has finished"})
		}
	}
}

// unseenAtEnd is how long after it ends a run may still be invisible.
func (h *habit) unseenAtEnd() timeline.Millis {
	if len(h.runs) == 0 {
		return 0
	}
	return max(0, h.lag-h.runs[len(h.runs)-1].Elapsed)
}

// decide returns the latest run that counts towards a deadline, and whether the deadline was met.
func (p *pass) decide(d deadline, runs []*history.Record, habit func() *habit) (deciding *history.Record, met bool) {
	for _, r := range slices.Backward(runs) {
		switch began := r.Began(); {
		case began > d.at || (began <= d.previous && r.End.Known()):
		case r.FinishedWell() && r.End <= d.at:
			// One long before may only have made up for the day before, unless the job usually runs then.
			if d.at.Sub(began) <= tonight || habit().startsAbout(began) {
				return deciding, deciding == nil || p.isExtra(d, deciding, habit())
			}
		case deciding == nil || p.isExtra(d, deciding, habit()):
			deciding = r
		}
	}
	return deciding, false
}

// isExtra reports whether a run was never meant to meet a deadline, so that an earlier one can.
func (p *pass) isExtra(d deadline, r *history.Record, h *habit) bool {
	expected, known := p.length(h, &r.Header)
	return r.Trigger == timeline.Manual || (known && r.Began().Add(expected.Usual) > d.at)
}

// startsAbout reports whether the job started at about this time of day on two or more of its ten days before,
// or has too little history to tell.
func (h *habit) startsAbout(at timeline.Instant) bool {
	const margin = 90 * timeline.Minute
	days, alike := map[timeline.Millis]bool{}, map[timeline.Millis]bool{}
	for _, r := range slices.Backward(h.before(at.Add(-tonight))) {
		ago := at.Sub(r.Start) + margin
		if days[ago/timeline.Day] = true; len(days) > 10 {
			break
		}
		if ago%timeline.Day <= 2*margin {
			alike[ago/timeline.Day] = true
		}
	}
	return len(alike) >= min(2, len(days))
}

// isExpected reports whether a job with no run for a deadline should have had one.
func (p *pass) isExpected(d deadline, h *habit) bool {
	starts, named := h.starts(), d.rule.Job.spells(h.job.Name)
	if d.rule.ByHand {
		starts = starts[:0]
		for _, r := range h.runs {
			starts = append(starts, r.Start)
		}
	}
	// A job that began after the deadline, or is only ever run by hand, was not due.
	earlier, _ := slices.BinarySearch(starts, d.at)
	if earlier == 0 {
		return named && (len(h.runs) == 0 || len(starts) > 0)
	}
	if !named && d.at.Sub(starts[earlier-1]) > retired {
		return false
	}
	// A job that starts on Friday evening is due on Saturday morning.
	var due []timeline.Instant
	for _, start := range starts[:earlier] {
		if len(due) == 0 || start >= due[len(due)-1] {
			due = append(due, d.rule.deadlineAfter(start).at)
		}
	}
	return len(d.rule.Days) > 0 || learn.RunsOn(due, d.at.Time().In(d.rule.Zone))
}

func (p *pass) describePassed(d deadline, job timeline.Job, run *history.Record, runs []*history.Record) notify.Alert {
	if later := slices.IndexFunc(runs, func(r *history.Record) bool { return r.Start > d.at }); run == nil && later >= 0 {
		run = runs[later]
	}
	a := notify.Alert{Command: commandFor("runs", job)}
	if run != nil {
		a = about(&run.Header, "diff")
	}
	a.Title = fmt.Sprintf("%s is late: not finished by %s", phrase.Job(job), d)
	clock := func(at timeline.Instant) string { return phrase.Clock(at, d.rule.Zone) }
	switch sight := p.sight(job.Source); {
	case job.Source == "":
		a.Details = []string{"No run of a job of that name has ever been seen."}
	case sight.Error != "" && sight.Seen < d.at && (run == nil || !run.End.Known()):
		a.Title = fmt.Sprintf("%s may be late: not seen to finish by %s", phrase.Job(job), d)
		a.Details, a.Error, a.Command = []string{"Its source cannot be read."}, phrase.Shorten(sight.Error, 600), "makespan check"
	case run == nil:
		a.Details = []string{"It has not started."}
	case run.FinishedWell():
		a.Title = fmt.Sprintf("%s was late: finished %s after %s", phrase.Job(job), phrase.Duration(run.End.Sub(d.at)), d)
		a.Details = []string{fmt.Sprintf("It started at %s and took %s.", clock(run.Start), phrase.Duration(run.Elapsed()))}
	case run.End.Known():
		a.Details, a.Error = []string{fmt.Sprintf("Its run ended at %s: %s.", clock(run.End), run.State)}, phrase.Shorten(run.Message, 600)
	case run.State != timeline.Running:
		a.Details = []string{fmt.Sprintf("It has been %s since %s.", run.State, clock(run.Began()))}
	default:
		a.Details = []string{"It started at " + clock(run.Start) + ", and is still running."}
		p.addWhereItIs(&a, run, p.now)
		if end := p.forecast(run); end > p.now {
			a.Details = append(a.Details, "At its usual pace from here, it is predicted to finish at "+clock(end)+".")
		}
	}
	return a
}

func (p *pass) forecast(record *history.Record) timeline.Instant {
	return Forecast(p.Session, record, p.sight(record.Source).Seen.Or(p.now))
}

// judgeComing warns while there is still time to act.
func (p *pass) judgeComing(d deadline, runs []*history.Record) {
	if !slices.ContainsFunc(runs, func(r *history.Record) bool { return r.State == timeline.Running }) {
		return
	}
	h := p.habitOf(runs[0].Job)
	run, met := p.decide(d, runs, func() *habit { return h })
	if met || run == nil || run.State != timeline.Running || !run.Start.Known() || run.Start <= d.previous || passedOver(&run.Header, d.rule) != "" {
		return
	}
	// Tasks are read only when a whole run from now would be too long.
	if expected, known := p.length(h, &run.Header); known && p.now.Add(expected.High) <= d.at {
		return
	}
	end := p.forecast(run)
	if end <= d.at.Add(noticeable) {
		return
	}
	p.raise(d.event(run.Job, "coming", p.sight(run.Source).Seen, func(bool) notify.Alert {
		a := about(&run.Header, "diff")
		a.Title = fmt.Sprintf("%s is running late: predicted to finish at %s, after %s", phrase.Job(run.Job), end.Time().In(d.rule.Zone).Format("15:04"), d)
		a.Details = []string{fmt.Sprintf("It started at %s. At its usual pace, what is left takes %s.", phrase.Clock(run.Start, d.rule.Zone), phrase.Duration(end.Sub(p.now)))}
		p.addWhereItIs(&a, run, p.now)
		return a
	}), []*Rule{d.rule})
}
