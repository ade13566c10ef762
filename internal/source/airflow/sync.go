package airflow

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"makespan/internal/phrase"
	"makespan/internal/source"
	"makespan/internal/timeline"
)

const (
	// windowLength is how much of a long history is read between one Advance and the next.
	windowLength = timeline.Day
	// maxRemembered bounds the cursor. A row that it leaves out is only fetched once more.
	maxRemembered = 10_000
)

// A syncer is one sync.
type syncer struct {
	*connector
	fetcher
	pull   source.Pull
	cursor cursor
	// unfinished are the stored runs that had not ended, and stored the rows that the cursor remembered.
	unfinished map[runKey]*timeline.Header
	stored     map[fingerprint]bool
	// fetched are the runs tried in this sync, and emitted the rows that they had.
	fetched map[runKey]bool
	emitted map[fingerprint]bool
	// recent are the rows to remember.
	recent      []fingerprint
	owed        map[runKey]bool
	firstFault  error
	done, total int
}

func newSyncer(c *connector, a *api, pull source.Pull) *syncer {
	s := &syncer{
		connector: c, fetcher: fetcher{api: a, now: a.date.Or(pull.Now), dags: map[string]background{}}, pull: pull,
		unfinished: map[runKey]*timeline.Header{}, stored: map[fingerprint]bool{},
		fetched: map[runKey]bool{}, emitted: map[fingerprint]bool{}, owed: map[runKey]bool{},
	}
	var readable bool
	since := pull.SinceBy(s.now)
	if s.cursor, readable = resume(pull.Cursor, c.patterns, since, s.now); !readable {
		c.options.Warnf("the saved position in Airflow's history could not be read; loading it afresh")
	}
	for i, h := range pull.Unfinished {
		s.unfinished[runKey{h.Name, h.ID}] = &pull.Unfinished[i]
	}
	for _, row := range s.cursor.Stored {
		s.stored[row] = true
	}
	for _, key := range s.cursor.Owed {
		if c.wants(key[0]) {
			s.owed[runKey{key[0], key[1]}] = true
		}
	}
	// Were this sync to fail halfway, the store could by then hold other states than these.
	s.cursor.Stored = nil
	return s
}

func (s *syncer) run(ctx context.Context) error {
	for _, step := range []func(context.Context) error{s.catchUp, s.readRecent, s.readUnfinished, s.readMarked, s.readOwed} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	s.cursor.Stored = s.recent[:min(len(s.recent), maxRemembered)]
	if err := s.advance(); err != nil || len(s.owed) == 0 {
		return err
	}
	return fmt.Errorf("%s could not be read, and will be tried again; the first is %w", phrase.Count(len(s.owed), "run"), s.firstFault)
}

func (s *syncer) updatedSince() string {
	return "updated_at_gte=" + queryTime(timeline.Instant(s.cursor.Runs).Add(-overlap))
}

// catchUp reads what was updated more than a window ago, so that a first load can be resumed.
func (s *syncer) catchUp(ctx context.Context) error {
	for {
		to := timeline.Instant(s.cursor.Runs).Add(windowLength)
		if s.now.Sub(to) < windowLength {
			return nil
		}
		runs, err := s.api.dagRuns(ctx, s.updatedSince()+"&updated_at_lte="+queryTime(to))
		if err != nil {
			return err
		}
		if err := s.fetchListed(ctx, runs, s.isNew); err != nil {
			return err
		}
		s.cursor.Runs = int64(to)
		if err := s.advance(); err != nil {
			return err
		}
	}
}

// readRecent moves the cursor by the runs' own times, as the time of a reply may be that of a proxy's clock.
func (s *syncer) readRecent(ctx context.Context) error {
	runs, err := s.api.dagRuns(ctx, s.updatedSince())
	if err != nil {
		return err
	}
	if err := s.fetchListed(ctx, runs, s.isNew); err != nil {
		return err
	}
	for _, run := range runs {
		s.remember(fingerprintOf(run))
		s.cursor.Runs = max(s.cursor.Runs, int64(min(s.now, max(run.queued, run.start, run.end))))
	}
	return nil
}

