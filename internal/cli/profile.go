package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"makespan/internal/app"
	"makespan/internal/profile"
	"makespan/internal/report"
	"makespan/internal/simulate"
)

type profileFlags struct {
	analysisFlags
	live    liveFlags
	options profile.Options
	all     bool
}

func profileCommand(c console) *cobra.Command {
	var f profileFlags
	command := &cobra.Command{
		Use:   "profile [FILE...]",
		Short: "Show where a run's time went",
		Long: `Show where a run's time went: parallelism, the longest components, the critical path and waits;
and what to change, ranked by the time that a simulation of each change saves.

A FILE's format is recognised from its content. It may be gzipped, a folder, or - for standard input.
Given none, it reads the store.
Of several runs the latest is shown, and the others help to explain it. With --since or --until,
all the runs in that window are shown as one night. --format csv writes the runs as a task table.

A Pega alert log gets a report of its own: the slowest stages of each data flow, and long IN lists.
There, --job names a flow.`,
		Example: `  makespan profile history.json
  makespan profile history.json --run 14883 --vcpus 4
  makespan profile history.json -o report.html
  makespan profile history.json --all --format json
  makespan profile batch.xlsx --since "2025-03-01 20:00" --until "2025-03-02 06:00"
  makespan profile --matillion https://etl.example.com --user api --run 14883`,
		RunE: action(abandonable(func(ctx context.Context, files []string) error { return f.run(ctx, c, files) })),
		PreRun: func(command *cobra.Command, _ []string) {
			if f.output.resolve(nil) == nil && f.output.format == "html" && !command.Flags().Changed("top") {
				f.options.Top = report.WebTop
			}
		},
	}
	flags := command.Flags()
	flags.BoolVar(&f.all, "all", false, "summarise every run, one to a line")
	flags.IntVar(&f.options.Top, "top", 10, "`number` to list in each ranking, which is 30 in HTML; 0 for all")
	flags.IntVar(&f.options.VCPUs, "vcpus", 0, "`number` of vCPUs of the Matillion instance, which runs 2 tasks on each")
	f.register(flags, "text", "json", "csv", "html")
	f.read.register(flags)
	f.live.register(flags)
	return command
}

func (f *profileFlags) run(ctx context.Context, c console, files []string) error {
	if f.options.Top < 0 || f.options.VCPUs < 0 || f.options.VCPUs > 1<<16 {
		return usagef("--top and --vcpus must be counts, from 0")
	}
	if f.live.URL == "" {
		return f.with(ctx, c, files, func(r request) error { return f.analyseAny(ctx, c, r) })
	}
	if len(files) > 0 {
		return usagef("give files or --matillion, not both")
	}
	r, err := f.request(c, nil, nil)
	if err != nil {
		return err
	}
	options, err := f.read.options(c)
	if err == nil {
		r.input, err = f.live.input(ctx, c, f.selection.Run, options)
	}
	if err != nil {
		return err
	}
	return f.analyse(ctx, c, r)
}

func (f *profileFlags) analyse(ctx context.Context, c console, r request) error {
	switch {
	case f.output.format == "csv":
		return f.tabulate(ctx, c, r)
	case f.all:
		return f.summarise(ctx, c, r)
	case r.selection.IsWindow():
		return f.night(ctx, c, r)
	}
	return f.explain(ctx, c, r)
}

func (f *profileFlags) explain(ctx context.Context, c console, r request) error {
	f.options.KeepPath = r.options.HTML
	p, err := app.Profile(ctx, r.input, r.selection, f.options)
	if err != nil {
		return err
	}
	c.warnAll(p.Warnings)
	return f.output.write(c, func(w io.Writer) error {
		if f.output.format == "json" {
			return report.ProfileJSON(w, p.Profile, p.Advice, r.options)
		}
		var curve *simulate.WhatIf
		if r.options.HTML {
			curve = p.Curve()
		}
		return report.ProfilePage(w, p.Profile, p.Advice, curve, p.Others, f.options.Top, r.options)
	})
}

func (f *profileFlags) night(ctx context.Context, c console, r request) error {
	night, err := app.Night(ctx, r.input, r.selection, f.options)
	if err != nil {
		return err
	}
	c.warnAll(night.Warnings)
	return f.output.write(c, func(w io.Writer) error {
		if f.output.format == "json" {
			return report.NightJSON(w, night, r.options)
		}
		return report.NightPage(w, night, r.options)
	})
}

func (f *profileFlags) tabulate(ctx context.Context, c console, r request) error {
	chosen, err := app.Select(ctx, r.input, r.selection, f.all || r.selection.IsWindow())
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

func (f *profileFlags) summarise(ctx context.Context, c console, r request) error {
	profiles, err := app.Summaries(ctx, r.input, r.selection, f.options)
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
		return report.SummariesText(w, profiles, r.options)
	})
}
