package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"makespan/internal/alert"
	"makespan/internal/app"
	"makespan/internal/config"
	"makespan/internal/history"
	"makespan/internal/phrase"
	"makespan/internal/report"
	"makespan/internal/timeline"
)

func alertsCommand(c console) *cobra.Command {
	return group("alerts", "List, test and silence alerts", alertsListCommand(c), alertsTestCommand(c), alertsSilenceCommand(c))
}

func alertsListCommand(c console) *cobra.Command {
	var f listFlags
	var states []string
	var channel string
	command := &cobra.Command{
		Use:     "list",
		Short:   "List what was sent, suppressed or refused and why, the latest first",
		Example: "  makespan alerts list --since 2d\n  makespan alerts list --state pending,refused --format json",
		Args:    cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			for _, state := range states {
				if !slices.Contains(alert.States, alert.State(state)) {
					return usagef("--state %q is not one of pending, sent, suppressed, refused", state)
				}
			}
			return f.with(ctx, c, nil, func(r request) error {
				entries, err := alert.List(ctx, r.input.Store, func(e *alert.Entry) bool {
					return (len(states) == 0 || slices.Contains(states, string(e.State))) && (channel == "" || channel == e.Channel) && r.selection.HasAlert(&e.Alert)
				}, f.toFetch())
				if err == nil && len(entries) == 0 {
					err = r.selection.CheckNames(ctx, r.input.Store)
				}
				if err != nil {
					return err
				}
				entries = shortened(c, &f, entries, "No alert matches.")
				return f.output.write(c, func(w io.Writer) error { return report.Alerts(w, f.output.format, entries, r.options) })
			})
		}),
	}
	command.Flags().StringSliceVar(&states, "state", nil, "only alerts in these `states`: pending, sent, suppressed, refused")
	command.Flags().StringVar(&channel, "channel", "", "only alerts for the channel of this `name`")
	f.register(command.Flags())
	return command
}

func alertsTestCommand(c console) *cobra.Command {
	var store storeFlags
	command := &cobra.Command{
		Use:   "test [CHANNEL...]",
		Short: "Send a sample to each channel, or to those named",
		RunE: action(func(ctx context.Context, names []string) error {
			configuration, err := config.Load(store.config)
			if err != nil {
				return err
			}
			alerts, err := app.NewAlerts(configuration)
			if err != nil {
				return err
			}
			if len(alerts.Channels()) == 0 {
				return errors.New("no channel is configured; add one under channels in " + config.DefaultPath)
			}
			for _, name := range names {
				if !slices.Contains(alerts.Channels(), name) {
					return fmt.Errorf("there is no channel %s; the configuration has %s", name, phrase.List(alerts.Channels()))
				}
			}
			var failures []error
			for _, name := range alerts.Channels() {
				if len(names) > 0 && !slices.Contains(names, name) {
					continue
				}
				if err := alerts.Test(ctx, name); err != nil {
					failures = append(failures, fmt.Errorf("channel %s: %w", name, err))
				} else {
					fmt.Fprintln(c.stdout, phrase.OneLine("ok  channel "+name+": it accepted the sample"))
				}
			}
			return errors.Join(failures...)
		}),
	}
	store.register(command.Flags())
	return command
}

type silenceFlags struct {
	alert.Silence
	store  storeFlags
	output outputFlags
	length string
	end    int64
}

func alertsSilenceCommand(c console) *cobra.Command {
	var f silenceFlags
	command := &cobra.Command{
		Use:     "silence",
		Short:   "Mute alerts for a time, or list the silences in force",
		Example: "  makespan alerts silence --for 2h --job 'Nightly*' --reason 'warehouse upgrade'\n  makespan alerts silence\n  makespan alerts silence --end 3",
		Args:    cobra.NoArgs,
		RunE:    action(func(ctx context.Context, _ []string) error { return f.run(ctx, c) }),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.length, "for", "", "mute for this `time`, such as 2h or 3d")
	flags.StringVar(&f.Source, "source", "", "only sources that match this `pattern`")
	flags.StringVar(&f.Environment, "environment", "", "only environments that match this `pattern`")
	flags.StringVar(&f.Job, "job", "", "only jobs that match this `pattern`")
	flags.StringVar(&f.Rule, "rule", "", "only rules whose name or kind matches this `pattern`")
	flags.StringVar(&f.Reason, "reason", "", "`text` that says why")
	flags.Int64Var(&f.end, "end", 0, "end the silence with this `number` now")
	excludes(command, "for", "end")
	f.output.registerFormat(flags, "text", "json")
	f.store.register(flags)
	return command
}

func (f *silenceFlags) run(ctx context.Context, c console) error {
	length, ok := config.ParseDuration(f.length)
	if adding := f.length+f.Source+f.Environment+f.Job+f.Rule+f.Reason != ""; adding && (!ok || length == 0) {
		return usagef("a silence needs --for and a length of time, such as 2h or 3d")
	}
	if err := f.output.resolve(nil); err != nil {
		return err
	}
	return f.store.with(ctx, length > 0, func(w workspace) error {
		zone, err := w.Zone()
		now := timeline.At(time.Now())
		switch f.From, f.Until = now, now.Add(timeline.Millis(length.Milliseconds())); {
		case err != nil:
		case f.end != 0:
			err = alert.EndSilence(ctx, w.store, f.end, now)
		case length > 0:
			err = cmp.Or(f.Add(ctx, w.store), f.warnIfUnmatched(ctx, c, w))
		}
		if err != nil {
			return err
		}
		silences, err := alert.Silences(ctx, w.store, now)
		if err != nil {
			return err
		}
		if len(silences) == 0 {
			fmt.Fprintln(c.stderr, "No silence is in force.")
		}
		return report.Silences(c.stdout, f.output.format, silences, f.output.options(c, cmp.Or(zone, time.UTC)))
	})
}

func (f *silenceFlags) warnIfUnmatched(ctx context.Context, c console, w workspace) error {
	if f.Environment+f.Job == "" {
		return nil
	}
	found, err := w.store.Find(ctx, history.Query{Jobs: new(f.Scope()).Has, Limit: 1})
	if err == nil && len(found) == 0 {
		c.warn("this silence matches no job in the store")
	}
	return err
}
