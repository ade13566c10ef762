package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"makespan/internal/history"
	"makespan/internal/source"
	"makespan/internal/timeline"
)

// sourcesAtOnce keeps one silent source from holding up the rest, without reading so many that memory suffers.
const sourcesAtOnce = 4

// Progress returns what a source's first load reports its steps to. Warn and it are called from several goroutines.
type Progress func(source string) func(done, total int)

// Sync pulls what is new from each source. One that fails does not stop the others.
func (i Intake) Sync(ctx context.Context, sources []Source, progress Progress) []Outcome {
	outcomes := make([]Outcome, len(sources))
	var group errgroup.Group
	group.SetLimit(sourcesAtOnce)
	for n, s := range sources {
		group.Go(func() error {
			f := i.feed(s.Name)
			f.writer.Live = s.live
			outcomes[n] = f.finish(ctx, f.pull(ctx, s, progress))
			outcomes[n].Err = s.forUser(outcomes[n].Err)
			return nil
		})
	}
	_ = group.Wait() // each outcome has its own error
	return outcomes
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
			cursor.Position = position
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