// readUnfinished follows running runs, and looks up the stored ones that are no longer listed as unfinished.
func (s *syncer) readUnfinished(ctx context.Context) error {
	runs, err := s.api.dagRuns(ctx, "state=queued&state=running")
	if err != nil {
		return err
	}
	err = s.fetchListed(ctx, runs, func(run dagRun) bool {
		stored := s.unfinished[run.key]
		stillQueued := stored != nil && stored.State == timeline.Queued && run.state == timeline.Queued
		return !s.fetched[run.key] && !stillQueued
	})
	if err != nil {
		return err
	}
	unlisted := maps.Clone(s.unfinished)
	for _, run := range runs {
		delete(unlisted, run.key)
	}
	return s.fetchKeys(ctx, slices.Collect(maps.Keys(unlisted)))
}

// readMarked finds runs by their task instances, since marking one by hand need not update its run.
func (s *syncer) readMarked(ctx context.Context) error {
	instances, err := s.api.instances(ctx, runKey{"~", "~"}, url.Values{
		"updated_at_gte": {queryTime(timeline.Instant(s.cursor.Instances).Add(-overlap))},
		"state":          {"success", "failed", "skipped", "upstream_failed"},
	})
	// API v1 cannot sort this list, so on a busy server it may never hold still.
	if errors.Is(err, errUnsteady) {
		s.options.Warnf("a task marked by hand in a finished run may have been missed: %v", err)
	} else if err != nil {
		return err
	}
	var changed []runKey
	for _, t := range instances {
		if row := fingerprintOf(*t); s.wants(t.run.dag) && !s.knows(row) {
			changed = append(changed, t.run)
		}
	}
	if err := s.fetchKeys(ctx, changed); err != nil {
		return err
	}
	for _, t := range instances {
		s.remember(fingerprintOf(*t))
	}
	s.cursor.Instances = int64(s.now)
	return nil
}

func (s *syncer) readOwed(ctx context.Context) error {
	return s.fetchKeys(ctx, slices.Collect(maps.Keys(s.owed)))
}

func (s *syncer) knows(row fingerprint) bool { return s.stored[row] || s.emitted[row] }

func (s *syncer) isNew(run dagRun) bool { return !s.knows(fingerprintOf(run)) }

func (s *syncer) remember(row fingerprint) {
	if s.knows(row) {
		s.recent = append(s.recent, row)
	}
}

func (s *syncer) fetchListed(ctx context.Context, runs []dagRun, due func(dagRun) bool) error {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run dagRun) bool { return !s.wants(run.key.dag) || !due(run) })
	s.total += len(runs)
	for _, run := range runs {
		if err := s.fetch(ctx, run.key, &run); err != nil {
			return err
		}
	}
	return nil
}

// fetchKeys passes over runs already fetched: what has changed since then is within the next sync's listings.
func (s *syncer) fetchKeys(ctx context.Context, keys []runKey) error {
	for _, key := range keys {
		if !s.fetched[key] {
			s.total++
			if err := s.fetch(ctx, key, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// fetch emits one run. It fails only if the store or the whole server does: a fault of one run leaves that run owed.
func (s *syncer) fetch(ctx context.Context, key runKey, listed *dagRun) error {
	var run *timeline.Run
	found, err := s.snapshot(ctx, key, listed)
	if err == nil {
		run, err = s.build(ctx, found)
	}
	s.fetched[key] = true
	delete(s.owed, key)
	if s.done++; s.pull.Progress != nil {
		s.pull.Progress(s.done, s.total)
	}
	switch {
	case isDeleted(err) && s.unfinished[key] != nil:
		return s.pull.Gone(s.unfinished[key])
	case isDeleted(err):
		return nil
	case err != nil:
		if s.owed[key] = true; s.firstFault == nil {
			s.firstFault = fmt.Errorf("%s of %s: %w", key.id, key.dag, err)
		}
		return s.api.ping(ctx)
	}
	s.emitted[fingerprintOf(found.recorded)] = true
	for _, t := range found.instances {
		s.emitted[fingerprintOf(*t)] = true
	}
	return s.options.Checked(s.api.address+s.api.prefix+runPath(key), s.pull.Emit)(run)
}

func (s *syncer) advance() error {
	s.cursor.Owed = nil
	for key := range s.owed {
		s.cursor.Owed = append(s.cursor.Owed, [2]string{key.dag, key.id})
	}
	slices.SortFunc(s.cursor.Owed, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
	return s.pull.AdvanceTo(s.cursor)
}
