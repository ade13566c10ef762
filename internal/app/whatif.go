package app

import (
	"context"
	"slices"

	"makespan/internal/history"
	"makespan/internal/hostload"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// trendRuns is how many of a job's latest runs its trend is fitted to.
const trendRuns = 400

// Replay is a selected run, ready to be modelled.
type Replay struct {
	Run *timeline.Run
	// Others are the runs that help to model it, and Earlier the job's successful runs up to it, oldest first.
	Others  []*timeline.Run
	Earlier []*timeline.Header
	// Load, if asked for, is all that its source ran in the months around it, to set against the hosts' metrics.
	Load []*timeline.Run
}

// ToReplay returns the latest selected run that has ended, with its history.
func ToReplay(ctx context.Context, in Input, selection Selection, withLoad bool) (*Replay, error) {
	l, err := in.library(ctx)
	if err != nil {
		return nil, err
	}
	chosen, _, err := selection.choose(ctx, l)
	if err == nil && !chosen.End.Known() && selection.Run == "" {
		query := selection.Query()
		query.Limit, query.States = 1, notFaulted
		var ended []*history.Record
		if ended, err = l.Find(ctx, query); len(ended) > 0 {
			chosen = ended[0]
		}
	}
	if err != nil {
		return nil, err
	}
	run, all, err := loadAmong(ctx, l, chosen)
	if err != nil {
		return nil, err
	}
	earlier, err := l.Find(ctx, history.Query{
		Jobs: func(job timeline.Job) bool { return job == chosen.Job }, States: notFaulted,
		Began: &history.Period{From: timeline.NoTime, To: chosen.Began()}, Limit: trendRuns,
	})
	r := &Replay{Run: run, Others: all}
	for _, record := range slices.DeleteFunc(earlier, func(r *history.Record) bool { return !r.Start.Known() }) {
		r.Earlier = append(r.Earlier, &record.Header)
	}
	if err != nil || !withLoad {
		return r, err
	}
	around, err := l.Find(ctx, history.Query{
		Jobs:  func(job timeline.Job) bool { return job.Source == chosen.Source },
		Began: &history.Period{From: chosen.Began().Add(-hostload.Period), To: chosen.Began().Add(hostload.Period)},
	})
	if err == nil {
		r.Load, err = l.load(ctx, around)
	}
	return r, err
}

// Model calibrates the simulator. VCPUs is the size of the server, or 0.
func (r *Replay) Model(vcpus int, options simulate.Options) (*simulate.Model, error) {
	if options.Threads == 0 {
		options.Threads = vcpus * r.Run.Scheduler.ThreadsPerCPU
	}
	return simulate.Calibrate(r.Run, r.Others, options)
}
