package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"makespan/internal/app"
	"makespan/internal/config"
	"makespan/internal/report"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

type whatIfFlags struct {
	analysisFlags
	metrics       metricsFlags
	plan, servers string
	changes       simulate.Changes
	options       simulate.Options
	threads       []int
	speedUps      []string
	order, window string
	vcpus         int
}

func whatIfCommand(c console) *cobra.Command {
	var f whatIfFlags
	command := &cobra.Command{
		Use:   "whatif [FILE...]",
		Short: "Predict what a change would buy",
		Long: `Replay the latest run in a simulator, with changes, and predict how long it would take.

With no change given, it tries a range of thread counts. Changes combine, except with --plan. Given no FILE, it reads the store.
--format csv writes one scenario's simulated run as a task table.`,
		Example: `  makespan whatif history.json --threads 4,8,16
  makespan whatif --job Nightly --speed-up "Load orders=2" --concurrent "Each region"
  makespan whatif target/ --order best
  makespan whatif --job Nightly --grow 1.5 --window 6h`,
		RunE: action(abandonable(func(ctx context.Context, files []string) error {
			if err := f.check(); err != nil {
				return err
			}
			return f.with(ctx, c, files, func(r request) error {
				if f.plan != "" {
					return f.predictPlan(ctx, c, r)
				}
				return f.predict(ctx, c, r)
			})
		})),
	}
	flags := command.Flags()
	flags.IntSliceVar(&f.threads, "threads", nil, "thread `counts` to try, such as 2,4,8")
	flags.StringVar(&f.order, "order", "observed", "`order` of ready tasks: observed, or the best that a search finds")
	flags.StringArrayVar(&f.speedUps, "speed-up", nil, "make a component faster, as in Load=2 (`name=factor`; repeatable)")
	flags.StringArrayVar(&f.changes.Concurrent, "concurrent", nil, "run the loops of the iterator of this `name` at once (repeatable)")
	flags.Float64Var(&f.changes.Grow, "grow", 0, "multiply the volume of data by a `factor`, such as 1.5")
	flags.BoolVar(&f.changes.Alone, "alone", false, "leave out the runs that collided with it")
	flags.StringVar(&f.window, "window", "", "say when the job's trend takes it past this `duration`, such as 6h")
	flags.IntVar(&f.options.Threads, "had-threads", 0, "`number` of threads that the run had (default recorded, or inferred)")
	flags.IntVar(&f.vcpus, "vcpus", 0, "`number` of vCPUs of the Matillion instance, which sets that")
	flags.StringVar(&f.plan, "plan", "", "`file` of other servers, groups and schedules to try, on all the selected runs")
	flags.StringVar(&f.servers, "servers", "", "`file` of the present servers, for --plan")
	f.metrics.register(flags)
	excludes(command, "plan", "threads", "order", "speed-up", "concurrent", "grow", "alone", "window", "had-threads", "vcpus")
	f.register(flags, "text", "json", "csv", "html")
	f.read.register(flags)
	return command
}

// Factors and thread counts beyond these are slips of the finger.
const maxFactor, maxThreads = 1e6, 1_000_000

func (f *whatIfFlags) check() error {
	isFactor := func(factor float64) bool { return factor >= 1/maxFactor && factor <= maxFactor }
	f.changes.SpeedUps, f.changes.BestOrder = map[string]float64{}, f.order == "best"
	for _, pair := range f.speedUps {
		at := strings.LastIndexByte(pair, '=')
		factor, _ := strconv.ParseFloat(strings.TrimSuffix(pair[at+1:], "x"), 64)
		if at < 1 || !isFactor(factor) {
			return usagef("--speed-up %s must be a name and how many times as fast, as in Load=2", pair)
		}
		f.changes.SpeedUps[strings.TrimSpace(pair[:at])] = factor
	}
	window, isDuration := config.ParseDuration(f.window)
	switch {
	case f.servers != "" && f.plan == "":
		return usagef("--servers needs --plan")
	case f.order != "best" && f.order != "observed":
		return usagef("--order must be observed or best")
	case f.changes.Grow != 0 && !isFactor(f.changes.Grow):
		return usagef("--grow must be a factor, such as 1.5")
	case slices.ContainsFunc(f.threads, func(n int) bool { return n < 1 || n > maxThreads }) || min(f.options.Threads, f.vcpus) < 0 || max(f.options.Threads, f.vcpus) > maxThreads:
		return usagef("numbers of threads and vCPUs must be from 1 to %d", maxThreads)
	case f.window != "" && (!isDuration || window == 0):
		return usagef("--window must be a length of time, such as 6h or 5h30m")
	}
	return nil
}

func (f *whatIfFlags) predict(ctx context.Context, c console, r request) error {
	if err := f.output.resolve(f.metrics.paths()); err != nil {
		return err
	}
	replay, err := app.ToReplay(ctx, r.input, r.selection, len(f.metrics.specs) > 0)
	if err != nil {
		return err
	}
	hosts, err := f.metrics.report(ctx, c, nil, replay.Load, &f.read, r.options.Zone, 0)
	if err != nil {
		return err
	}
	if f.options.Saturation, _ = hosts.Saturation(replay.Run); hosts != nil && f.options.Saturation == 0 {
		c.warn("the hosts' load does not clearly follow the threads, so the prediction does not use it")
	}
	model, err := replay.Model(f.vcpus, f.options)
	if err != nil {
		return err
	}
	if f.vcpus > 0 && replay.Run.Scheduler.ThreadsPerCPU == 0 {
		c.warn("--vcpus sets no limit for this scheduler; use --had-threads")
	}
	if f.output.format == "csv" {
		return f.tabulate(c, model)
	}
	result, err := model.WhatIf(f.changes, f.threads)
	if err != nil {
		return err
	}
	if window, _ := config.ParseDuration(f.window); window > 0 {
		result.Trend = new(simulate.TrendOf(replay.Earlier, timeline.Millis(window.Milliseconds())))
	}
	if r.options.HTML && len(result.Scenarios) > 0 {
		drawn := result.Scenarios[len(result.Scenarios)-1].Threads
		if len(f.threads) == 0 && len(result.Scenarios) > 1 {
			drawn = result.Enough
		}
		model.Illustrate(result, drawn)
	}
	c.warnAll(result.Warnings)
	err = f.output.write(c, func(w io.Writer) error {
		if f.output.format == "json" {
			return report.WhatIfJSON(w, result, r.options)
		}
		return report.WhatIfPage(w, result, r.options)
	})
	if err == nil && model.Declined != "" {
		return errDeclined
	}
	return err
}

var errDeclined = errors.New("no prediction was made, as the replay is too far from the real run; makespan profile shows its waits")

func (f *whatIfFlags) tabulate(c console, model *simulate.Model) error {
	scenario, err := f.changes.Scenario(model.Run)
	switch {
	case len(f.threads) > 1 || f.window != "":
		return usagef("--format csv writes one scenario, so give one number to --threads, and no --window")
	case err != nil:
		return err
	case model.Declined != "":
		return errDeclined
	case len(f.threads) == 1:
		scenario.Threads = f.threads[0]
	}
	fmt.Fprintln(c.stderr, report.ReplayNote(&model.Calibration))
	return f.output.write(c, func(w io.Writer) error { return report.TaskTable(w, []*timeline.Run{model.Simulated(scenario)}) })
}
