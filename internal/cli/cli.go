// Package cli is the command line: one file a command, and the flags that several share.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	_ "time/tzdata" // Windows and small containers have no zone database

	"makespan/internal/batch/supervise"
	"makespan/internal/phrase"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// Exit statuses.
const (
	exitFailure  = 1
	exitUsage    = 2
	exitExceeded = 3
)

// console is a command's standard streams.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// terminal returns the file descriptor of a stream that is a terminal.
func terminal(stream any) (fd int, ok bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// failure is an error met in doing the work. Any other is a mistake in how the program was called.
type failure struct {
	error
	status int // when not exitFailure
}

// usageError is such a mistake that only a command itself can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func action(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		err := run(command.Context(), args)
		if err == nil || errors.As(err, new(usageError)) || errors.As(err, new(failure)) {
			return err
		}
		return failure{error: err}
	}
}

// Commands returns the tree of commands, to be described and not run.
func Commands() *cobra.Command { return rootCommand(console{}) }

func rootCommand(c console) *cobra.Command {
	root := &cobra.Command{
		Use:           "makespan",
		Short:         "Find out why a batch is slow or failing",
		Version:       Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(profileCommand(c), diffCommand(c), whatIfCommand(c), capacityCommand(c), importCommand(c), syncCommand(c), runsCommand(c),
		failuresCommand(c), alertsCommand(c), flowCommand(c), batchCommand(c), serveCommand(c), exportCommand(c), initCommand(c), checkCommand(c), versionCommand(c))
	return root
}

// Run runs the program and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 1 && args[0] == supervise.Argument {
		supervise.Main()
		return 0
	}
	c := console{stdin, stdout, stderr}
	root := rootCommand(c)
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if failed := (failure{}); errors.As(err, &failed) {
		c.fail(failed.error)
		return cmp.Or(failed.status, exitFailure)
	}
	c.fail(fmt.Errorf("%w (see %s --help)", err, command.CommandPath()))
	return exitUsage
}

// fail prints one line for each of the errors joined in err.
func (c console) fail(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			c.fail(each)
		}
		return
	}
	fmt.Fprintln(c.stderr, "makespan:", strings.Join(strings.Fields(phrase.OneLine(err.Error())), " "))
}
