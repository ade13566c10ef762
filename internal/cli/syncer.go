package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"makespan/internal/alert"
	"makespan/internal/app"
	"makespan/internal/config"
	"makespan/internal/phrase"
	"makespan/internal/queue"
	"makespan/internal/report"
	"makespan/internal/voice"
)

// soon is the longest interval at which a source's first failure waits for the next try before it is told.
const soon = 5 * time.Minute

// A syncer does rounds of syncing, and says how each went.
type syncer struct {
	app.Round
	console
	format string
	// repeating leaves out what is the same as last time.
	repeating bool

	mutex    sync.Mutex // for the console too, which deliveries write to
	warnings []string
	said     map[string]string
	voice    voice.Voice
}

func newSyncer(c console, configuration *config.Config, only, format string) (s *syncer, err error) {
	s = &syncer{console: c, format: format, said: map[string]string{}}
	if s.Alerts, err = app.NewAlerts(configuration); err != nil {
		return nil, err
	}
	s.Sources, err = app.Sources(configuration, only, func(warning string) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.warnings = append(s.warnings, warning)
	})
	return s, err
}

func (s *syncer) pull(ctx context.Context, w workspace) error {
	var outcomes []app.Outcome
	var judging error
	pruning := w.intake(ctx, s.console, func(intake app.Intake) {
		var done func()
		s.Intake = intake
		s.Progress, done = firstLoadProgress(s.console)
		outcomes, judging = s.Sync(ctx)
		done()
	})
	if ctx.Err() != nil {
		return errors.New("stopped; the next sync goes on from here")
	}
	return errors.Join(pruning, s.printOutcomes(outcomes), judging)
}

func (s *syncer) printOutcomes(outcomes []app.Outcome) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.warnAll(s.warnings)
	s.warnings = nil
	var failures []error
	for _, outcome := range outcomes {
		if !s.repeating || outcome.New+outcome.Updated > 0 {
			failures = append(failures, printOutcome(s.console, s.format, outcome))
		}
		if outcome.Err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", outcome.Source, outcome.Err))
		}
	}
	return errors.Join(failures...)
}

// deliver tries everything undelivered, and fails if some remains or could not be.
func (s *syncer) deliver(ctx context.Context) error {
	if len(s.Alerts.Courier.Routes) == 0 || ctx.Err() != nil {
		return nil //nolint:nilerr // Being stopped is for pull to say.
	}
	deliveries, err := s.Alerts.Courier.DeliverAll(ctx)
	failures := []error{err, s.Alerts.Faults()}
	for _, d := range deliveries {
		s.printDelivery(d)
		failures = append(failures, d.Err())
	}
	return errors.Join(failures...)
}

func (s *syncer) printDelivery(d alert.Delivery) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case d.Sent == 0:
		return
	case s.format == "json":
		_ = json.NewEncoder(s.stdout).Encode(d) // The alerts are sent, whoever is reading.
	default:
		fmt.Fprintf(s.stdout, "%s sent to %s\n", phrase.Count(d.Sent, "alert"), phrase.OneLine(d.Channel))
	}
	if d.Err() == nil && d.Reason != "" {
		s.warn("channel " + d.Channel + ": " + d.Reason)
	}
}

func (s *syncer) export(ctx context.Context, w workspace) error {
	folder, format, err := w.ExportTo()
	if err == nil && folder != "" && ctx.Err() == nil {
		_, err = app.Export(ctx, w.store, folder, format)
	}
	return err
}

// repeat syncs until the context ends. Deliveries go on meanwhile, on the queue.
func (s *syncer) repeat(ctx context.Context, w workspace, every time.Duration) error {
	if err := s.Alerts.Faults(); err != nil {
		return err // Nothing would ever mend them.
	}
	s.Again = every <= soon
	next := time.Now().Add(every)
	s.round(ctx, w)
	if q := s.Alerts.Watcher.Queue; q != nil && ctx.Err() == nil {
		// A delivery that a killed process left on the queue is not taken up at once.
		deliveries, err := s.Alerts.Courier.DeliverAll(ctx)
		for _, d := range deliveries {
			s.noteDelivery(d, nil)
		}
		if ctx.Err() != nil {
			return nil
		}
		s.complain("deliveries", err)
		stop, err := q.Work(ctx, queue.Workers{Deliver: s.Alerts.Deliverer(s.noteDelivery)})
		if err != nil {
			return err
		}
		defer stop()
	}
	for s.repeating = true; app.Sleep(ctx, time.Until(next)) == nil; {
		next = time.Now().Add(every)
		s.round(ctx, w)
	}
	return nil
}

// round is one of many, so being stopped is no failure.
func (s *syncer) round(ctx context.Context, w workspace) {
	if err := errors.Join(s.pull(ctx, w), s.export(ctx, w)); ctx.Err() == nil {
		s.complain("sync", err)
	}
}

// noteDelivery never waits long, since the channel's next delivery waits for it.
func (s *syncer) noteDelivery(d alert.Delivery, storeErr error) {
	s.voice.Speak(1, func(dropped int) {
		if dropped > 0 {
			s.mutex.Lock()
			s.warn(fmt.Sprint("deliveries left out of this log while nothing read it: ", dropped))
			s.mutex.Unlock()
		}
		s.printDelivery(d)
		if !errors.Is(storeErr, context.Canceled) {
			s.complain("channel "+d.Channel, cmp.Or(storeErr, d.Err()))
		}
	})
}

// complain prints a failure of something that goes on, unless it is the same as the last.
func (s *syncer) complain(subject string, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if text := fmt.Sprint(err); text != s.said[subject] {
		if s.said[subject] = text; err != nil {
			s.fail(err)
		}
	}
}

func (s *syncer) rehearse(ctx context.Context, w workspace) error {
	intake, err := w.newIntake(func(string, []string) {})
	if err != nil {
		return err
	}
	s.Intake = intake
	s.Progress = func(string) func(int, int) { return func(int, int) {} }
	outcomes, entries, err := s.Rehearse(ctx)
	failures := errors.Join(s.printOutcomes(outcomes), err, s.Alerts.Faults())
	if err == nil {
		fmt.Fprintln(s.stderr, "This was a dry run: nothing was stored or sent.")
		err = report.Rehearsal(s.stdout, s.format, entries)
	}
	return cmp.Or(failures, err)
}
