package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"makespan/internal/app"
)

func importCommand(c console) *cobra.Command {
	var store storeFlags
	var read readFlags
	var output outputFlags
	var source string
	command := &cobra.Command{
		Use:   "import FILE...",
		Short: "Keep the runs in files",
		Long: `Keep the runs in files, folders or standard input (-): anything that profile reads.

Importing a run again changes nothing, unless it is in a later state.`,
		Example: "  makespan import history.json --source prod",
		Args:    cobra.MinimumNArgs(1),
		RunE: action(abandonable(func(ctx context.Context, files []string) error {
			options, err := read.options(c)
			if err := cmp.Or(err, output.resolve(nil)); err != nil {
				return err
			}
			var inputs []app.Input
			for _, file := range files {
				inputs = append(inputs, app.Files([]string{file}, c.stdin, options))
			}
			return store.with(ctx, true, func(w workspace) error {
				var outcome app.Outcome
				if err := w.intake(ctx, c, func(intake app.Intake) { outcome = intake.Import(ctx, source, inputs) }); err != nil {
					return cmp.Or(outcome.Err, err)
				}
				return cmp.Or(outcome.Err, printOutcome(c, output.format, outcome))
			})
		})),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&source, "source", "", "`name` to keep the runs under (default the scheduler's)")
	output.registerFormat(flags, "text", "json")
	store.register(flags)
	read.registerZone(flags)
	read.register(flags)
	return command
}
