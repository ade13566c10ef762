package cli

import (
	"time"

	"github.com/spf13/pflag"

	"makespan/internal/app"
)

// selectionFlags choose runs, alike in every command.
type selectionFlags struct {
	app.Selection
	since, until string
}

func (f *selectionFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.Source, "source", "", "only runs from the source of this `name`")
	flags.StringVar(&f.Environment, "environment", "", "only runs in the environment of this `name`")
	flags.StringVar(&f.Job, "job", "", "only runs of the job of this `name`")
	flags.StringVar(&f.Run, "run", "", "the run with this `id`")
	flags.StringVar(&f.since, "since", "", "only runs under way from this `time`: 2025-03-01, \"2025-03-01 22:00\", or 12h or 7d ago")
	flags.StringVar(&f.until, "until", "", "only runs under way before this `time`")
}

func (f *selectionFlags) selection(zone *time.Location) (selection app.Selection, err error) {
	selection = f.Selection
	if selection.Since, err = app.ParseMoment("--since", f.since, zone); err != nil {
		return selection, usageError{err}
	}
	if selection.Until, err = app.ParseMoment("--until", f.until, zone); err != nil {
		return selection, usageError{err}
	}
	if f.until != "" && !selection.Since.Before(selection.Until) {
		return selection, usagef("--since must be earlier than --until")
	}
	return selection, nil
}
