package app

import (
	"context"
	"math"
	"slices"

	"makespan/internal/advice"
	"makespan/internal/history"
	"makespan/internal/profile"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// Explained is a run's profile, with advice on it.
type Explained struct {
	*profile.Profile
	Advice *advice.Report
	// Others are some other selected runs.
	Others []*timeline.Header
	around []*timeline.Run
}

// Profile explains the latest selected run in the light of those around it.
func Profile(ctx context.Context, in Input, selection Selection, options profile.Options) (*Explained, error) {
	l, err := in.library(ctx)
	if err != nil {
		return nil, err
	}
	chosen, others, err := selection.choose(ctx, l)
	if err != nil {
		return nil, err
	}
	run, all, err := loadAmong(ctx, l, chosen)
	if err != nil {
		return nil, err
	}
	p := profile.Explain(run, all, options)
	return &Explained{p, advice.For(run, all, p), others, all}, nil
}

// Curve predicts the run on other numbers of threads. It is nil for one that cannot be modelled.
func (e *Explained) Curve() *simulate.WhatIf {
	model, err := (&Replay{Run: e.Run, Others: e.around}).Model(e.VCPUs, simulate.Options{})
	if err != nil {
		return nil
	}
	curve, _ := model.WhatIf(simulate.Changes{}, nil) // Only a change can be wrong.
	return curve
}

// Summaries profiles every selected run, oldest first, holding the tasks of only a few at a time.
func Summaries(ctx context.Context, in Input, selection Selection, options profile.Options) ([]*profile.Profile, error) {
	var summaries latest[*profile.Profile]
	err := in.each(ctx, selection, selection.Query(), func(run *timeline.Run) error {
		summary := profile.Summarise(run, options)
		summaries.add(&summary.Header, summary.Tasks, summary)
		return nil
	})
	return summaries.sorted(), err
}

// Night profiles together the runs in the selection's window.
func Night(ctx context.Context, in Input, selection Selection, options profile.Options) (*profile.Night, error) {
	since, until := timeline.At(selection.Since), timeline.At(selection.Until)
	// Runs just outside the window can have held the threads that one inside it waited for, or been due in it.
	nearby := selection.Period()
	if since.Known() {
		nearby.From = since.Add(-timeline.Day)
	}
	if until.Known() {
		nearby.To = until.Add(timeline.Day)
	}
	all, err := in.all(ctx, selection, history.Query{UnderWay: &nearby})
	if err != nil {
		return nil, err
	}
	selected := func(run *timeline.Header) bool {
		return selection.hasJob(run.Job) && profile.InNight(run, since, until.Or(math.MaxInt64))
	}
	if !slices.ContainsFunc(all, func(run *timeline.Run) bool { return selected(&run.Header) }) {
		return nil, selection.nothingIn(ctx, held(all))
	}
	return profile.OfNight(all, selected, since, until, options), nil
}

// Select returns every selected run, oldest first, or only the latest.
func Select(ctx context.Context, in Input, selection Selection, every bool) ([]*timeline.Run, error) {
	if every {
		return in.all(ctx, selection, selection.Query())
	}
	l, err := in.library(ctx)
	if err != nil {
		return nil, err
	}
	chosen, _, err := selection.choose(ctx, l)
	if err != nil {
		return nil, err
	}
	return l.load(ctx, []*history.Record{chosen})
}
