package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// errInterrupted has the status that a shell gives to a program that Ctrl-C ended.
var errInterrupted = failure{errors.New("interrupted"), 130}

// interruptible lets a command end in good order on the first Ctrl-C or SIGTERM. A second one kills it.
func interruptible(ctx context.Context) (context.Context, func()) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

type work = func(ctx context.Context, args []string) error

// abandonable is for work that can simply be dropped. On Ctrl-C or SIGTERM it gets a moment to remove its temporary
// files, and the signal then ends the program, so that a shell's loop ends too.
func abandonable(run work) work {
	const moment = 500 * time.Millisecond
	return func(ctx context.Context, args []string) error {
		signals, done := make(chan os.Signal, 1), make(chan error, 1)
		signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
		defer signal.Stop(signals)
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() { done <- run(ctx, args) }()
		select {
		case err := <-done:
			return err
		case received := <-signals:
			signal.Stop(signals)
			cancel()
			select {
			case <-done: //nolint:errcheck // It can only say that it was cancelled.
			case <-time.After(moment): // It may be waiting for standard input.
			}
			if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
				time.Sleep(moment)
			}
			return errInterrupted
		}
	}
}

// outliveReaders makes a write to a closed pipe fail, where it would end the program, until restore is called.
// Ignoring the signal would do so too, but children would inherit that.
func outliveReaders() (restore func()) {
	broken := make(chan os.Signal, 1)
	signal.Notify(broken, syscall.SIGPIPE)
	return func() { signal.Stop(broken) }
}
