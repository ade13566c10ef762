package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"makespan/internal/app"
	"makespan/internal/profile"
	"makespan/internal/report"
)

type profileFlags struct {
	read      readFlags
	live      liveFlags
	selection selectionFlags
	output    outputFlags
	options   profile.Options
	all       bool
}

func profileCommand(c console) *cobra.Command {
	var f profileFlags
	command := &cobra.Command{
		Use:   "profile [FILE...]",
		Short: "Show where a run's time went",
		Long: `Show where a run's time went: parallelism, the longest components, the critical path and waits.

A FILE's format is recognised from its content. It may be gzipped, a folder, or - for standard input.
Of several runs the latest is shown, and the others help to explain it. With --since or --until,
all the runs in that window are shown as one night. --format csv writes the runs as a task table.`,
		Example: `  makespan profile history.json
  makespan profile history.json --run 14883 --vcpus 4
  makespan profile history.json --all --format json
  makespan profile batch.xlsx --since "2025-03-01 20:00" --until "2025-03-02 06:00"
  makespan profile --matillion https://etl.example.com --user api --run 14883`,
		RunE: action(func(ctx context.Context, files []string) error { return f.run(ctx, c, files) }),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.all, "all", false, "summarise every run, one to a line")
	flags.IntVar(&f.options.Top, "top", 10, "`length` of each ranking; 0 for all")
	flags.IntVar(&f.options.VCPUs, "vcpus", 0, "`number` of vCPUs of the Matillion instance, which runs 2 tasks on each")
	f.selection.register(flags)
	f.output.register(flags, "text", "json", "csv")
	f.read.register(flags)
	f.live.register(flags)
	return command
}

func (f *profileFlags) run(ctx context.Context, c console, files []string) error {
	if f.options.Top < 0 || f.options.VCPUs < 0 || f.options.VCPUs > 1<<16 {
		return usagef("--top and --vcpus must be counts, from 0")
	}
	zone, err := f.read.zone()
	if err != nil {
		return err
	}
	selection, err := f.selection.selection(zone)
	if err != nil {
		return err
	}
	if err := f.output.resolve(files); err != nil {
		return err
	}
	runs, err := f.runs(c, files)
	if err != nil {
		return err
	}
	switch options := f.output.options(c, zone); {
	case f.output.format == "csv":
		return f.tabulate(ctx, c, runs, selection)
	case f.all:
		return f.summarise(ctx, c, runs, selection, options)
	case selection.IsWindow():
		return f.night(ctx, c, runs, selection, options)
	default:
		return f.explain(ctx, c, runs, selection, options)
	}
}

func (f *profileFlags) runs(c console, files []string) (app.Runs, error) {
	options, err := f.read.options(c)
	_, interactive := terminal(c.stdin)
	switch {
	case err != nil:
		return nil, err
	case f.live.URL != "" && len(files) > 0:
		return nil, usagef("give files or --matillion, not both")
	case f.live.URL != "":
		return f.live.runs(c, f.selection.Run, options)
	case len(files) == 0 && interactive:
		return nil, usagef("give a file of run history, or --matillion")
	case len(files) == 0:
		files = []string{"-"}
	}
	return app.Files(files, c.stdin, options), nil
}

func (f *profileFlags) explain(ctx context.Context, c console, runs app.Runs, selection app.Selection, options report.Options) error {
	p, others, err := app.Profile(ctx, runs, selection, f.options)
	if err != nil {
		return err
	}
	c.warnAll(p.Warnings)
	return f.output.write(c, func(w io.Writer) error {
		if f.output.format == "json" {
			return report.ProfileJSON(w, p, options)
		}
		return report.ProfileText(w, p, others, options)
	})
}

func (f *profileFlags) night(ctx context.Context, c console, runs app.Runs, selection app.Selection, options report.Options) error {
	night, err := app.Night(ctx, runs, selection, f.options)
	if err != nil {
		return err
	}
	c.warnAll(night.Warnings)
	return f.output.write(c, func(w io.Writer) error {
		if f.output.format == "json" {
			return report.NightJSON(w, night, options)
		}
		return report.NightText(w, night, options)
	})
}

func (f *profileFlags) tabulate(ctx context.Context, c console, runs app.Runs, selection app.Selection) error {
	chosen, err := app.Select(ctx, runs, selection, f.all || selection.IsWindow())
	if err != nil {
		return err
	}
	var warnings runWarnings
	for _, run := range chosen {
		warnings.add(run.ID, run.Warnings)
	}
	c.warnAll(warnings.list())
	return f.output.write(c, func(w io.Writer) error { return report.TaskTable(w, chosen) })
}

func (f *profileFlags) summarise(ctx context.Context, c console, runs app.Runs, selection app.Selection, options report.Options) error {
	profiles, err := app.Summaries(ctx, runs, selection, f.options)
	if err != nil {
		return err
	}
	var warnings runWarnings
	for _, p := range profiles {
		warnings.add(p.ID, p.Warnings)
	}
	c.warnAll(warnings.list())
	return f.output.write(c, func(w io.Writer) error {
		if f.output.format == "json" {
			return report.SummariesJSON(w, profiles)
		}
		return report.SummariesText(w, profiles, options)
	})
}
