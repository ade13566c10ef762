package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"makespan/internal/config"
	"makespan/internal/flow/tune"
	"makespan/internal/report"
)

type flowTuneFlags struct {
	output  outputFlags
	options tune.Options
}

func flowTuneCommand(c console) *cobra.Command {
	var f flowTuneFlags
	command := &cobra.Command{
		Use:   "tune FILE",
		Short: "Find the batch size, partition key and threads for a flow",
		Long: `Find the length of IN list at which each of a flow's lookups loses its index, why, and what to set.

It only reads. Without --load it uses one connection to each database, and runs no lookup whose plan is a scan.`,
		Example: `  makespan flow tune customers.yaml
  makespan flow tune customers.yaml --load --nodes 2 --threads 4 --budget 2m`,
		Args: cobra.ExactArgs(1),
		RunE: action(func(ctx context.Context, files []string) error { return f.run(ctx, c, files[0]) }),
	}
	flags := command.Flags()
	flags.DurationVar(&f.options.Budget, "budget", 30*time.Second, "the most `time` to take; queries are stopped when it ends")
	flags.BoolVar(&f.options.Load, "load", false, "also time scans, and raise the threads until they stop paying")
	flags.IntVar(&f.options.Nodes, "nodes", 1, "`number` of nodes that run the flow")
	flags.IntVar(&f.options.Threads, "threads", 0, "`number` of threads on each node (default the flow's, or else 5)")
	f.output.register(flags, "text", "json", "html")
	return command
}

func (f *flowTuneFlags) run(ctx context.Context, c console, path string) error {
	const most = 256
	switch o := f.options; {
	case o.Budget <= 0:
		return usagef("--budget must be a length of time, such as 30s")
	case o.Nodes < 1 || o.Nodes > most:
		return usagef("--nodes must be from 1 to %d", most)
	case o.Threads < 0 || o.Threads > most:
		return usagef("--threads must be from 1 to %d", most)
	}
	if err := f.output.resolve([]string{path}); err != nil {
		return err
	}
	loaded, err := config.LoadFlow(path)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	result, err := tune.Tune(ctx, loaded, f.options)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	c.warnAll(result.Warnings)
	return f.output.write(c, func(w io.Writer) error {
		write := report.TunePage
		if f.output.format == "json" {
			write = report.TuneJSON
		}
		return write(w, result, f.output.options(c, time.Local))
	})
}
