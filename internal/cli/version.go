package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// These are set by the linker in a release.
var version, commit string

// Version names this build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return cmp.Or(version, info.Main.Version, "dev")
	}
	return cmp.Or(version, "dev")
}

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
