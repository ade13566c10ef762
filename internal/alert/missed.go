package alert

import (
	"fmt"
	"slices"

	"makespan/internal/alert/learn"
	"makespan/internal/history"
	"makespan/internal/notify"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// nextStart returns a job's next start, and when that would surely have been seen; NoTime if it has no rhythm.
func (p *pass) nextStart(h *habit) (slot learn.Slot, missed timeline.Instant) {
	slot, steady := learn.NextStart(h.starts(), p.Zone)
	if !steady {
		return slot, timeline.NoTime
	}
	unseen := h.lag + h.lag/4
	if !p.Sources[h.job.Source].ShowsRunning {
		// It may show only once it has ended.
		var longest timeline.Millis
		for _, r := range h.runs[max(0, len(h.runs)-40):] {
			longest = max(longest, r.Elapsed)
		}
		unseen = max(unseen, longest+longest/2)
	}
	return slot, slot.At.Add(slot.Grace + unseen)
}

func (p *pass) judgeMissed(unfinished []*history.Record) {
	var overdue []int64
	var key int64
	p.Each("SELECT job FROM makespan_habit WHERE missed_ms BETWEEN $1 AND $2 ORDER BY missed_ms, job", []any{int64(p.now.Add(-news)), int64(p.now)},
		[]any{&key}, func() { overdue = append(overdue, key) })
	underWay := map[timeline.Job][]*history.Record{}
	for _, r := range unfinished {
		underWay[r.Job] = append(underWay[r.Job], r)
	}
	for _, key := range overdue {
		job := p.Jobs()[key]
		sight, rules := p.sight(job.Source), p.rules(Missed, job)
		if sight.isUp() && len(rules) > 0 {
			p.judgeStart(p.habitOf(job), underWay[job], sight.Seen, rules)
		}
	}
}

func (p *pass) judgeStart(h *habit, underWay []*history.Record, seen timeline.Instant, rules []*Rule) {
	slot, missed := p.nextStart(h)
	if !missed.Known() || missed > seen {
		return
	}
	last := h.runs[len(h.runs)-1].Start
	a := notify.Alert{Title: phrase.Job(h.job) + " did not start", Command: commandFor("runs", h.job), Details: []string{
		fmt.Sprintf("It starts %s, and was expected at %s.", slot.Rhythm, phrase.Clock(slot.At, p.Zone)), "It last started at " + phrase.Clock(last, p.Zone) + ".",
	}}
	if last >= slot.At.Add(-slot.Grace) && h.runs[len(h.runs)-1].is(byHand) {
		return // Someone has run it by hand instead.
	}
	for _, r := range underWay {
		switch {
		case r.Start > last:
			return
		case !r.Start.Known() && r.Began() > last:
			a.Run, a.Link = r.ID, r.Link
			a.Details = append(a.Details, fmt.Sprintf("Run %s has been %s since %s.", r.ID, r.State, phrase.Clock(r.Began(), p.Zone)))
		}
	}
	if a.Run == "" && p.Sources[h.job.Source].RecordsMisses {
		return
	}
	p.raise(event{job: h.job, trouble: missedStart, key: fmt.Sprint(slot.At), at: slot.At, describe: func(bool) notify.Alert { return a }}, rules)
}

// judgeSkip tells of a time that was due, and that its scheduler let pass.
func (p *pass) judgeSkip(run endedRun) {
	if run.State != timeline.Skipped || run.Start.Known() || !run.Due.Known() {
		return
	}
	p.raise(event{job: run.Job, trouble: missedStart, key: fmt.Sprint(run.Due), fingerprint: "skipped", at: run.Due, describe: func(bool) notify.Alert {
		return notify.Alert{Title: phrase.Job(run.Job) + " did not start", Run: run.ID, Details: []string{run.Message}, Command: commandFor("runs", run.Job)}
	}}, p.rules(Missed, run.Job))
}

func (h *habit) skippedSince(at timeline.Instant, changed []*history.Record) bool {
	return slices.ContainsFunc(h.runs[len(h.before(at)):], func(r pastRun) bool { return r.is(neverStarted) }) ||
		slices.ContainsFunc(changed, func(r *history.Record) bool { return !r.Start.Known() && r.Began() >= at })
}
