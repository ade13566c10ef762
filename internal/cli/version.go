package cli

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// commit is set by the linker in a release.
var commit string

func versionCommand(c console) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Name this build",
		Args:  cobra.NoArgs,
		RunE: action(func(context.Context, []string) error {
			_, err := fmt.Fprintf(c.stdout, "makespan %s (%s, %s, %s/%s)\n", Version(), builtFrom(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		}),
	}
}

// builtFrom names the commit. Go records it for go build and go install, but for go run only with -buildvcs=true.
func builtFrom() string {
	if commit != "" {
		return fmt.Sprintf("commit %.12s", commit)
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("commit %.12s", setting.Value)
			}
		}
	}
	return "commit not recorded"
}
