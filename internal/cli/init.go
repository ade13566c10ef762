package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"makespan/internal/config"
	"makespan/internal/phrase"
)

func initCommand(c console) *cobra.Command {
	var path string
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a commented configuration to fill in",
		Args:  cobra.NoArgs,
		RunE: action(func(context.Context, []string) error {
			if err := config.WriteTemplate(path); err != nil {
				return err
			}
			_, err := fmt.Fprintf(c.stdout, "Wrote %s. Fill in a source, then run makespan check and makespan sync.\n", phrase.OneLine(path))
			return err
		}),
	}
	command.Flags().StringVar(&path, "config", config.DefaultPath, "`file` to write")
	return command
}
