package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"makespan/internal/app"
	"makespan/internal/app/demo"
	"makespan/internal/config"
	"makespan/internal/web"
)

type serveFlags struct {
	store         storeFlags
	listen, every string
	demo          bool
}

func serveCommand(c console) *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the dashboard, and sync and alert in the background",
		Long: `Serve the dashboard and its API, and sync and alert in the background.

It only reads. Beyond loopback it needs a password or a trusted proxy, under dashboard in the configuration.`,
		Example: "  makespan serve --demo\n  makespan serve --listen :8443",
		Args:    cobra.NoArgs,
		RunE:    action(func(ctx context.Context, _ []string) error { return f.run(ctx, c) }),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8480", "`address` to listen on")
	flags.StringVar(&f.every, "every", "1m", "`interval` between syncs, or never")
	flags.BoolVar(&f.demo, "demo", false, "show a month of synthetic history, and touch no store or source")
	f.store.register(flags)
	excludes(command, "demo", "store")
	return command
}

func (f *serveFlags) run(ctx context.Context, c console) error {
	every, ok := config.ParseDuration(f.every)
	if f.every != "never" && (!ok || every < time.Second) {
		return usagef("--every %q is not never, or a length of time of a second or more", f.every)
	}
	configuration := &config.Config{}
	var err error
	if !f.demo || f.store.config != "" {
		if configuration, err = config.Load(f.store.config); err != nil {
			return err
		}
	}
	access, accessErr := configuration.Access()
	settings, batchErr := configuration.Batch()
	s, err := newSyncer(c, configuration, "", "text")
	if err = cmp.Or(err, accessErr, batchErr); err != nil {
		return err
	}
	listener, address, err := web.Listen(f.listen, access)
	if err != nil {
		return err
	}
	defer listener.Close()
	d := &web.Dashboard{
		Overview: &app.Overview{Batch: settings, Zone: settings.Zone, Now: time.Now}, Access: access, Version: Version(), Warn: func(err error) { s.complain("dashboard", err) },
	}
	if f.demo {
		folder, err := os.MkdirTemp("", "makespan-demo")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		f.store.store, d.Banner = filepath.Join(folder, config.DefaultStore), "This is a demonstration. All its jobs, runs and alerts are synthetic."
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	defer outliveReaders()()
	return f.store.open(ctx, configuration, true, func(w workspace) error {
		d.Store = w.store
		group, ctx := errgroup.WithContext(ctx)
		if f.demo {
			var keepAlive func() error
			if d.Batch, keepAlive, err = demo.Fill(ctx, w.store, d.Zone, time.Now()); err != nil {
				return err
			}
			group.Go(keepAlive)
		} else if every > 0 && len(s.Sources)+len(configuration.Channels) > 0 {
			closeQueue, err := s.Alerts.Open(ctx, w.store)
			if err != nil {
				return err
			}
			defer closeQueue()
			group.Go(func() error { return s.repeat(ctx, w, every) })
		}
		fmt.Fprintln(c.stderr, "The dashboard is at", address)
		group.Go(func() error { return d.Serve(ctx, listener) })
		return group.Wait()
	})
}
