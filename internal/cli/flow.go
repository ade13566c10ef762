package cli

import "github.com/spf13/cobra"

func flowCommand(c console) *cobra.Command {
	return group("flow", "Run and tune data flows", flowRunCommand(c), flowTuneCommand(c))
}
