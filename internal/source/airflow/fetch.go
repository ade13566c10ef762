package airflow

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"makespan/internal/source/rest"
	"makespan/internal/timeline"
)

// limitsHoldFor is how long after a run's end today's pool sizes and max_active_tasks are still taken for its own.
const limitsHoldFor = timeline.Day

// A fetcher reads whole runs. It asks once for what they share, so it serves for one sync.
type fetcher struct {
	api       *api
	now       timeline.Instant
	dags      map[string]background
	pools     map[string]int
	poolsRead bool
}

// A snapshot is a run and its task instances at one stage.
type snapshot struct {
	recorded  dagRun
	instances []*instance
}

// isDeleted reports whether Airflow itself said that it has no such run, as a proxy's 404 does not.
func isDeleted(err error) bool {
	status := rest.StatusOf(err)
	return status.Code == http.StatusNotFound && strings.Contains(strings.ToLower(status.Detail), "dagrun")
}

// snapshot reads the run before and after its task instances, until it is the same. A listed state saves a request.
func (f *fetcher) snapshot(ctx context.Context, key runKey, listed *dagRun) (snapshot, error) {
	if listed == nil {
		recorded, err := f.api.dagRun(ctx, key)
		if err != nil {
			return snapshot{}, err
		}
		listed = &recorded
	}
	for range listAttempts {
		instances, err := f.api.instances(ctx, key, nil)
		if err != nil {
			return snapshot{}, err
		}
		after, err := f.api.dagRun(ctx, key)
		if err != nil || after == *listed {
			return snapshot{after, instances}, err
		}
		listed = &after
	}
	return snapshot{}, errors.New("it kept changing while it was read")
}

// build makes the run as it would be made of saved replies.
func (f *fetcher) build(ctx context.Context, s snapshot) (*timeline.Run, error) {
	key, seen := s.recorded.key, f.api.date.Or(f.now)
	l, b := &listing{runs: []*listedRun{{key: key}}}, background{}
	if len(s.instances) > 0 {
		var err error
		if b, err = f.background(ctx, s); err != nil {
			return nil, err
		}
		l = gather([]*page{{instances: s.instances}})
	}
	if len(l.runs) != 1 || l.runs[0].key != key {
		return nil, errors.New("the task instances listed for it are of another run")
	}
	b.confirmed = true
	b.addDagRuns([]dagRun{s.recorded})
	run := l.build(l.runs[0], &b)
	run.Link = f.api.link(key)
	// This also makes a cleared run later than its stored end, whatever tasks it has kept.
	if run.State.Unfinished() {
		run.Seen = max(run.Seen, seen, s.recorded.queued)
	}
	return run, nil
}

func (f *fetcher) background(ctx context.Context, s snapshot) (background, error) {
	b, err := f.dag(ctx, s.recorded.key.dag)
	if err != nil {
		return b, err
	}
	if f.now.Sub(s.recorded.end.Or(f.now)) > limitsHoldFor {
		b.details.MaxActiveTasks = 0
	} else if b.pools, err = f.todaysPools(ctx); err != nil {
		return b, err
	}
	for _, t := range s.instances {
		if t.try > 1 {
			tries, err := f.api.tries(ctx, t)
			if err != nil && !unavailable(err) {
				return b, err
			}
			b.addTries([]*page{{instances: tries}})
		}
	}
	return b, nil
}

// unavailable reports whether asking again would not help: the DAG's file is gone, the server is too old for the
// call, or the user may not make it. The run is then worth having without.
func unavailable(err error) bool {
	code := rest.StatusOf(err).Code
	return (code == http.StatusNotFound || code == http.StatusForbidden) && !rest.RefusesCredentials(err)
}

func (f *fetcher) dag(ctx context.Context, id string) (b background, err error) {
	if known, ok := f.dags[id]; ok {
		return known, nil
	}
	if b.tasks, err = get(ctx, f.api, dagPath(id)+"/tasks", decodeDefinitions); unavailable(err) {
		b.faults = []string{fmt.Sprintf("the DAG's tasks could not be read (status %d), so dependencies are inferred from timing", rest.StatusOf(err).Code)}
	} else if err != nil {
		return b, err
	}
	if b.details, err = get(ctx, f.api, dagPath(id)+"/details", decodeDetails); err != nil && !unavailable(err) {
		return b, err
	}
	f.dags[id] = b
	return b, nil
}

// decodeDefinitions also takes a DAG that has no tasks left, whose reply has nothing to be recognised by.
func decodeDefinitions(reply []byte) ([]definition, error) {
	if total, err := decodeTotal(reply); err == nil && total == 0 {
		return nil, nil
	}
	return decodeTasks(reply)
}

func (f *fetcher) todaysPools(ctx context.Context) (map[string]int, error) {
	if !f.poolsRead {
		pools, err := f.api.pools(ctx)
		if err != nil && !unavailable(err) {
			return nil, err
		}
		f.pools, f.poolsRead = slotsOf(pools), true
	}
	return f.pools, nil
}
