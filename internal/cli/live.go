package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"makespan/internal/app"
	"makespan/internal/source"
	"makespan/internal/source/rest"
)

const passwordVariable = "MATILLION_PASSWORD"

// liveFlags read a run straight from a Matillion instance.
type liveFlags struct{ rest.Connection }

func (f *liveFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.URL, "matillion", "", "read --run from the Matillion ETL instance at this `url`")
	flags.StringVar(&f.User, "user", "", "Matillion user `name`; the password comes from "+passwordVariable+" or a prompt")
	flags.StringVar(&f.CACert, "ca-cert", "", "PEM `file` with the instance's self-signed certificate, or its authority's")
	flags.BoolVar(&f.AllowHTTP, "allow-http", false, "send the password unencrypted to an http:// address on another machine")
}

func (f *liveFlags) input(ctx context.Context, c console, id string, options source.Options) (none app.Input, _ error) {
	if f.User == "" || id == "" {
		return none, usagef("--matillion needs --user and --run")
	}
	if _, err := strconv.ParseUint(id, 10, 63); err != nil {
		return none, usagef("--run %q is not a Matillion run id, which is the number under Project > Task History", id)
	}
	if _, err := f.CheckURL(); err != nil {
		return none, usagef("--matillion: %w", err)
	}
	if f.Password = os.Getenv(passwordVariable); f.Password == "" {
		fd, ok := terminal(c.stdin)
		if !ok {
			return none, usagef("there is no terminal to ask for the password; set %s", passwordVariable)
		}
		password, err := askPassword(ctx, c, fd, fmt.Sprintf("Password for %s: ", f.User))
		if errors.Is(err, io.EOF) { // Ctrl-C or Ctrl-D
			fmt.Fprintln(c.stderr)
			return none, errInterrupted
		} else if err != nil {
			return none, fmt.Errorf("reading the password: %w", err)
		}
		f.Password = password
	}
	return app.LiveMatillion(f.Connection, id, options), nil
}

// askPassword reads in raw mode, where Ctrl-C is a key, so that the terminal is never left without its echo.
func askPassword(ctx context.Context, c console, fd int, prompt string) (string, error) {
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	restore := func() { _ = term.Restore(fd, before) }
	defer restore()
	defer context.AfterFunc(ctx, restore)()
	return term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{c.stdin, c.stderr}, "").ReadPassword(prompt)
}
