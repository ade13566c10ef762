package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"makespan/internal/app"
	"makespan/internal/batch"
	"makespan/internal/config"
	"makespan/internal/phrase"
	"makespan/internal/report"
	"makespan/internal/timeline"
)

func batchCommand(c console) *cobra.Command {
	return group("batch", "Run batch jobs, in the foreground or on servers",
		batchRunCommand(c), batchServerCommand(c), batchStartCommand(c, false), batchStartCommand(c, true), batchCancelCommand(c),
		batchHoldCommand(c, true), batchHoldCommand(c, false), batchStatusCommand(c), batchOutputCommand(c))
}

// withBatch opens the batch for the length of use. It refuses a job that is not configured before it makes a store.
// A fault in the jobs goes to tolerate, if that is given: servers carry on after a bad edit, and must stay under control.
func (f *storeFlags) withBatch(ctx context.Context, job string, tolerate func(string), use func(*app.Batch, *batch.Job) error) error {
	configuration, err := config.Load(f.config)
	if err != nil {
		return err
	}
	if len(configuration.Jobs)+len(configuration.Servers) == 0 {
		return errors.New("no job is configured; add some under jobs in " + config.DefaultPath)
	}
	settings, err := configuration.Batch()
	if err != nil {
		if err = fmt.Errorf("%s: %w", configuration.Path, err); tolerate == nil || settings == nil {
			return err
		}
		tolerate(err.Error())
	}
	var named *batch.Job
	if job != "" {
		if named, err = settings.Job(job); err != nil {
			return err
		}
	}
	return f.open(ctx, configuration, true, func(w workspace) error {
		b, err := app.OpenBatch(ctx, configuration, settings, w.store)
		if err != nil {
			return err
		}
		defer b.Close()
		return use(b, named)
	})
}

// jobCommand is a command on one job.
func jobCommand(use, short string, tolerate func(string), run func(context.Context, *app.Batch, *batch.Job) error) *cobra.Command {
	var store storeFlags
	command := &cobra.Command{Use: use + " JOB", Short: short, Args: cobra.ExactArgs(1), RunE: action(func(ctx context.Context, args []string) error {
		if args[0] == "" {
			return usagef("the job's name is empty")
		}
		return store.withBatch(ctx, args[0], tolerate, func(b *app.Batch, job *batch.Job) error { return run(ctx, b, job) })
	})}
	store.register(command.Flags())
	return command
}

// trigger is Manual for a command that a person typed. One from cron or a script is alerted on like any other.
func (c console) trigger() timeline.Trigger {
	if _, typed := terminal(c.stdin); typed {
		return timeline.Manual
	}
	return timeline.API
}

func batchStartCommand(c console, restart bool) *cobra.Command {
	use, short := "start", "Queue a run of a job for the servers"
	if restart {
		use, short = "restart", "Queue a run of what did not succeed in a job's latest run"
	}
	return jobCommand(use, short, nil, func(ctx context.Context, b *app.Batch, job *batch.Job) error {
		number, served, err := b.Start(ctx, b.Settings.Watcher, batch.Request{Job: job, Trigger: c.trigger(), Restart: restart})
		if err != nil {
			return err
		}
		if fmt.Fprintf(c.stdout, "Run %d of %s is queued.\n", number, phrase.OneLine(job.Name)); !served {
			c.warn("no server of the group " + job.Group + " is running; makespan batch server starts one")
		}
		return nil
	})
}

func batchCancelCommand(c console) *cobra.Command {
	var store storeFlags
	var number int64
	command := &cobra.Command{
		Use:   "cancel JOB",
		Short: "Cancel a job's runs under way, and end their processes",
		Args:  cobra.ExactArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			// A run goes on when its job is renamed or removed, so the name need not be configured.
			job := args[0]
			return store.withBatch(ctx, "", c.warn, func(b *app.Batch, _ *batch.Job) error {
				numbers, err := b.Cancel(ctx, b.Settings.Watcher, job, number)
				for _, number := range numbers {
					fmt.Fprintf(c.stdout, "Run %d of %s is being cancelled.\n", number, phrase.OneLine(job))
				}
				if err != nil || len(numbers) > 0 {
					return err
				}
				if _, err := b.Settings.Job(job); err != nil {
					return err
				}
				if number != 0 {
					return fmt.Errorf("run %d of %s is not under way", number, job)
				}
				return fmt.Errorf("no run of %s is under way", job)
			})
		}),
	}
	command.Flags().Int64Var(&number, "run", 0, "only the run with this `number`")
	store.register(command.Flags())
	return command
}

