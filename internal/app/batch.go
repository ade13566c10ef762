package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"makespan/internal/alert"
	"makespan/internal/batch"
	"makespan/internal/config"
	"makespan/internal/history"
	"makespan/internal/queue"
)

// StoreVariable holds the address of the store, if it is set. A batch server sets it for the flows that it runs.
const StoreVariable = "MAKESPAN_STORE"

// Batch is the configured jobs and servers, on their store.
type Batch struct {
	batch.Site
	Settings *batch.Settings
	queue    *queue.Queue
	alerts   atomic.Pointer[Alerts]
	path     string
	// read is the configuration's text when it was last taken or refused, and seen when it was last looked at.
	read, seen []byte
}

// OpenBatch readies a store for batch jobs.
func OpenBatch(ctx context.Context, c *config.Config, settings *batch.Settings, store *history.Store) (b *Batch, err error) {
	b = &Batch{path: c.Path, read: c.Text}
	if b.queue, err = queue.Open(ctx, store); err != nil {
		return nil, err
	}
	b.Site = batch.Site{Store: store, Queue: b.queue}
	if b.Settings, err = b.complete(c, settings); err != nil {
		b.Close()
	}
	return b, err
}

// Close closes all but the store.
func (b *Batch) Close() { b.queue.Close() }

// Alerts are those of the latest good configuration.
func (b *Batch) Alerts() *Alerts { return b.alerts.Load() }

// complete adds what the settings need of the store and the alerts.
func (b *Batch) complete(c *config.Config, settings *batch.Settings) (*batch.Settings, error) {
	alerts, alertsErr := NewAlerts(c)
	keepFrom, retentionErr := c.KeepFrom(time.Now())
	address := b.Store.Address()
	if !history.IsURL(address) {
		address, _ = filepath.Abs(address)
	}
	if err := cmp.Or(alertsErr, retentionErr); err != nil {
		return nil, err
	}
	if keepFrom.Known() {
		settings.KeepFor = time.Since(keepFrom.Time())
	}
	path, _ := filepath.Abs(c.Path)
	settings.FlowArguments, settings.FlowEnvironment = []string{"--config", path}, []string{StoreVariable + "=" + address}
	settings.Hidden = append(settings.Hidden, StoreVariable)
	if alerts.Courier.Store, alerts.Watcher.Queue = b.Store, b.queue; len(alerts.Courier.Routes) > 0 {
		settings.Watcher = &alerts.Watcher
	}
	b.alerts.Store(alerts)
	return settings, nil
}

// reload waits until the file is the same twice running, so that one which is half written is never taken.
func (b *Batch) reload(server string) (*batch.Settings, error) {
	text, _ := os.ReadFile(b.path) // Load reports the error.
	steady := bytes.Equal(text, b.seen)
	if b.seen = text; !steady || bytes.Equal(text, b.read) {
		return nil, nil
	}
	b.read = text
	c, err := config.Load(b.path)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(c.Text, text) {
		b.read = nil // It is being written again.
		return nil, nil
	}
	settings, err := c.Batch()
	if err != nil {
		return nil, err
	}
	if _, named := settings.Servers[server]; !named && len(settings.Servers) > 0 {
		return nil, fmt.Errorf("it has no server %s", server)
	}
	if len(settings.Jobs)+len(settings.Servers) == 0 {
		return nil, errors.New("it has no jobs")
	}
	// What would keep a server from starting must not replace channels that work.
	alerts, err := NewAlerts(c)
	if err == nil {
		err = alerts.Faults()
	}
	if err != nil {
		return nil, err
	}
	return b.complete(c, settings)
}

// Serve runs a server until the context ends. It delivers alerts too, and reports each try.
func (b *Batch) Serve(ctx context.Context, server *batch.Server, report func(alert.Delivery, error), started func()) error {
	server.Reload = func() (*batch.Settings, error) { return b.reload(server.Name) }
	// Otherwise the server would die, and its tasks with it, when whatever reads its log does.
	broken := make(chan os.Signal, 1)
	signal.Notify(broken, syscall.SIGPIPE)
	defer signal.Stop(broken)
	stop := func() {}
	defer func() { stop() }()
	return server.Serve(ctx, func() error {
		stopWorking, err := b.queue.Work(ctx, queue.Workers{
			Server: server.Name, Wake: server.Wake,
			Deliver: func(ctx context.Context, channel string) (time.Duration, error) {
				return b.Alerts().Deliverer(report)(ctx, channel)
			},
		})
		if err == nil {
			stop = stopWorking
			started()
		}
		return err
	})
}
