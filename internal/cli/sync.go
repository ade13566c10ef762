package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"makespan/internal/app"
	"makespan/internal/config"
	"makespan/internal/phrase"
)

type syncFlags struct {
	store  storeFlags
	output outputFlags
	source string
}

func syncCommand(c console) *cobra.Command {
	var f syncFlags
	command := &cobra.Command{
		Use:   "sync",
		Short: "Pull what is new from each configured source",
		Long: `Pull what is new from each configured source into the store, then export it if that is configured.

A source that is down does not stop the others, but makes the exit status 1. It is safe to stop a sync
at any moment, and to run two at once.`,
		Args: cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error { return f.run(ctx, c) }),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.source, "source", "", "sync only the source of this `name`")
	f.output.registerFormat(flags, "text", "json")
	f.store.register(flags)
	return command
}

func (f *syncFlags) run(ctx context.Context, c console) error {
	if err := f.output.resolve(nil); err != nil {
		return err
	}
	configuration, err := config.Load(f.store.config)
	if err != nil {
		return err
	}
	var mutex sync.Mutex
	var warnings []string
	sources, err := app.Sources(configuration, f.source, func(warning string) {
		mutex.Lock()
		defer mutex.Unlock()
		warnings = append(warnings, warning)
	})
	if err != nil {
		return err
	}
	if len(sources) == 0 {
		return errors.New("no source is configured; makespan init writes a configuration to fill in")
	}
	return f.store.open(ctx, configuration, true, func(w workspace) error {
		var outcomes []app.Outcome
		failures := []error{w.intake(ctx, c, func(intake app.Intake) {
			progress, done := firstLoadProgress(c)
			outcomes = intake.Sync(ctx, sources, progress)
			done()
			c.warnAll(warnings)
		})}
		for _, outcome := range outcomes {
			if failures = append(failures, printOutcome(c, f.output.format, outcome)); outcome.Err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", outcome.Source, outcome.Err))
			}
		}
		folder, format, err := w.ExportTo()
		if err == nil && folder != "" {
			_, err = app.Export(ctx, w.store, folder, format)
		}
		return errors.Join(append(failures, err)...)
	})
}

// firstLoadProgress draws a bar for each source that asks for one, on a terminal only.
func firstLoadProgress(c console) (progress app.Progress, done func()) {
	if _, interactive := terminal(c.stderr); !interactive {
		return func(string) func(int, int) { return func(int, int) {} }, func() {}
	}
	bars := mpb.New(mpb.WithOutput(c.stderr), mpb.WithWidth(60))
	return func(source string) func(done, total int) {
		bar := bars.AddBar(0, mpb.PrependDecorators(decor.Name(phrase.OneLine(source)+": first load ")), mpb.AppendDecorators(decor.CountersNoUnit("%d of %d")))
		return func(done, total int) {
			bar.SetTotal(int64(total), false)
			bar.SetCurrent(int64(done))
		}
	}, bars.Shutdown
}
