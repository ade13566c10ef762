package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"makespan/internal/app"
	"makespan/internal/phrase"
)

func exportCommand(c console) *cobra.Command {
	var store storeFlags
	var format string
	command := &cobra.Command{
		Use:   "export [DIR]",
		Short: "Write what has changed as files for a warehouse",
		Long: `Write the runs that have changed since the last export to DIR/task_summary and DIR/task_detail.

Without DIR, the configured folder is used.`,
		Args: cobra.MaximumNArgs(1),
		RunE: action(abandonable(func(ctx context.Context, args []string) error {
			if format != "" && format != "parquet" && format != "csv" {
				return usagef("the format %q is not one of parquet, csv", format)
			}
			return store.with(ctx, false, func(w workspace) (err error) {
				var folder, configured string
				if len(args) > 0 {
					folder = args[0]
				} else if folder, configured, err = w.ExportTo(); err != nil {
					return err
				}
				if folder == "" {
					return usagef("give a folder, or configure export.dir")
				}
				done, err := app.Export(ctx, w.store, folder, cmp.Or(format, configured))
				if err == nil {
					_, err = fmt.Fprintf(c.stdout, "%s: %d runs and %d tasks in %d new files\n", phrase.OneLine(folder), done.Runs, done.Tasks, len(done.Files))
				}
				return err
			})
		})),
	}
	command.Flags().StringVar(&format, "format", "", "`format` of the files: parquet or csv (default the folder's own, or parquet)")
	store.register(command.Flags())
	return command
}
