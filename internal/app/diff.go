package app

import (
	"context"
	"slices"

	"makespan/internal/history"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// Diff compares the latest selected run with its job's usual runs or, given an id, with that run.
func Diff(ctx context.Context, in Input, selection Selection, against string, options profile.Options) (*profile.Difference, error) {
	l, err := in.library(ctx)
	if err != nil {
		return nil, err
	}
	chosen, _, err := selection.choose(ctx, l)
	if err != nil {
		return nil, err
	}
	usual, err := usualRuns(ctx, l, chosen)
	if err != nil {
		return nil, err
	}
	baseline, err := baselineOf(ctx, l, chosen, usual, against)
	if err != nil {
		return nil, err
	}
	neighbours, err := related(ctx, l, chosen)
	if err != nil {
		return nil, err
	}
	runs, all, err := loadOnce(ctx, l, slices.Concat([]*history.Record{chosen}, baseline, usual, neighbours)...)
	if err != nil {
		return nil, err
	}
	var baselineRuns []*timeline.Run
	for _, record := range baseline {
		baselineRuns = append(baselineRuns, runs[record.Key])
	}
	return profile.Compare(runs[chosen.Key], baselineRuns, all, options), nil
}

func usualRuns(ctx context.Context, l library, run *history.Record) ([]*history.Record, error) {
	records, err := around(ctx, l, history.Query{
		Jobs: func(job timeline.Job) bool { return job == run.Job }, States: notFaulted,
	}, run.Began(), profile.UsualRuns)
	var candidates []*timeline.Header
	for _, record := range records {
		if record.Key != run.Key {
			candidates = append(candidates, &record.Header)
		}
	}
	usual := profile.Usual(&run.Header, candidates)
	return slices.DeleteFunc(records, func(record *history.Record) bool { return !slices.Contains(usual, &record.Header) }), err
}

func baselineOf(ctx context.Context, l library, run *history.Record, usual []*history.Record, against string) ([]*history.Record, error) {
	if against == "" && len(usual) > 0 {
		return usual, nil
	}
	records, err := l.Find(ctx, history.Query{ID: against, Limit: 50})
	others := slices.DeleteFunc(slices.Clone(records), func(other *history.Record) bool { return other.Key == run.Key })
	ofJob := slices.DeleteFunc(slices.Clone(others), func(other *history.Record) bool { return other.Job != run.Job })
	_, isStore := l.(stored)
	switch {
	case err != nil:
		return nil, err
	case against != "" && len(ofJob) == 1:
		return ofJob, nil
	case len(others) == 1 && (against != "" || !isStore): // two files given together are meant to be compared
		return others, nil
	case against == "":
		return nil, unanswerable("no other run of %s succeeded in the same environment, so there is no usual one; name a run with --against", run.Name)
	case len(others) > 1:
		return nil, unanswerable("several runs have the id %s: %s", against, describe(others))
	case len(records) > 0:
		return nil, unanswerable("run %s would be compared with itself; choose the other with --run", against)
	}
	return nil, Selection{Run: against}.nothingIn(ctx, l)
}
