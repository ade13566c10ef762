package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"makespan/internal/alert"
	"makespan/internal/batch"
	"makespan/internal/config"
	"makespan/internal/history"
	"makespan/internal/notify"
	"makespan/internal/queue"
)

// Alerts are the configured rules and channels.
type Alerts struct {
	Watcher alert.Watcher
	Courier alert.Courier
}

// NewAlerts reads the rules and channels. A channel whose settings cannot be used does not concern the others.
func NewAlerts(c *config.Config) (*Alerts, error) {
	zone, zoneErr := c.Zone()
	rules, err := c.Rules()
	a := &Alerts{
		Watcher: alert.Watcher{Rules: rules, Zone: cmp.Or(zone, time.UTC), Now: time.Now, Sources: map[string]alert.Source{}, TracksIncidents: map[string]bool{}},
		Courier: alert.Courier{Routes: map[string]alert.Route{}, Now: time.Now, Sleep: Sleep},
	}
	public, publicErr := c.DashboardURL()
	a.Watcher.Dashboard, err = public, cmp.Or(err, publicErr)
	a.Watcher.Sources[batch.Source] = alert.Source{ShowsRunning: true, RecordsMisses: true}
	for name, written := range c.Sources {
		off, offErr := c.OffHours(name)
		a.Watcher.Sources[name], err = alert.Source{ShowsRunning: sourceTypes[written.Type].showsRunning, Off: off}, cmp.Or(err, offErr)
	}
	for name, written := range c.Channels {
		route := alert.Route{TracksIncidents: notify.TracksIncidents(written.Type)}
		settings, err := c.ChannelSettings(name)
		if route.Err = err; err == nil {
			route.Channel, route.Err = notify.New(settings)
		}
		sum := sha256.Sum256(fmt.Append(nil, settings))
		route.Mark = binary.BigEndian.Uint16(sum[:])
		a.Courier.Routes[name], a.Watcher.TracksIncidents[name] = route, route.TracksIncidents
	}
	return a, cmp.Or(zoneErr, err)
}

// Sleep waits, unless the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Channels returns the channels' names in order.
func (a *Alerts) Channels() []string { return slices.Sorted(maps.Keys(a.Courier.Routes)) }

// KindsWithoutRule names the troubles that the default rules would tell of, and the configured ones do not.
func (a *Alerts) KindsWithoutRule() (kinds []string) {
	for _, usual := range alert.DefaultRules(a.Channels()) {
		if len(usual.Notify) > 0 && !slices.ContainsFunc(a.Watcher.Rules, func(rule alert.Rule) bool { return rule.When == usual.When }) {
			kinds = append(kinds, string(usual.When))
		}
	}
	return kinds
}

// Faults are those in the settings of channels.
func (a *Alerts) Faults() error {
	var faults []error
	for _, name := range a.Channels() {
		if err := a.Courier.Routes[name].Err; err != nil {
			faults = append(faults, fmt.Errorf("channel %s: %w", name, err))
		}
	}
	return errors.Join(faults...)
}

// Open readies the alerts to be recorded in a store, and delivered from it.
func (a *Alerts) Open(ctx context.Context, store *history.Store) (closeQueue func(), err error) {
	if a.Courier.Store = store; len(a.Courier.Routes) == 0 {
		return func() {}, nil
	}
	if a.Watcher.Queue, err = queue.Open(ctx, store); err != nil {
		return nil, err
	}
	return a.Watcher.Queue.Close, nil
}

// Deliverer is the queue's worker for alerts. It reports each try, with any error of the store's.
func (a *Alerts) Deliverer(report func(alert.Delivery, error)) func(context.Context, string) (time.Duration, error) {
	return func(ctx context.Context, channel string) (time.Duration, error) {
		delivery, err := a.Courier.Deliver(ctx, channel)
		if report(delivery, err); err == nil && delivery.Pending > 0 {
			return delivery.Wait, delivery.Err()
		}
		return 0, err
	}
}

// Test sends a sample to a channel, and resolves it where it would stay open.
func (a *Alerts) Test(ctx context.Context, channel string) error {
	route, now := a.Courier.Routes[channel], time.Now().In(a.Watcher.Zone)
	if route.Err != nil {
		return route.Err
	}
	id := fmt.Sprint("makespan-test-", now.UnixNano())
	sample := notify.Alert{
		ID: id, Incident: id, Rule: "test", When: "test", Severity: "info", At: now, Source: "makespan",
		Title: "Test alert from makespan: nothing is wrong", Details: []string{"Alerts for the channel " + channel + " will arrive here."}, Command: "makespan alerts list",
	}
	err := route.Send(ctx, notify.Message{Alerts: []notify.Alert{sample}, Incident: id})
	if sample.Resolved = true; err == nil && route.TracksIncidents {
		err = cmp.Or(Sleep(ctx, route.Pause()), route.Send(ctx, notify.Message{Alerts: []notify.Alert{sample}, Incident: id}))
	}
	return err
}