func batchHoldCommand(c console, held bool) *cobra.Command {
	use, short, done := "release", "Let a job that is held go on", "is released."
	if held {
		use, short, done = "hold", "Start no run or task of a job until it is released", "is held. Tasks that are running go on."
	}
	return jobCommand(use, short, c.warn, func(ctx context.Context, b *app.Batch, job *batch.Job) error {
		err := b.Hold(ctx, job.Name, held)
		if err == nil {
			fmt.Fprintln(c.stdout, phrase.OneLine(job.Name), done)
		}
		return err
	})
}

func batchStatusCommand(c console) *cobra.Command {
	var store storeFlags
	var output outputFlags
	var top int
	command := &cobra.Command{
		Use:   "status [JOB]",
		Short: "Show the servers, each run's predicted finish, and why each task waits",
		Args:  cobra.MaximumNArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			if err := output.resolve(nil); err != nil {
				return err
			}
			job := strings.Join(args, "")
			faulty := false
			tolerate := func(fault string) { faulty = true; c.warn(fault) }
			return store.withBatch(ctx, job, tolerate, func(b *app.Batch, _ *batch.Job) error {
				if faulty {
					b.Settings.Jobs = nil // Their times are not the ones that the servers keep to.
				}
				status, err := batch.ReadStatus(ctx, b.Store, b.Settings, job)
				if err != nil {
					return err
				}
				return output.write(c, func(w io.Writer) error {
					return report.BatchStatus(w, output.format, status, top, output.options(c, b.Settings.Zone))
				})
			})
		}),
	}
	command.Flags().IntVar(&top, "top", 15, "`number` of a run's reasons for waiting to show as text; 0 for all")
	output.register(command.Flags(), "text", "json")
	store.register(command.Flags())
	return command
}

func batchOutputCommand(c console) *cobra.Command {
	var store storeFlags
	var output outputFlags
	var number int64
	var attempt int
	command := &cobra.Command{
		Use:     "output JOB [TASK]",
		Short:   "Show what each attempt of a run wrote",
		Example: "  makespan batch output nightly\n  makespan batch output nightly extract --run 12 --attempt 2",
		Args:    cobra.RangeArgs(1, 2),
		RunE: action(func(ctx context.Context, args []string) error {
			if err := output.resolve(nil); err != nil {
				return err
			}
			return store.with(ctx, false, func(w workspace) error {
				zone, err := w.Zone()
				var found []batch.Output
				tasks := map[string]bool{}
				err = cmp.Or(err, batch.Outputs(ctx, w.store, args[0], number, func(o batch.Output) {
					name, _, _ := strings.Cut(strings.TrimSuffix(o.Task, " (list)"), "[")
					tasks[name] = true
					if (len(args) == 1 || o.Task == args[1] || name == args[1]) && (attempt == 0 || attempt == o.Attempt) {
						found = append(found, o)
					}
				}))
				if err == nil && len(found) == 0 {
					err = fmt.Errorf("that run has no such attempt; of its tasks, %s started", cmp.Or(phrase.List(slices.Sorted(maps.Keys(tasks))), "none"))
				}
				if err != nil {
					return err
				}
				return output.write(c, func(w io.Writer) error {
					return report.BatchOutput(w, output.format, found, output.options(c, cmp.Or(zone, time.UTC)))
				})
			})
		}),
	}
	command.Flags().Int64Var(&number, "run", 0, "the run with this `number` (default the latest)")
	command.Flags().IntVar(&attempt, "attempt", 0, "only the attempt with this `number`")
	output.register(command.Flags(), "text", "json")
	store.register(command.Flags())
	return command
}
