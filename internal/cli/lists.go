package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"makespan/internal/report"
	"makespan/internal/timeline"
)

// listFlags are those of the commands that list what is stored.
type listFlags struct {
	analysisFlags
	limit int
}

// screenful is how much of a list is shown as text. Programs are given all of it.
const screenful = 50

func (f *listFlags) register(flags *pflag.FlagSet) {
	flags.IntVar(&f.limit, "limit", -1, "`number` to list, the latest first; 0 for all (default 50 as text, else all)")
	flags.Lookup("limit").DefValue = "0"
	f.analysisFlags.register(flags, "text", "json", "csv")
}

// toFetch is one more than the limit, which shows whether there is more; or 0 for all.
func (f *listFlags) toFetch() int {
	if f.limit < 0 && f.output.format == "text" {
		f.limit = screenful
	}
	if f.limit <= 0 {
		return 0
	}
	return f.limit + 1
}

// shortened applies the limit, and says what that left out or that there is nothing.
func shortened[T any](c console, f *listFlags, items []T, none string) []T {
	if len(items) == 0 {
		fmt.Fprintln(c.stderr, none)
	} else if f.limit > 0 && len(items) > f.limit {
		fmt.Fprintf(c.stderr, "These are the latest %d; --limit 0 lists all.\n", f.limit)
		return items[:f.limit]
	}
	return items
}

func runsCommand(c console) *cobra.Command {
	var f listFlags
	var states []string
	command := &cobra.Command{
		Use:     "runs",
		Short:   "List the stored runs, the latest first",
		Example: "  makespan runs --job Nightly --since 7d\n  makespan runs --state failed,lost --format json",
		Args:    cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			var wanted []timeline.State
			for _, name := range states {
				state, ok := timeline.ParseState(name)
				if wanted = append(wanted, state); !ok {
					return usagef("--state %q is not one of queued, running, succeeded, failed, cancelled, skipped, held, lost, unknown", name)
				}
			}
			return f.with(ctx, c, nil, func(r request) error {
				query := r.selection.Query()
				query.States, query.Limit = wanted, f.toFetch()
				records, err := r.input.Store.Find(ctx, query)
				if err == nil && len(records) == 0 {
					err = r.selection.CheckNames(ctx, r.input.Store)
				}
				if err != nil {
					return err
				}
				slices.Reverse(records)
				records = shortened(c, &f, records, "No stored run matches.")
				return f.output.write(c, func(w io.Writer) error { return report.Runs(w, f.output.format, records, r.options) })
			})
		}),
	}
	command.Flags().StringSliceVar(&states, "state", nil, "only runs in these `states`, such as failed,running")
	f.register(command.Flags())
	return command
}

func failuresCommand(c console) *cobra.Command {
	var f listFlags
	command := &cobra.Command{
		Use:     "failures",
		Short:   "List the deepest failing components and their messages",
		Long:    "List the deepest failing components and their messages, the latest first.\n\nWithout --since or --run, it covers two days.",
		Example: "  makespan failures --environment PROD\n  makespan failures --since 30d --job Nightly",
		Args:    cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			return f.with(ctx, c, nil, func(r request) error {
				none := "No failure matches."
				if s := &r.selection; s.Since.IsZero() && s.Run == "" {
					if none = "No failure in those two days; --since looks further back."; s.Until.IsZero() {
						s.Since, none = time.Now().Add(-48*time.Hour), "No failure in the last two days; --since looks further back."
					} else {
						s.Since = s.Until.Add(-48 * time.Hour)
					}
				}
				query := r.selection.Query()
				query.Limit = f.toFetch()
				failures, err := r.input.Store.Failures(ctx, query, r.selection.Period())
				if err == nil && len(failures) == 0 {
					err = r.selection.CheckNames(ctx, r.input.Store)
				}
				if err != nil {
					return err
				}
				failures = shortened(c, &f, failures, none)
				return f.output.write(c, func(w io.Writer) error { return report.Failures(w, f.output.format, failures, r.options) })
			})
		}),
	}
	f.register(command.Flags())
	return command
}
