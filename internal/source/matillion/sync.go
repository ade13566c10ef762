package matillion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"makespan/internal/source"
	"makespan/internal/source/rest"
	"makespan/internal/timeline"
)

// A syncer is one sync.
type syncer struct {
	client *Client
	pull   source.Pull
	cursor cursor
	now    timeline.Instant // by the server's clock, before anything was listed
	// unlisted are the stored unfinished runs that no listing has shown yet.
	unlisted map[timeline.Key]bool
	latest   landmark
	// storeErr ends the sync: a later Advance would cover runs that were not stored.
	storeErr    error
	done, total int
}

func newSyncer(client *Client, pull source.Pull, now timeline.Instant) *syncer {
	s := &syncer{client: client, pull: pull, now: now, unlisted: map[timeline.Key]bool{}}
	var ok bool
	if s.cursor, ok = parseCursor(pull.Cursor); !ok {
		client.options.Warnf("the saved position in Matillion's history could not be read; loading it afresh")
	}
	for i := range pull.Unfinished {
		s.unlisted[source.KeyOf(&pull.Unfinished[i])] = true
	}
	return s
}

func (s *syncer) run(ctx context.Context, projects []project) error {
	since := s.pull.SinceBy(s.now)
	plans := make([]plan, len(projects))
	for i, p := range projects {
		plans[i] = s.cursor.plan(p, since, s.now)
		s.total += len(plans[i].windows)
	}
	var faults error
	failed := map[project]bool{}
	for _, p := range plans {
		if err := s.readProject(ctx, p); err != nil {
			failed[p.project], faults = true, errors.Join(faults, fmt.Errorf("project %s: %w", p.project, err))
			// Trying a refused password on every project could lock the account.
			if s.storeErr != nil || ctx.Err() != nil || rest.RefusesCredentials(err) {
				return cmp.Or(s.storeErr, faults)
			}
		}
	}
	for i := range s.pull.Unfinished {
		if stored := &s.pull.Unfinished[i]; s.unlisted[source.KeyOf(stored)] && !failed[project{stored.Namespace, stored.Project}] {
			if faults = errors.Join(faults, s.refetch(ctx, stored)); s.storeErr != nil || ctx.Err() != nil {
				return cmp.Or(s.storeErr, faults, ctx.Err())
			}
		}
	}
	faults = errors.Join(faults, s.learnOffset(ctx))
	return errors.Join(faults, s.advance())
}

// readProject lists what is running first, so that a run which finishes meanwhile is in one listing or both.
func (s *syncer) readProject(ctx context.Context, p plan) error {
	if err := s.client.Running(ctx, p.project.group, p.project.name, s.emit); err != nil {
		return err
	}
	for _, w := range p.windows {
		err := s.client.endedIn(ctx, p.project.group, p.project.name, w, func(run *timeline.Run) error {
			if run.End > s.latest.end {
				s.latest = landmark{p.project, run.ID, run.End}
			}
			return s.emit(run)
		})
		if err != nil {
			return err
		}
		p.pass(w)
		if err := s.advance(); err != nil {
			return err
		}
		if s.done++; s.pull.Progress != nil {
			s.pull.Progress(s.done, s.total)
		}
	}
	return nil
}

func (s *syncer) emit(run *timeline.Run) error {
	delete(s.unlisted, source.KeyOf(&run.Header))
	s.storeErr = s.pull.Emit(run)
	return s.storeErr
}

func (s *syncer) advance() error {
	s.storeErr = s.pull.AdvanceTo(s.cursor)
	return s.storeErr
}

var saysUnknown = regexp.MustCompile(`(?i)\b(task|run|id)\b.*\b(not found|not be found|not exist)|(no such|unknown|not find) (task|run)\b`)

// refetch settles a stored unfinished run that is neither running nor in the history just read.
func (s *syncer) refetch(ctx context.Context, stored *timeline.Header) error {
	run, err := s.client.lookUp(ctx, stored.ID)
	if err == nil && run != nil {
		// An instance that was rebuilt gives its ids out again.
		if source.KeyOf(&run.Header) != source.KeyOf(stored) {
			return s.gone(stored)
		}
		// The windows should have held it, so the offset is in doubt.
		if run.End.Known() {
			s.cursor.Offset = nil
		}
		return s.emit(run)
	}
	var envelope envelopeError
	status := rest.StatusOf(err)
	answered := err == nil || errors.As(err, &envelope) ||
		status.Code == http.StatusNotFound || status.Code == http.StatusBadRequest || status.Code == http.StatusInternalServerError
	if !answered {
		return err
	}
	// A proxy answers like that for everything while the server restarts.
	if _, _, down := s.client.groups(ctx); down != nil {
		return down
	}
	if status.Code == http.StatusNotFound || saysUnknown.MatchString(status.Detail+envelope.message) {
		return s.gone(stored)
	}
	s.client.options.Warnf("run %s of %s is no longer listed, and is left unfinished: %v",
		stored.ID, stored.Name, cmp.Or(err, errors.New("the reply for its id was empty")))
	return nil
}

func (s *syncer) gone(stored *timeline.Header) error {
	s.storeErr = s.pull.Gone(stored)
	return s.storeErr
}

// learnOffset finds or verifies the offset by the latest run seen, if it is time to.
func (s *syncer) learnOffset(ctx context.Context) error {
	if age := s.now.Sub(timeline.Instant(s.cursor.Probed)); s.latest.id == "" || (age >= 0 && age < probeEvery) {
		return nil
	}
	zone := s.client.options.Zone
	_, seconds := s.latest.end.Time().In(cmp.Or(zone, time.UTC)).Zone()
	stated := timeline.Millis(seconds) * timeline.Second
	offset, err := s.client.findOffset(ctx, s.latest, *cmp.Or(s.cursor.Offset, &stated))
	if err != nil {
		return fmt.Errorf("finding the server's time zone: %w", err)
	}
	if zone != nil && offset != nil && *offset != stated && s.cursor.Offset == nil {
		s.client.options.Warnf("the Matillion server reads times as UTC%+g, not as %s; its own zone is used", float64(*offset)/float64(timeline.Hour), zone)
	}
	s.cursor.Offset, s.cursor.Probed = offset, int64(s.now)
	return nil
}
