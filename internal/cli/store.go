package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/pflag"

	"makespan/internal/app"
	"makespan/internal/config"
	"makespan/internal/history"
	"makespan/internal/phrase"
)

// storeFlags find the configuration and the store.
type storeFlags struct{ config, store string }

func (f *storeFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.config, "config", "", "configuration `file` (default "+config.DefaultPath+")")
	flags.StringVar(&f.store, "store", "", "SQLite `file` or postgres:// URL of the store, instead of the configured one (default "+config.DefaultStore+")")
}

// workspace is the configuration with its store open.
type workspace struct {
	*config.Config
	store *history.Store
}

// with opens the store for the length of use.
func (f *storeFlags) with(ctx context.Context, create bool, use func(workspace) error) error {
	c, err := config.Load(f.config)
	if err != nil {
		return err
	}
	return f.open(ctx, c, create, use)
}

func (f *storeFlags) open(ctx context.Context, c *config.Config, create bool, use func(workspace) error) (err error) {
	address := cmp.Or(f.store, os.Getenv(app.StoreVariable))
	if address == "" {
		if address, err = c.StoreAddress(); err != nil {
			return err
		}
	}
	store, err := app.OpenStore(ctx, address, create)
	if errors.Is(err, history.ErrNoStore) {
		return fmt.Errorf("%w; makespan import FILE, sync or batch run JOB makes one", err)
	} else if err != nil {
		return err
	}
	defer store.Close()
	return use(workspace{c, store})
}

// intake runs use, then says the runs' warnings and applies the retention.
func (w workspace) intake(ctx context.Context, c console, use func(app.Intake)) error {
	var warnings runWarnings
	intake, err := w.newIntake(warnings.add)
	if err != nil {
		return err
	}
	use(intake)
	if c.warnAll(warnings.list()); !intake.KeepFrom.Known() {
		return nil
	}
	deleted, err := w.store.Prune(ctx, intake.KeepFrom)
	if deleted > 0 {
		fmt.Fprintf(c.stderr, "runs deleted for being older than the retention: %d\n", deleted)
	}
	return err
}

func (w workspace) newIntake(warn func(run string, warnings []string)) (app.Intake, error) {
	keepFrom, badRetention := w.KeepFrom(time.Now())
	zone, badZone := w.Zone()
	return app.Intake{Store: w.store, KeepFrom: keepFrom, Zone: zone, Warn: warn}, cmp.Or(badRetention, badZone)
}

// printOutcome writes what an import or a sync did, as a line of text or JSON.
func printOutcome(c console, format string, o app.Outcome) error {
	if format == "json" {
		line := struct {
			app.Outcome
			Error string `json:"error,omitempty"`
		}{Outcome: o}
		if o.Err != nil {
			line.Error = o.Err.Error()
		}
		return json.NewEncoder(c.stdout).Encode(line)
	}
	if o.Err != nil && o.Counts == (history.Counts{}) {
		return nil
	}
	line := fmt.Sprintf("%d new, %d updated and %d unchanged runs", o.New, o.Updated, o.Unchanged)
	if o.Off {
		line = "not answering, as expected in its off hours; " + line
	}
	if o.Expired > 0 {
		line += fmt.Sprintf("; %d older than the retention were left out", o.Expired)
	}
	if o.Source != "" {
		line = phrase.OneLine(o.Source) + ": " + line
	}
	_, err := fmt.Fprintln(c.stdout, line)
	return err
}
