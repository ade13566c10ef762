package app

import (
	"context"
	"math"
	"slices"

	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// Profile explains the latest selected run in the light of all the others. It also returns the other selected runs.
func Profile(ctx context.Context, runs Runs, selection Selection, options profile.Options) (*profile.Profile, []*timeline.Header, error) {
	all, err := runs.load(ctx, selection, func(*timeline.Header) bool { return true })
	if err != nil {
		return nil, nil, err
	}
	chosen, others, err := selection.choose(all)
	if err != nil {
		return nil, nil, err
	}
	return profile.Explain(chosen, all, options), others, nil
}

// Summaries profiles every selected run, oldest first, holding the tasks of only a few at a time.
func Summaries(ctx context.Context, runs Runs, selection Selection, options profile.Options) ([]*profile.Profile, error) {
	var summaries latest[*profile.Profile]
	err := runs.each(ctx, selection, selection.Matches, func(run *timeline.Run) error {
		summary := profile.Summarise(run, options)
		summaries.add(&summary.Header, summary)
		return nil
	})
	return summaries.sorted(), err
}

// Night profiles together the runs in the selection's window.
func Night(ctx context.Context, runs Runs, selection Selection, options profile.Options) (*profile.Night, error) {
	since, until := timeline.At(selection.Since), timeline.At(selection.Until)
	// Runs just outside the window can have held the threads that one inside it waited for.
	nearby := func(run *timeline.Header) bool {
		return profile.InNight(run, max(since, math.MinInt64/2).Add(-timeline.Day), until.Or(math.MaxInt64/2).Add(timeline.Day))
	}
	all, err := runs.load(ctx, selection, nearby)
	if err != nil {
		return nil, err
	}
	selected := func(run *timeline.Header) bool {
		return selection.names(run) && profile.InNight(run, since, until.Or(math.MaxInt64))
	}
	if !slices.ContainsFunc(all, func(run *timeline.Run) bool { return selected(&run.Header) }) {
		return nil, selection.nothingIn(headersOf(all))
	}
	return profile.OfNight(all, selected, since, until, options), nil
}

// Select returns every selected run, oldest first, or only the latest.
func Select(ctx context.Context, runs Runs, selection Selection, every bool) ([]*timeline.Run, error) {
	all, err := runs.load(ctx, selection, selection.Matches)
	if err != nil || every {
		return all, err
	}
	chosen, _, err := selection.choose(all)
	return []*timeline.Run{chosen}, err
}
