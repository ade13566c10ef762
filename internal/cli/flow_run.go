package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"makespan/internal/app"
	"makespan/internal/config"
	"makespan/internal/flow"
	"makespan/internal/phrase"
	"makespan/internal/report"
	"makespan/internal/timeline"
)

type flowRunFlags struct {
	flow.Options
	store           storeFlags
	output          outputFlags
	threads, divide int
}

func flowRunCommand(c console) *cobra.Command {
	var f flowRunFlags
	command := &cobra.Command{
		Use:   "run FILE",
		Short: "Run a data flow, or go on with one that was interrupted",
		Long: `Run a data flow, and record it in the store as a run.

The destination changes only when the whole flow has succeeded. After an interruption, the same
command goes on from the partitions that were done.`,
		Example: "  makespan flow run examples/flow/customers.yaml",
		Args:    cobra.ExactArgs(1),
		RunE:    action(func(ctx context.Context, args []string) error { return f.run(ctx, c, args[0]) }),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.IntVar(&f.threads, "threads", 0, "`number` of threads, instead of the flow's")
	flags.BoolVar(&f.Fresh, "fresh", false, "start over, even if an interrupted run could be resumed")
	flags.StringVar(&f.Occasion, "occasion", "", "`text`, such as the date, that tells scheduled runs apart; only the same one is resumed")
	flags.IntVar(&f.divide, "divide", 0, "only write this `number` of shares, for a batch server")
	flags.Lookup("divide").Hidden = true
	f.output.registerFormat(flags, "text", "json")
	f.store.register(flags)
	return command
}

func (f *flowRunFlags) run(ctx context.Context, c console, path string) error {
	if f.threads < 0 || f.threads > config.MostFlowThreads {
		return usagef("--threads must be from 1 to %d", config.MostFlowThreads)
	}
	if err := f.output.resolve(nil); err != nil {
		return err
	}
	loaded, err := config.LoadFlow(path)
	if err != nil {
		return err
	}
	if f.divide > 0 {
		shares, err := flow.Divide(ctx, loaded, f.divide)
		for _, share := range shares {
			fmt.Fprintln(c.stdout, share)
		}
		return err
	}
	trigger := c.trigger()
	if job := os.Getenv("MAKESPAN_JOB"); job != "" {
		trigger, f.Occasion = timeline.Parent, cmp.Or(f.Occasion, job+" "+os.Getenv("MAKESPAN_RUN"))
	}
	if f.Threads = f.threads; os.Getenv(flow.ShareVariable) != "" {
		if f.Share, err = flow.ParseShare(os.Getenv(flow.ShareVariable)); err != nil {
			return err
		}
	}
	// Batches are small and short-lived, so collecting half as often costs little memory.
	defer debug.SetGCPercent(debug.SetGCPercent(200))
	ctx, stop := interruptible(ctx)
	defer stop()
	return f.store.with(ctx, true, func(w workspace) error {
		var done func()
		f.Progress, done = recordProgress(c, loaded.Name)
		result, err := app.RunFlow(ctx, w.store, loaded, f.Options, trigger)
		if done(); result.Warning != "" {
			c.warn(result.Warning)
		}
		switch {
		case err != nil && result.Resumable:
			return fmt.Errorf("%s: %w (running it again goes on from %s that are done)", path, err, phrase.Count(result.Read, "record"))
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		}
		return report.Flow(c.stdout, f.output.format, loaded, result, f.output.options(c, nil))
	})
}

// recordProgress draws a bar, on a terminal only.
func recordProgress(c console, name string) (progress func(done, total int64), done func()) {
	if _, interactive := terminal(c.stderr); !interactive {
		return nil, func() {}
	}
	bars := mpb.New(mpb.WithOutput(c.stderr), mpb.WithWidth(60))
	bar := bars.AddBar(0, mpb.BarRemoveOnComplete(), mpb.PrependDecorators(decor.Name(phrase.OneLine(name)+" ")), mpb.AppendDecorators(decor.Any(func(s decor.Statistics) string {
		if s.Total <= s.Current {
			return phrase.Count(s.Current, "record")
		}
		return phrase.Number(s.Current) + " of " + phrase.Count(s.Total, "record")
	})))
	return func(done, total int64) {
			bar.SetTotal(max(total, 0), false)
			bar.SetCurrent(done)
		}, func() {
			bar.Abort(true)
			bars.Wait()
		}
}
