package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"makespan/internal/alert"
	"makespan/internal/history"
	"makespan/internal/source"
	"makespan/internal/timeline"
)

// sourcesAtOnce keeps one silent source from holding up the rest, without reading so many that memory suffers.
const sourcesAtOnce = 4

// Progress returns what a source's first load reports its steps to. Warn and it are called from several goroutines.
type Progress func(source string) func(done, total int)

// Round is one sync of some sources.
type Round struct {
	Intake
	Sources  []Source
	Alerts   *Alerts
	Progress Progress
	// Again is set when another round follows within minutes.
	Again bool
}

// Sync pulls what is new from each source, and records the alerts that follow. One that fails does not stop the others.
func (r Round) Sync(ctx context.Context) ([]Outcome, error) {
	var judge func(context.Context, *history.Tx) error
	alerting := len(r.Alerts.Courier.Routes) > 0
	// A first load comes in no useful order, so it is judged once it is whole.
	if alerting && !slices.ContainsFunc(r.Sources, func(s Source) bool {
		cursor, _ := r.Store.Cursor(ctx, s.Name, s.settings) // pull reports the error
		return s.Err == nil && cursor.Position == ""
	}) {
		judge = r.Alerts.Watcher.JudgeRuns
	}
	feeds, looks := r.pullAll(ctx, judge)
	conclude := r.Alerts.Watcher.NoteLooks
	if alerting {
		conclude = r.Alerts.Watcher.Judge
	}
	return outcomesOf(feeds), r.Store.Update(ctx, func(tx *history.Tx) error { return conclude(ctx, tx, looks) })
}

var errRehearsed = errors.New("rolled back")

// Rehearse returns what Sync would store and send, and changes nothing.
func (r Round) Rehearse(ctx context.Context) (outcomes []Outcome, entries []alert.Entry, err error) {
	r.rehearsing = true
	feeds, looks := r.pullAll(ctx, nil)
	err = r.Store.Update(ctx, func(tx *history.Tx) (err error) {
		for _, f := range feeds {
			if f.Counts, err = tx.Put(ctx, f.writer.Live, f.held...); err != nil {
				return err
			}
		}
		entries, err = r.Alerts.Watcher.Rehearse(ctx, tx, looks)
		return cmp.Or(err, errRehearsed)
	})
	if errors.Is(err, errRehearsed) {
		err = nil
	}
	return outcomesOf(feeds), entries, err
}

func outcomesOf(feeds []*feed) (outcomes []Outcome) {
	for _, f := range feeds {
		outcomes = append(outcomes, f.Outcome)
	}
	return outcomes
}

func (r Round) pullAll(ctx context.Context, then func(context.Context, *history.Tx) error) ([]*feed, []alert.Look) {
	feeds, looks := make([]*feed, len(r.Sources)), make([]alert.Look, len(r.Sources))
	var group errgroup.Group
	group.SetLimit(sourcesAtOnce)
	for n, s := range r.Sources {
		group.Go(func() error {
			f, began := r.feed(s.Name), timeline.At(time.Now())
			f.writer.Live, f.writer.Then = s.live, then
			failure := f.pull(ctx, s, r.Progress)
			f.finish(ctx, failure)
			f.Err = s.forUser(f.Err)
			feeds[n], looks[n] = f, alert.Look{Source: s.Name, At: began, Err: f.Err, Again: r.Again}
			if failure != nil && s.Err == nil && errors.Is(f.Err, failure) && r.Alerts.Watcher.Sources[s.Name].Off.Cover(began) {
				f.Off, f.Err = true, nil
			}
			return nil
		})
	}
	_ = group.Wait() // each outcome has its own error
	return feeds, looks
}

func (f *feed) pull(ctx context.Context, s Source, progress Progress) error {
	if s.Err != nil {
		return s.Err
	}
	cursor, err := f.Store.Cursor(ctx, s.Name, s.settings)
	if err != nil {
		return err
	}
	unfinished, err := f.Store.Find(ctx, history.Query{Unfinished: true, Jobs: func(job timeline.Job) bool { return job.Source == s.Name }})
	if err != nil {
		return err
	}
	now := time.Now()
	pull := source.Pull{
		Cursor: cursor.Position, Now: timeline.At(now), Since: max(timeline.At(now.Add(-s.lookback)), f.KeepFrom),
		Emit: func(run *timeline.Run) error { return f.add(ctx, run) },
		Advance: func(position string) error {
			if cursor.Position = position; f.rehearsing {
				return nil
			}
			_, err := f.writer.Flush(ctx, new(cursor))
			return err
		},
		Gone:     func(gone *timeline.Header) error { return f.forget(ctx, unfinished, gone) },
		Progress: func(int, int) {},
	}
	for _, record := range unfinished {
		pull.Unfinished = append(pull.Unfinished, record.Header)
	}
	if cursor.Position == "" {
		pull.Progress = progress(s.Name)
	}
	return s.connector.Sync(ctx, pull)
}

func (f *feed) forget(ctx context.Context, unfinished []*history.Record, gone *timeline.Header) error {
	records := slices.DeleteFunc(slices.Clone(unfinished), func(r *history.Record) bool { return r.Header.Key() != gone.Key() })
	runs, err := stored{f.Store}.load(ctx, records)
	for _, run := range runs {
		if !run.End.Known() {
			run.Forget()
			run.Warnings = nil
			err = cmp.Or(err, f.add(ctx, run))
		}
	}
	return err
}
