package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"makespan/internal/app"
	"makespan/internal/history"
	"makespan/internal/report"
)

// analysisFlags are those of every command that reads runs and writes a result.
type analysisFlags struct {
	selection selectionFlags
	output    outputFlags
	store     storeFlags
	read      readFlags
}

func (f *analysisFlags) register(flags *pflag.FlagSet, formats ...string) {
	flags.SortFlags = false
	f.selection.register(flags)
	f.output.register(flags, formats...)
	f.store.register(flags)
	f.read.registerZone(flags)
}

// request is what such a command works from.
type request struct {
	input     app.Input
	selection app.Selection
	options   report.Options
}

// with runs an analysis of the files or, given none, of the store.
func (f *analysisFlags) with(ctx context.Context, c console, files []string, analyse func(request) error) error {
	r, err := f.request(c, files, nil)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		options, err := f.read.options(c)
		if r.input = app.Files(files, c.stdin, options); err != nil {
			return err
		}
		return analyse(r)
	}
	err = f.store.with(ctx, false, func(w workspace) error {
		zone, err := w.Zone()
		if err == nil {
			r, err = f.request(c, nil, zone)
		}
		if r.input.Store = w.store; err != nil {
			return err
		}
		return analyse(r)
	})
	if errors.Is(err, history.ErrNoStore) && f.read.registered {
		return fmt.Errorf("%w, or give a FILE, or - for standard input", err)
	}
	return err
}

// request checks the flags. The configured zone applies when --timezone is not given.
func (f *analysisFlags) request(c console, files []string, configured *time.Location) (r request, err error) {
	zone, err := f.read.zone()
	if err != nil {
		return r, err
	}
	zone = cmp.Or(zone, configured, time.UTC)
	if r.selection, err = f.selection.selection(zone); err != nil {
		return r, err
	}
	err = f.output.resolve(files)
	r.options = f.output.options(c, zone)
	return r, err
}
