package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"makespan/internal/app"
	"makespan/internal/config"
	"makespan/internal/history"
	"makespan/internal/phrase"
)

type syncFlags struct {
	store  storeFlags
	output outputFlags
	source string
	every  string
	dryRun bool
}

func syncCommand(c console) *cobra.Command {
	var f syncFlags
	command := &cobra.Command{
		Use:   "sync",
		Short: "Pull what is new from each configured source, and send alerts",
		Long: `Pull what is new from each configured source into the store, send the alerts that follow, then export
if that is configured.

A source that is down does not stop the others, but makes the exit status 1, as does an alert that
remains undelivered. It is safe to stop a sync at any moment, and to run two at once.`,
		Example: "  makespan sync --dry-run\n  makespan sync --every 1m",
		Args:    cobra.NoArgs,
		RunE:    action(func(ctx context.Context, _ []string) error { return f.run(ctx, c) }),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.source, "source", "", "sync only the source of this `name`")
	flags.StringVar(&f.every, "every", "", "keep running, and sync at this `interval`, such as 1m")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show what would be stored and sent, and change nothing")
	excludes(command, "every", "dry-run")
	f.output.registerFormat(flags, "text", "json")
	f.store.register(flags)
	return command
}

func (f *syncFlags) run(ctx context.Context, c console) error {
	every, ok := config.ParseDuration(f.every)
	if f.every != "" && (!ok || every < time.Second) {
		return usagef("--every %q is not a length of time of a second or more, such as 1m", f.every)
	}
	if err := f.output.resolve(nil); err != nil {
		return err
	}
	configuration, err := config.Load(f.store.config)
	if err != nil {
		return err
	}
	s, err := newSyncer(c, configuration, f.source, f.output.format)
	switch {
	case err != nil:
		return err
	case len(s.Sources) == 0 && len(configuration.Channels) == 0:
		return errors.New("no source is configured; makespan init writes a configuration to fill in")
	case f.dryRun:
		defer outliveReaders()() // It may have a temporary store to remove.
		return abandonable(func(ctx context.Context, _ []string) error { return f.rehearse(ctx, s, configuration) })(ctx, nil)
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	return f.store.open(ctx, configuration, true, func(w workspace) error {
		closeQueue, err := s.Alerts.Open(ctx, w.store)
		if err != nil {
			return err
		}
		defer closeQueue()
		if every > 0 {
			return s.repeat(ctx, w, every)
		}
		return errors.Join(s.pull(ctx, w), s.deliver(ctx), s.export(ctx, w))
	})
}

func (f *syncFlags) rehearse(ctx context.Context, s *syncer, configuration *config.Config) error {
	err := f.store.open(ctx, configuration, false, func(w workspace) error { return s.rehearse(ctx, w) })
	if !errors.Is(err, history.ErrNoStore) {
		return err
	}
	folder, err := os.MkdirTemp("", "makespan")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	empty := storeFlags{store: filepath.Join(folder, config.DefaultStore)}
	return empty.open(ctx, configuration, true, func(w workspace) error { return s.rehearse(ctx, w) })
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
