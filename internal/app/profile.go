package app

import (
	"context"

	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// Profile explains the latest selected run in the light of all the others. It also returns the other selected runs.
func Profile(ctx context.Context, runs Runs, selection Selection, options profile.Options) (*profile.Profile, []*timeline.Header, error) {
	all, err := runs.load(ctx)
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
	var passedOver latest[*timeline.Header]
	err := runs(ctx, func(run *timeline.Run) error {
		if selection.Matches(&run.Header) {
			summary := profile.Summarise(run, options)
			summaries.add(&summary.Header, summary)
		} else if len(summaries.entries) == 0 {
			header := run.Header
			passedOver.add(&header, &header)
		}
		return nil
	})
	if err == nil && len(summaries.entries) == 0 {
		err = selection.nothingIn(passedOver.sorted())
	}
	return summaries.sorted(), err
}
