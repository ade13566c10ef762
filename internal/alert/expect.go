package alert

import (
	"time"

	"makespan/internal/alert/learn"
	"makespan/internal/history"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// Expectation is how long a run should take. Its zero value is for one with too little history.
type Expectation struct{ learn.Length }

// Slow reports whether a length is unusually great, and by enough to be worth anyone's time.
func (e Expectation) Slow(elapsed timeline.Millis) bool {
	return e.Runs > 0 && elapsed > e.High && elapsed-e.Usual >= noticeable
}

// Expect returns what the rules would expect of each run, from the runs of its job before it. It changes nothing.
func Expect(s *history.Session, zone *time.Location, runs []*history.Record) []Expectation {
	p := &pass{Watcher: &Watcher{Zone: zone}, Session: s}
	expectations, habits := make([]Expectation, len(runs)), map[timeline.Job]*habit{}
	for i, r := range runs {
		h := habits[r.Job]
		if h == nil {
			// The rules keep a habit only where there is a channel.
			if h = p.habitOf(r.Job); len(h.runs) == 0 || (r.End.Known() && h.runs[len(h.runs)-1].Start < r.Began()) {
				p.relearn(h)
			}
			habits[r.Job] = h
		}
		if length, known := p.length(h, &r.Header); known {
			expectations[i].Length = length
		}
	}
	return expectations
}

// Forecast predicts the end of a run under way. It is NoTime without three runs to go by, or one that is large.
func Forecast(s *history.Session, record *history.Record, now timeline.Instant) timeline.Instant {
	loaded, usual := s.Load(record), s.Usual(&record.Header, forecastRuns)
	if len(loaded) == 0 || len(usual) == 0 || (len(usual) < 3 && record.Tasks < 10_000) {
		return timeline.NoTime
	}
	return profile.Forecast(loaded[0], usual, now)
}
