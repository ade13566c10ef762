// Package dbt reads dbt's run_results.json, with the dependencies in the manifest.json beside it.
package dbt

import (
	"context"

	"golang.org/x/sync/errgroup"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// Scheduler describes dbt.
var Scheduler = timeline.Scheduler{Name: "dbt", Order: timeline.FirstReady, Handover: 100, Remedies: &remedies}

// Format reads run_results.json, or the target folder that holds it.
var Format = source.Format{Scheduler: Scheduler, Title: "dbt's run_results.json", Recognises: recognises, Folder: pickFiles, Read: read}

func read(ctx context.Context, in *source.Input, emit source.Emit) error {
	if kind := artefactOf(in); kind != runResults {
		return passOver(in, kind)
	}
	var invocations []*invocation
	var project *manifest
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		invocations, err = decodeInvocations(ctx, in)
		return err
	})
	group.Go(func() error {
		_, err := in.Beside(manifestFile, func(beside *source.Input) (err error) {
			project, err = decodeManifest(ctx, beside)
			return err
		})
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	for _, each := range invocations {
		if err := emit(assemble(each, project)); err != nil {
			return err
		}
	}
	return nil
}
