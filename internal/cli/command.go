package cli

import "github.com/spf13/cobra"

// group is a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	command.AddCommand(commands...)
	return command
}

// excludes makes a command refuse one flag together with any of some others.
func excludes(command *cobra.Command, flag string, others ...string) {
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		for _, other := range others {
			if command.Flags().Changed(flag) && command.Flags().Changed(other) {
				return usagef("give --%s or --%s, not both", flag, other)
			}
		}
		return nil
	}
}
