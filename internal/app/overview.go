package app

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"makespan/internal/alert"
	"makespan/internal/batch"
	"makespan/internal/history"
	"makespan/internal/phrase"
	"makespan/internal/profile"
	"makespan/internal/report"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// Bounds on what one view reads.
const (
	mostForecast   = 50
	mostNightTasks = 20_000
	mostNightRuns  = 20_000
	mostJobRuns    = 200
	growthRuns     = 5
	morningFor     = 10 * time.Second
)

// Overview answers the dashboard's questions about a store. It is safe for concurrent use.
type Overview struct {
	Store *history.Store
	Batch *batch.Settings
	Zone  *time.Location
	Now   func() time.Time

	mutex   sync.Mutex
	morning *report.Morning
	madeAt  time.Time
	change  int64
	// expected is kept by run, since a run's past does not change.
	expected map[int64]alert.Expectation
}

// Morning returns how the last day went. It is worked out again after any run changes, and otherwise every few seconds.
func (o *Overview) Morning(ctx context.Context) (*report.Morning, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	_, change, err := o.Store.Identity(ctx)
	if err != nil || (change == o.change && o.Now().Sub(o.madeAt) < morningFor) {
		return o.morning, err
	}
	now := timeline.At(o.Now())
	m := &report.Morning{Since: now.Add(-timeline.Day), Latest: timeline.NoTime, Sources: map[string]alert.Sight{}}
	for _, list := range []*[]report.Sighting{&m.Failed, &m.Recovered, &m.Late, &m.Slow, &m.Running} {
		*list = []report.Sighting{}
	}
	status, err := batch.ReadStatus(ctx, o.Store, o.Batch, "")
	if err != nil {
		return nil, err
	}
	alerts, err := alert.Unresolved(ctx, o.Store, m.Since, alert.Late, alert.Missed)
	if err != nil {
		return nil, err
	}
	err = o.Store.Read(ctx, func(s *history.Session) {
		for name, sight := range alert.Sights(s) {
			m.Sources[name] = *sight
		}
		for _, r := range s.Find(history.Query{Limit: 1}) {
			m.Latest = r.Began()
		}
		records := s.Find(history.Query{UnderWay: &history.Period{From: m.Since, To: timeline.NoTime}})
		o.expect(s, records)
		m.Runs = len(records)
		o.sort(s, m, records, status, now)
	})
	for _, a := range alerts {
		job := timeline.Job{Source: a.Source, Project: a.Project, Environment: a.Environment, Name: a.Job}
		if !slices.ContainsFunc(m.Late, func(s report.Sighting) bool { return phrase.Job(s.Job) == phrase.Job(job) && s.Source == job.Source }) {
			header := timeline.NewRun(timeline.Scheduler{}).Header
			header.Job = job
			m.Late = append(m.Late, report.Sighting{Header: &header, Finish: timeline.NoTime, Remark: a.Title})
		}
	}
	if err == nil {
		o.morning, o.change, o.madeAt = m, change, o.Now()
	}
	return m, err
}

func (o *Overview) expect(s *history.Session, records []*history.Record) {
	known := o.expected
	o.expected = map[int64]alert.Expectation{}
	unknown := slices.DeleteFunc(slices.Clone(records), func(r *history.Record) (isKnown bool) {
		o.expected[r.Key], isKnown = known[r.Key]
		return isKnown && o.expected[r.Key].Runs > 0
	})
	for i, e := range alert.Expect(s, o.Zone, unknown) {
		o.expected[unknown[i].Key] = e
	}
}

