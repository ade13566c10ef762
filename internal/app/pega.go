package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"makespan/internal/source"
	"makespan/internal/source/pega"
	"makespan/internal/timeline"
)

// ErrOnlyAlerts ends an analysis of runs whose files turn out to be Pega alert logs. That cannot be known sooner,
// since standard input is read only once.
var ErrOnlyAlerts = errors.New("the input is a Pega alert log")

// formatsWith returns the formats, and one for alert logs before that of tables, which takes almost any text.
func formatsWith(alerts source.Format) []source.Format {
	return slices.Insert(slices.Clone(Formats), len(Formats)-1, alerts)
}

// OrAlerts returns the input with its alert logs no longer refused, and the log that their selected entries go to.
func (in Input) OrAlerts(selection Selection) (Input, *pega.Log) {
	log := pega.NewLog(pega.Filter{Flow: selection.Job, Since: selection.Since, Until: selection.Until})
	if in.files == nil {
		return in, log
	}
	runs := in.files(log.Format())
	return Input{Runs: func(ctx context.Context, emit source.Emit) error {
		var origin string
		err := runs(ctx, func(run *timeline.Run) error {
			if origin = run.Origin; len(log.Files()) > 0 {
				return ErrOnlyAlerts // only to stop reading
			}
			return emit(run)
		})
		switch {
		case len(log.Files()) > 0 && origin != "":
			return fmt.Errorf("%s is a Pega alert log and %s holds runs; profile them separately", log.Files()[0], origin)
		case len(log.Files()) > 0 && err == nil:
			return ErrOnlyAlerts
		}
		return err
	}}, log
}
