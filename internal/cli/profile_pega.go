package cli

import (
	"context"
	"errors"
	"io"

	"makespan/internal/app"
	"makespan/internal/report"
	"makespan/internal/source/pega"
)

// analyseAny reports on runs, or on Pega alert logs if that is what the files hold.
func (f *profileFlags) analyseAny(ctx context.Context, c console, r request) error {
	var log *pega.Log
	r.input, log = r.input.OrAlerts(r.selection)
	if err := f.analyse(ctx, c, r); !errors.Is(err, app.ErrOnlyAlerts) {
		return err
	}
	switch s := r.selection; {
	case f.output.format == "csv":
		return usagef("a Pega alert log has no tasks to write as CSV; use --format text or json")
	case f.all || s.Run != "" || s.Source != "" || s.Environment != "":
		return usagef("a Pega alert log holds no runs, so --all, --run, --source and --environment do not apply; use --job, --since or --until")
	}
	summary, err := log.Summarise()
	if err != nil {
		return err
	}
	c.warnAll(summary.Warnings)
	return f.output.write(c, func(w io.Writer) error {
		if f.output.format == "json" {
			return report.PegaJSON(w, summary)
		}
		return report.PegaText(w, summary, f.options.Top, r.options)
	})
}
