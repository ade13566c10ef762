package app

import (
	"context"
	"slices"

	"makespan/internal/profile"
	"makespan/internal/source"
	"makespan/internal/source/matillion"
	"makespan/internal/source/rest"
	"makespan/internal/timeline"
)

// LiveMatillion returns one run from a Matillion instance, and the runs around it that help to explain it.
func LiveMatillion(connection rest.Connection, id string, options source.Options) Input {
	return Input{Runs: func(ctx context.Context, emit source.Emit) error {
		client, err := matillion.NewClient(connection, options)
		if err != nil {
			return err
		}
		run, err := client.Run(ctx, id)
		if err != nil {
			return err
		}
		related, err := neighbours(ctx, client, run)
		if err != nil {
			run.Warn("the runs around it could not be read, so none can be named as the cause of a wait: %v", err)
		}
		for _, each := range append(related, run) {
			if err := emit(each); err != nil {
				return err
			}
		}
		return nil
	}}
}

func neighbours(ctx context.Context, client *matillion.Client, run *timeline.Run) ([]*timeline.Run, error) {
	if !run.Start.Known() {
		return nil, nil
	}
	var overlapping, alike []*timeline.Run
	keep := func(other *timeline.Run) error {
		if profile.SharesLocks(&run.Header, &other.Header) {
			overlapping = append(overlapping, other)
		} else if profile.SharesStructure(&run.Header, &other.Header) {
			alike = profile.Nearest(&run.Header, append(alike, other), profile.MaxPeers)
		}
		return nil
	}
	// Going back half a day more than the client's margin finds the previous run of a nightly job.
	err := client.Ended(ctx, run.Namespace, run.Project, run.Start.Add(-12*timeline.Hour), run.Horizon(), keep)
	if err == nil {
		err = client.Running(ctx, run.Namespace, run.Project, keep)
	}
	return slices.Concat(overlapping, alike), err
}
