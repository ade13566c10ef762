package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"makespan/internal/app"
	"makespan/internal/profile"
	"makespan/internal/report"
)

type diffFlags struct {
	analysisFlags
	against, maxSlowdown string
	options              profile.Options
}

func diffCommand(c console) *cobra.Command {
	var f diffFlags
	command := &cobra.Command{
		Use:   "diff [FILE...]",
		Short: "Show why a run took longer than usual",
		Long: `Show why the latest run took longer than its job's usual runs in the same environment, or than one named run.

Given no FILE, it reads the store.`,
		Example: `  makespan diff --job Nightly --environment PROD
  makespan diff history.json --run 14883 --against 14790
  makespan diff baseline/ target/ --max-slowdown 20%`,
		RunE: action(abandonable(func(ctx context.Context, files []string) error { return f.run(ctx, c, files) })),
	}
	flags := command.Flags()
	flags.StringVar(&f.against, "against", "", "compare with the run of this `id`")
	flags.StringVar(&f.maxSlowdown, "max-slowdown", "", "exit with status 3 if it was slower by more than this `percentage`, such as 20%")
	flags.IntVar(&f.options.Top, "top", 6, "`number` to list in each ranking; 0 for all")
	f.register(flags, "text", "json", "html")
	f.read.register(flags)
	return command
}

func (f *diffFlags) run(ctx context.Context, c console, files []string) error {
	digits, isPercentage := strings.CutSuffix(f.maxSlowdown, "%")
	limit, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if f.maxSlowdown != "" && (err != nil || !isPercentage || !(limit >= 0)) {
		return usagef("--max-slowdown must be a percentage, such as 20%%")
	}
	if f.options.Top < 0 {
		return usagef("--top must be a count, from 0")
	}
	return f.with(ctx, c, files, func(r request) error {
		d, err := app.Diff(ctx, r.input, r.selection, f.against, f.options)
		if err != nil {
			return err
		}
		c.warnAll(d.Warnings)
		err = f.output.write(c, func(w io.Writer) error {
			if f.output.format == "json" {
				return report.DiffJSON(w, d, r.options)
			}
			return report.DiffPage(w, d, r.options)
		})
		switch {
		case err != nil || f.maxSlowdown == "":
			return err
		case 100*float64(d.Extra) > limit*float64(d.Baseline):
			return failure{fmt.Errorf("run %s was %.1f%% slower, which is over the limit of %s", d.ID, 100*d.Slowdown, f.maxSlowdown), exitExceeded}
		case !d.Complete:
			return fmt.Errorf("run %s is %s, so it cannot be said to be within the limit", d.ID, d.State)
		}
		return nil
	})
}
