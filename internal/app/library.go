package app

import (
	"context"
	"errors"
	"slices"

	"makespan/internal/history"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// notFaulted are the states of a run that can stand for its job. Some histories record no state.
var notFaulted = []timeline.State{timeline.Succeeded, timeline.Unknown}

// A library finds runs by their headers, and gives the tasks of only those that are asked for.
type library interface {
	Find(ctx context.Context, query history.Query) ([]*history.Record, error)
	load(ctx context.Context, records []*history.Record) ([]*timeline.Run, error)
}

func (in Input) library(ctx context.Context) (library, error) {
	if in.Store != nil {
		return stored{in.Store}, nil
	}
	runs, err := in.all(ctx, Selection{}, history.Query{})
	return held(runs), err
}

type stored struct{ *history.Store }

func (s stored) load(ctx context.Context, records []*history.Record) (runs []*timeline.Run, err error) {
	err = s.Load(ctx, records, func(_ *history.Record, run *timeline.Run) error {
		runs = append(runs, run)
		return nil
	})
	return runs, err
}

// held are runs in memory, whose records' keys are their indexes.
type held []*timeline.Run

func (h held) Find(_ context.Context, query history.Query) (records []*history.Record, _ error) {
	for i, run := range h {
		if query.Matches(&run.Header) {
			records = append(records, &history.Record{Header: run.Header, Key: int64(i), Tasks: len(run.Tasks)})
		}
		if query.Limit > 0 && len(records) > 4*query.Limit {
			records = query.Arrange(records)
		}
	}
	return query.Arrange(records), nil
}

func (h held) load(_ context.Context, records []*history.Record) (runs []*timeline.Run, _ error) {
	for _, record := range records {
		runs = append(runs, h[record.Key])
	}
	return runs, nil
}

// around returns up to count of a query's runs from before an instant, and as many from then on.
func around(ctx context.Context, l library, query history.Query, at timeline.Instant, count int) ([]*history.Record, error) {
	query.Limit, query.Began = count, &history.Period{From: timeline.NoTime, To: at.Or(0) - 1}
	before, err := l.Find(ctx, query)
	if err != nil {
		return nil, err
	}
	query.Limit, query.Began, query.Earliest = count+1, &history.Period{From: at, To: timeline.NoTime}, true
	after, err := l.Find(ctx, query)
	return append(before, after...), err
}

// related returns the runs that help to explain one: the nearest of its job, and those that could have held its locks.
func related(ctx context.Context, l library, run *history.Record) ([]*history.Record, error) {
	alike, err := around(ctx, l, history.Query{Jobs: func(job timeline.Job) bool {
		job.Environment = run.Environment
		return job == run.Job
	}}, run.Began(), profile.MaxPeers)
	alike = slices.DeleteFunc(alike, func(other *history.Record) bool { return other.Key == run.Key })
	alike = profile.Nearest(&run.Header, alike, profile.MaxPeers)
	tasks := 0
	alike = slices.DeleteFunc(alike, func(other *history.Record) bool {
		tasks += other.Tasks
		return tasks-other.Tasks >= profile.MaxPeerTasks
	})
	if err != nil || run.Scheduler.LockNoun == "" {
		return alike, err
	}
	overlapping, err := l.Find(ctx, history.Query{UnderWay: &history.Period{From: run.Began(), To: run.Horizon()}})
	return append(alike, slices.DeleteFunc(overlapping, func(other *history.Record) bool { return !profile.SharesLocks(&run.Header, &other.Header) })...), err
}

// loadAmong returns a run, and all those that help to explain it, itself included.
func loadAmong(ctx context.Context, l library, chosen *history.Record) (*timeline.Run, []*timeline.Run, error) {
	neighbours, err := related(ctx, l, chosen)
	if err != nil {
		return nil, nil, err
	}
	runs, all, err := loadOnce(ctx, l, append(neighbours, chosen)...)
	return runs[chosen.Key], all, err
}

// loadOnce loads each of the records once, and returns the runs by their keys.
func loadOnce(ctx context.Context, l library, records ...*history.Record) (map[int64]*timeline.Run, []*timeline.Run, error) {
	byKey := map[int64]*timeline.Run{}
	records = slices.DeleteFunc(slices.Clone(records), func(r *history.Record) bool {
		_, repeated := byKey[r.Key]
		byKey[r.Key] = nil
		return repeated
	})
	runs, err := l.load(ctx, records)
	if err == nil && len(runs) < len(records) {
		err = errors.New("runs were deleted from the store while they were being read; try again")
	}
	for i, run := range runs {
		byKey[records[i].Key] = run
	}
	return byKey, runs, err
}
