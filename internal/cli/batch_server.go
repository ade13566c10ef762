package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"makespan/internal/app"
	"makespan/internal/batch"
	"makespan/internal/batch/supervise"
	"makespan/internal/phrase"
	"makespan/internal/report"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// logged has a server write what happens, a line at a time.
func logged(c console, server *batch.Server, format string, verbose bool) *syncer {
	s := &syncer{console: c, format: format, said: map[string]string{}}
	zone := server.Settings.Zone
	server.Tell = func(e batch.Event) {
		if verbose || e.Task == "" || e.State.Faulty() {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			_ = report.BatchEvent(c.stdout, format, e, zone) // The work goes on, whoever is reading.
		}
	}
	server.Say = func(remark string) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		fmt.Fprintln(c.stderr, time.Now().In(zone).Format(time.DateTime), phrase.OneLine(remark))
	}
	return s
}

func batchRunCommand(c console) *cobra.Command {
	var output outputFlags
	var threads string
	var restart, quiet bool
	command := jobCommand("run", "Run one job here and now, and exit with its outcome", nil, func(ctx context.Context, b *app.Batch, job *batch.Job) error {
		count, err := strconv.Atoi(threads)
		if threads == "auto" {
			count = simulate.AutoThreads
		} else if err != nil || count < 1 {
			return usagef("--threads %q is not auto or a number from 1", threads)
		}
		if err := output.resolve(nil); err != nil {
			return err
		}
		ctx, stop := interruptible(ctx)
		defer stop()
		defer outliveReaders()()
		server := batch.NewServer(b.Site, batch.ForegroundName(), b.Settings)
		s := logged(c, server, output.format, !quiet)
		number, state, err := server.RunAlone(ctx, batch.Request{Job: job, Trigger: c.trigger(), Restart: restart}, count)
		s.Alerts = b.Alerts()
		// The exit status is the job's, so that nobody runs it again for the sake of an alert.
		if undelivered := s.deliver(ctx); undelivered != nil {
			c.fail(undelivered)
		}
		if err == nil && state != timeline.Succeeded {
			err = fmt.Errorf("run %d of %s: %s; makespan batch output %s shows what its tasks wrote", number, job.Name, state, phrase.Word(job.Name))
		}
		return err
	})
	command.Flags().StringVar(&threads, "threads", "auto", "`number` of tasks at once, or auto")
	command.Flags().BoolVar(&restart, "restart", false, "do only what did not succeed in the job's latest run")
	command.Flags().BoolVarP(&quiet, "quiet", "q", false, "show only the run's start and end, and failures")
	output.registerFormat(command.Flags(), "text", "json")
	return command
}

func batchServerCommand(c console) *cobra.Command {
	var store storeFlags
	var output outputFlags
	var verbose bool
	command := &cobra.Command{
		Use:   "server [NAME]",
		Short: "Start scheduled jobs, run their tasks and deliver alerts, until stopped",
		Long: `Start scheduled jobs, run their tasks and deliver alerts, until stopped.

NAME is one of the configured servers, and by default this machine's name. Edits to the configuration
are taken up within seconds. Stopping the server ends its tasks.`,
		Args: cobra.MaximumNArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			if err := cmp.Or(supervise.Supported, output.resolve(nil)); err != nil {
				return err
			}
			host, _ := os.Hostname()
			ctx, stop := interruptible(ctx)
			defer stop()
			return store.withBatch(ctx, "", nil, func(b *app.Batch, _ *batch.Job) error {
				if err := b.Alerts().Faults(); err != nil {
					return err
				}
				server := batch.NewServer(b.Site, cmp.Or(strings.Join(args, ""), host), b.Settings)
				s := logged(c, server, output.format, verbose)
				err := b.Serve(ctx, server, s.noteDelivery, func() {
					for _, fault := range b.Settings.Unserved() {
						server.Say(fault.Error())
					}
					server.Say("the server " + server.Name + " has started, with " + phrase.Count(len(b.Settings.Jobs), "job"))
				})
				if errors.Is(err, context.Canceled) {
					return nil
				}
				return err
			})
		}),
	}
	command.Flags().BoolVarP(&verbose, "verbose", "v", false, "show every task's start and end")
	output.registerFormat(command.Flags(), "text", "json")
	store.register(command.Flags())
	return command
}
