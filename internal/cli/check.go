package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"makespan/internal/app"
	"makespan/internal/config"
	"makespan/internal/history"
	"makespan/internal/phrase"
)

func checkCommand(c console) *cobra.Command {
	var store storeFlags
	command := &cobra.Command{
		Use:   "check",
		Short: "Validate the configuration and try each connection",
		Long:  "Validate the configuration, and try the store and each source. It changes nothing.",
		Args:  cobra.NoArgs,
		RunE:  action(func(ctx context.Context, _ []string) error { return check(ctx, c, store) }),
	}
	store.register(command.Flags())
	return command
}

func check(ctx context.Context, c console, store storeFlags) error {
	configuration, err := config.Load(store.config)
	if err != nil {
		return err
	}
	if configuration.Path == "" {
		return fmt.Errorf("there is no %s here; makespan init writes one", config.DefaultPath)
	}
	var failures []error
	note := func(what, found string, err error) {
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", what, err))
		} else {
			fmt.Fprintln(c.stdout, phrase.OneLine("ok  "+what+": "+found))
		}
	}
	_, zoneErr := configuration.Zone()
	_, retentionErr := configuration.KeepFrom(time.Now())
	_, _, exportErr := configuration.ExportTo()
	alerts, alertsErr := app.NewAlerts(configuration)
	settings, batchErr := configuration.Batch()
	_, accessErr := configuration.Access()
	note(configuration.Path, "valid", cmp.Or(accessErr, zoneErr, retentionErr, exportErr, alertsErr, batchErr))
	if batchErr == nil && len(settings.Jobs) > 0 {
		faults := append(settings.Unserved(), config.FlowFaults(settings)...)
		if failures = append(failures, faults...); len(faults) == 0 {
			note("jobs", "every group is served, and every flow can be read", nil)
		}
	}
	for _, name := range alerts.Channels() {
		note("channel "+name, "settings valid; makespan alerts test sends it a sample", alerts.Courier.Routes[name].Err)
	}
	if off := alerts.KindsWithoutRule(); len(off) > 0 && alertsErr == nil {
		c.warn("rules under alerts replace the default ones, so nothing is sent for " + phrase.List(off))
	}

	if err := store.open(ctx, configuration, false, func(w workspace) error {
		unmatched, err := alerts.Watcher.Unmatched(ctx, w.store)
		for _, rule := range unmatched {
			c.warn("the alert rule " + rule + " matches no job in the store")
		}
		return err
	}); errors.Is(err, history.ErrNoStore) {
		note("store", "not made yet; the first import or sync makes it", nil)
	} else {
		note("store", "opened", err)
	}
	sources, err := app.Sources(configuration, "", c.warn)
	for _, source := range sources {
		found, err := source.Check(ctx)
		note("source "+source.Name, found, err)
	}
	if len(sources)+len(configuration.Jobs) == 0 {
		c.warn("no source is configured, so sync has nothing to do")
	}
	return errors.Join(append(failures, err)...)
}
