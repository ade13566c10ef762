package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"makespan/internal/app"
	"makespan/internal/capacity"
	"makespan/internal/config"
	"makespan/internal/report"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

type capacityFlags struct {
	analysisFlags
	metrics            metricsFlags
	servers            string
	priorityScheduling bool
	top                int
}

func capacityCommand(c console) *cobra.Command {
	var f capacityFlags
	command := &cobra.Command{
		Use:   "capacity [FILE...]",
		Short: "Show why jobs start late, and plan servers, groups and threads",
		Long: `Show why jobs start late, and search for the fewest changes to groups, threads and start times that would end it.

Given no FILE, it reads the store.`,
		Example: `  makespan capacity history.csv --servers servers.yaml --metrics perfmon.csv --memory AOS1=64GB
  makespan capacity --source ax --since 2025-03-01 -o plan.yaml`,
		RunE: action(abandonable(func(ctx context.Context, files []string) error { return f.run(ctx, c, files) })),
	}
	flags := command.Flags()
	flags.StringVar(&f.servers, "servers", "", "`file` of the present servers, written as a plan (default: the source's in the configuration, or else inferred)")
	flags.BoolVar(&f.priorityScheduling, "priority-scheduling", false, "every server takes every group, so plan priorities and concurrency instead")
	flags.IntVar(&f.top, "top", 10, "`number` of jobs to list with what binds them; 0 for all")
	f.metrics.register(flags)
	f.register(flags, "text", "json", "yaml", "html")
	f.read.register(flags)
	flags.Lookup("job").Hidden, flags.Lookup("run").Hidden = true, true // They are refused, with the reason.
	return command
}

func (f *capacityFlags) run(ctx context.Context, c console, files []string) error {
	if f.top < 0 {
		return usagef("--top must not be negative")
	}
	if extension := strings.ToLower(filepath.Ext(f.output.path)); extension == ".yaml" || extension == ".yml" {
		f.output.format = cmp.Or(f.output.format, "yaml")
	}
	if err := f.output.resolve(append(f.metrics.paths(), f.servers)); err != nil {
		return err
	}
	return f.with(ctx, c, files, func(r request) error {
		runs, present, err := sharedServers(ctx, c, r, f.servers, f.store.config)
		if err != nil {
			return err
		}
		present.Zone, present.PriorityScheduling = cmp.Or(present.Zone, r.options.Zone), present.PriorityScheduling || f.priorityScheduling
		r.options.Zone = present.Zone
		hosts, err := f.metrics.report(ctx, c, r.input.Store, runs, &f.read, r.options.Zone, f.top)
		if err != nil {
			return err
		}
		result, err := capacity.Plan(runs, planOptions(present, hosts))
		if err != nil {
			return err
		}
		c.warnAll(result.Warnings)
		result.Hosts = hosts
		return f.output.write(c, func(w io.Writer) error { return f.write(w, c, result, r.options) })
	})
}

func (f *capacityFlags) write(w io.Writer, c console, result *capacity.Report, options report.Options) error {
	configuration := ""
	if result.Plan != nil {
		configuration = config.FormatPlan(*result.Plan)
	}
	switch {
	case f.output.format == "json":
		return report.CapacityJSON(w, result, configuration, options)
	case f.output.format == "text" || options.HTML:
		return report.CapacityPage(w, result, configuration, options)
	case result.Declined != "":
		return errors.New("no plan is given: " + result.Declined)
	case result.Plan == nil:
		c.warn("no change is proposed, so this is the present plan")
		configuration = config.FormatPlan(result.Present)
	}
	_, err := io.WriteString(w, configuration)
	return err
}

// sharedServers loads the runs to plan from, and their present servers if those are described anywhere.
func sharedServers(ctx context.Context, c console, r request, serversPath, configPath string) (runs []*timeline.Run, present simulate.Plan, err error) {
	if r.selection.Job != "" || r.selection.Run != "" {
		return nil, present, usagef("a plan is for all the jobs that share the servers, so --job and --run do not apply")
	}
	if r.selection.Environment != "" {
		c.warn("other environments are left out; if they share these servers, the plan will count their threads as idle")
	}
	return app.RunsAndServers(ctx, r.input, r.selection, serversPath, configPath)
}

func planOptions(present simulate.Plan, hosts *capacity.HostReport) capacity.Options {
	if hosts == nil {
		return capacity.Options{Present: present}
	}
	return capacity.Options{Present: present, Limits: hosts.Limits}
}
