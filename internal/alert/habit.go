package alert

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"makespan/internal/alert/learn"
	"makespan/internal/history"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// remembered is how many of a job's runs its habits are learned from.
const remembered = 800

// MostInARow is the most failures that a rule can wait for.
const MostInARow = remembered

// A habit is a job's latest finished runs, at some ten bytes each, so that a year of thousands of jobs is read at once.
type habit struct {
	job  timeline.Job
	runs []pastRun // by start
	// lag is the longest lately that a run has stayed invisible after it started, as with a file exported daily.
	lag timeline.Millis
	// relearned is set once runs holds all that the store does.
	relearned bool
}

type pastRun struct {
	learn.Past
	flags byte
	// rows is 0 when unknown, 1 for none, and one more for each doubling.
	rows byte
}

const (
	wentWell = 1 << iota
	wentWrong
	failedInside
	byHand
	neverStarted
)

func (r pastRun) is(flags byte) bool      { return r.flags&flags != 0 }
func (r pastRun) ended() timeline.Instant { return r.Start.Add(r.Elapsed) }

func pastOf(o *history.Outcome) pastRun {
	r := pastRun{Past: learn.Past{Start: o.Began().Or(o.End)}}
	r.Elapsed = max(0, o.End.Sub(r.Start))
	flag := func(bit byte, set bool) {
		if set {
			r.flags |= bit
		}
	}
	flag(wentWell, o.FinishedWell())
	flag(wentWrong, o.State.Faulty())
	flag(failedInside, o.FailedInside && o.FinishedWell())
	flag(byHand, o.Trigger == timeline.Manual || o.Trigger == timeline.Parent)
	flag(neverStarted, !o.Start.Known())
	if o.Rows != timeline.NoRows {
		r.rows = byte(1 + bits.Len64(uint64(o.Rows)))
	}
	return r
}

func (h *habit) encode() []byte {
	data, last := make([]byte, 0, 12*len(h.runs)), timeline.Instant(0)
	for _, r := range h.runs[max(0, len(h.runs)-remembered):] {
		data = append(binary.AppendUvarint(binary.AppendVarint(data, int64(r.Start-last)), uint64(r.Elapsed)), r.flags, r.rows)
		last = r.Start
	}
	return data
}

func (h *habit) decode(data []byte) {
	h.runs = make([]pastRun, 0, len(data)/8+2)
	for last := timeline.Instant(0); len(data) > 0; {
		gap, n := binary.Varint(data)
		elapsed, m := binary.Uvarint(data[max(n, 0):])
		if n <= 0 || m <= 0 || len(data) < n+m+2 {
			return // A damaged row costs what it held, not every sync from now on.
		}
		last += timeline.Instant(gap)
		h.runs, data = append(h.runs, pastRun{learn.Past{Start: last, Elapsed: timeline.Millis(elapsed)}, data[n+m], data[n+m+1]}), data[n+m+2:]
	}
}

// before returns the runs that began before an instant.
func (h *habit) before(at timeline.Instant) []pastRun {
	n, _ := slices.BinarySearchFunc(h.runs, at, func(r pastRun, at timeline.Instant) int { return cmp.Compare(r.Start, at) })
	return h.runs[:n]
}

// starts returns when the runs began that nobody started by hand.
func (h *habit) starts() []timeline.Instant {
	starts := make([]timeline.Instant, 0, len(h.runs))
	for _, r := range h.runs {
		if !r.is(byHand) {
			starts = append(starts, r.Start)
		}
	}
	return starts
}

// length returns how long a run should take. Those started by hand, often of a part of the job, are no guide to others.
func (p *pass) length(h *habit, run *timeline.Header) (learn.Length, bool) {
	p.past = p.past[:0]
	for _, r := range h.before(run.Began()) {
		if r.is(wentWell) && (!r.is(byHand) || run.Trigger == timeline.Manual) {
			p.past = append(p.past, r.Past)
		}
	}
	return learn.LengthAt(p.past, run.Began(), p.Zone)
}

func (p *pass) habitOf(job timeline.Job) *habit {
	h := &habit{job: job}
	var data []byte
	p.Each("SELECT lag_ms, runs FROM makespan_habit WHERE job = $1", []any{history.JobKey(job)}, []any{&h.lag, &data}, func() { h.decode(data) })
	return h
}

func (p *pass) relearn(h *habit) {
	h.runs, h.relearned = h.runs[:0], true
	p.Do(func() error {
		return p.Tx.Outcomes(p.Ctx, history.JobKey(h.job), remembered, func(o *history.Outcome) { h.runs = append(h.runs, pastOf(o)) })
	})
	slices.SortStableFunc(h.runs, func(a, b pastRun) int { return cmp.Compare(a.Start, b.Start) })
}

// An endedRun is a finished run that is news.
type endedRun struct {
	*history.Record
	pastRun pastRun
	habit   *habit
	// failures leaves out attempts that were tried again.
	failures []profile.Failure
	// followed is set when a run that ended later is judged in the same pass.
	followed bool
}

func (run endedRun) jobKey() int64 { return history.JobKey(run.Job) }

// learnFrom adds a job's changed runs to its habit, and returns those that have ended.
func (p *pass) learnFrom(h *habit, records []*history.Record, judged int64) (ended []endedRun) {
	for i, r := range records {
		// The source was read after this run had started, and did not show it.
		if seen := p.sight(r.Source).Seen; r.Key > judged && r.Start.Known() && seen.Known() {
			h.lag = min(max(h.lag-h.lag/10, seen.Sub(r.Start)), news)
		}
		if !r.End.Known() {
			continue
		}
		run := endedRun{Record: r, habit: h, followed: i < len(records)-1}
		p.Do(func() (err error) {
			run.failures, err = p.Tx.FailuresOf(p.Ctx, r)
			return err
		})
		run.failures = slices.DeleteFunc(run.failures, func(f profile.Failure) bool { return f.Retried })
		run.pastRun = pastOf(&history.Outcome{Header: r.Header, Rows: r.Rows, FailedInside: len(run.failures) > 0})
		switch ended = append(ended, run); {
		case h.relearned:
		case len(h.runs) == 0 || run.pastRun.Start > h.runs[len(h.runs)-1].Start:
			h.runs = append(h.runs, run.pastRun)
		default:
			p.relearn(h)
		}
	}
	return ended
}

func (p *pass) saveHabit(h *habit) {
	_, missed := p.nextStart(h)
	p.Exec(`INSERT INTO makespan_habit VALUES ($1, $2, $3, $4)
		ON CONFLICT (job) DO UPDATE SET missed_ms = excluded.missed_ms, lag_ms = excluded.lag_ms, runs = excluded.runs`,
		history.JobKey(h.job), history.Column(missed), int64(h.lag), h.encode())
}