// sort puts the day's runs, the latest first, under what is to be said of them.
func (o *Overview) sort(s *history.Session, m *report.Morning, records []*history.Record, status *batch.Status, now timeline.Instant) {
	succeeded, listed := map[timeline.Job]bool{}, map[timeline.Job]bool{}
	for _, r := range slices.Backward(records) {
		e := o.expected[r.Key]
		sighting := report.Sighting{Header: &r.Header, Usual: e.Usual, Finish: timeline.NoTime}
		add := func(list *[]report.Sighting, remark string) {
			sighting.Remark = remark
			*list = append(*list, sighting)
		}
		if late := r.Start.Sub(r.Due); r.Due.Known() && r.Start.Known() && late >= 5*timeline.Minute {
			add(&m.Late, "started "+phrase.Duration(late)+" after it was due")
		}
		switch {
		case r.State.Faulty() && !listed[r.Job]:
			listed[r.Job] = true
			if succeeded[r.Job] {
				add(&m.Recovered, causeOf(s, r))
			} else {
				add(&m.Failed, causeOf(s, r))
			}
		case r.State == timeline.Skipped && !succeeded[r.Job] && r.Due.Known() && !listed[r.Job]:
			listed[r.Job] = true
			add(&m.Late, r.Message)
		case r.FinishedWell():
			if succeeded[r.Job] = true; e.Slow(r.Elapsed()) && r.Trigger != timeline.Manual {
				add(&m.Slow, "")
			}
		case r.State.Unfinished() && !r.End.Known():
			remark := r.State.String()
			if at := slices.IndexFunc(status.Runs, func(b batch.RunStatus) bool {
				return r.Source == batch.Source && b.Job == r.Name && fmt.Sprint(b.Run) == r.ID
			}); at >= 0 {
				sighting.Finish = status.Runs[at].Finish
			} else if r.State == timeline.Running && len(m.Running) < mostForecast {
				sighting.Finish = alert.Forecast(s, r, now)
			}
			// A run's last sight is when it last changed, and it has gone on since if its source still shows it.
			if sight, synced := m.Sources[r.Source]; synced {
				r.Seen = max(r.Seen, sight.Seen)
			}
			if r.State == timeline.Running && e.Runs > 0 && r.Elapsed() > e.Stuck {
				sighting.Finish, remark = timeline.NoTime, "✕ looks stuck"
			}
			add(&m.Running, remark)
		}
	}
}

func causeOf(s *history.Session, r *history.Record) string {
	var failures []profile.Failure
	s.Do(func() (err error) {
		failures, err = s.Tx.FailuresOf(s.Ctx, r)
		return err
	})
	if len(failures) == 0 || failures[0].Name == "" {
		return phrase.Shorten(r.Message, 200)
	}
	return phrase.ShortenName(failures[0].Name, 60) + ": " + cmp.Or(phrase.Shorten(failures[0].Message, 200), "no message was recorded")
}

// Night returns the runs under way in a window. Partial is set when they come without their tasks, for having too many.
func (o *Overview) Night(ctx context.Context, since, until timeline.Instant) (runs []*timeline.Run, partial bool, err error) {
	err = o.Store.Read(ctx, func(s *history.Session) {
		records, tasks := s.Find(history.Query{UnderWay: &history.Period{From: since, To: until - 1}, Limit: mostNightRuns}), 0
		for _, r := range records {
			tasks += r.Tasks + 30
		}
		if partial = tasks > mostNightTasks; !partial {
			runs = s.Load(records...)
			return
		}
		for _, r := range records {
			runs = append(runs, &timeline.Run{Header: r.Header})
		}
	})
	return runs, partial, err
}

// Job returns the history of the job with a key, or nil if it has no run.
func (o *Overview) Job(ctx context.Context, key int64) (h *report.JobHistory, err error) {
	err = o.Store.Read(ctx, func(s *history.Session) {
		job, known := s.Jobs()[key]
		records := s.Find(history.Query{Jobs: func(other timeline.Job) bool { return known && other == job }, Limit: mostJobRuns})
		if len(records) == 0 {
			return
		}
		h = &report.JobHistory{Runs: records, Expected: alert.Expect(s, o.Zone, records)}
		good := slices.DeleteFunc(slices.Clone(records), func(r *history.Record) bool { return !r.FinishedWell() || r.Trigger == timeline.Manual })
		var headers []*timeline.Header
		for _, r := range good {
			headers = append(headers, &r.Header)
		}
		h.Trend, h.Growing = simulate.TrendOf(headers, math.MaxInt32*timeline.Second), []profile.Growth{}
		if count := min(growthRuns, len(good)/2); count > 0 && good[len(good)-1].Tasks <= mostNightTasks {
			latest := good[len(good)-count:]
			first := slices.IndexFunc(good, func(r *history.Record) bool { return latest[0].Start.Sub(r.Start) <= 30*timeline.Day })
			first = min(first, len(good)-2*count)
			h.Growing = profile.Growing(s.Load(good[first:first+count]...), s.Load(latest...), 10)
		}
	})
	return h, err
}
