package cli

import (
	"strings"
	"time"

	"github.com/spf13/pflag"

	"makespan/internal/app"
	"makespan/internal/config"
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
	if selection.Since, err = parseMoment("--since", f.since, zone); err != nil {
		return selection, err
	}
	if selection.Until, err = parseMoment("--until", f.until, zone); err != nil {
		return selection, err
	}
	if f.until != "" && !selection.Since.Before(selection.Until) {
		return selection, usagef("--since must be earlier than --until")
	}
	return selection, nil
}

func parseMoment(flag, text string, zone *time.Location) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone); err == nil {
			return moment, nil
		}
	}
	if ago, ok := config.ParseDuration(text); ok {
		return time.Now().Add(-ago), nil
	}
	return time.Time{}, usagef("%s %q is not a time; write 2025-03-01, \"2025-03-01 22:00\", 12h or 7d", flag, text)
}
