package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

func versionCommand(c console) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Name this build",
		Args:  cobra.NoArgs,
		RunE: action(func(context.Context, []string) error {
			_, err := fmt.Fprintln(c.stdout, "makespan", Version())
			return err
		}),
	}
}
