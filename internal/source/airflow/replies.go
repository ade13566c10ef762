package airflow

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// decodeAs reads one of the small replies. Only the fields of T are kept, which leaves out conf, params and notes.
func decodeAs[T any](reply []byte, want kind) (value T, err error) {
	if err := expect(reply, want); err != nil {
		return value, err
	}
	err = json.Unmarshal(reply, &value)
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) {
		return value, fmt.Errorf("%s has the wrong type", cmp.Or(wrong.Field, "it"))
	}
	if err != nil {
		return value, cmp.Or(source.JSONFault(reply, 0), err)
	}
	return value, nil
}

// A dagRun is what Airflow records of a run apart from its tasks.
type dagRun struct {
	key                     runKey
	executionDate           string
	state                   timeline.State
	trigger                 timeline.Trigger
	due, queued, start, end timeline.Instant
}

type dagRunEntry struct {
	DAG           string `json:"dag_id"`
	ID            string `json:"dag_run_id"`
	State         string `json:"state"`
	Type          string `json:"run_type"`
	TriggeredBy   string `json:"triggered_by"`
	ExecutionDate string `json:"execution_date"`
	RunAfter      string `json:"run_after"`
	IntervalEnd   string `json:"data_interval_end"`
	Queued        string `json:"queued_at"`
	Start         string `json:"start_date"`
	End           string `json:"end_date"`
}

var runStates = map[string]timeline.State{
	"queued": timeline.Queued, "running": timeline.Running, "success": timeline.Succeeded, "failed": timeline.Failed,
}

// decodeDagRuns reads one run or a list of them.
func decodeDagRuns(reply []byte, zone *time.Location) ([]dagRun, error) {
	body, err := decodeAs[struct {
		dagRunEntry
		List []dagRunEntry `json:"dag_runs"`
	}](reply, dagRunsKind)
	if err != nil {
		return nil, err
	}
	if body.ID != "" {
		body.List = append(body.List, body.dagRunEntry)
	}
	instant := func(written string) timeline.Instant {
		at, ok := parseInstant([]byte(written), zone)
		if !ok {
			err = fmt.Errorf("%.40q is not a time", written)
		}
		return at
	}
	runs := make([]dagRun, len(body.List))
	for i, e := range body.List {
		runs[i] = dagRun{
			key: runKey{e.DAG, e.ID}, executionDate: e.ExecutionDate, state: runStates[e.State], trigger: triggerOf(e.Type, e.TriggeredBy),
			due: timeline.NoTime, queued: instant(e.Queued), start: instant(e.Start), end: instant(e.End),
		}
		if runs[i].trigger == timeline.Scheduled {
			runs[i].due = instant(cmp.Or(e.RunAfter, e.IntervalEnd))
		}
	}
	return runs, err
}

func triggerOf(runType, triggeredBy string) timeline.Trigger {
	switch {
	case runType == "scheduled":
		return timeline.Scheduled
	case triggeredBy == "rest_api" || triggeredBy == "operator":
		return timeline.API
	case runType == "manual" || runType == "backfill":
		return timeline.Manual
	}
	return timeline.UnknownTrigger
}

// A definition is a task as its DAG declares it today.
type definition struct {
	ID          string   `json:"task_id"`
	Downstream  []string `json:"downstream_task_ids"`
	TriggerRule string   `json:"trigger_rule"`
	IsMapped    bool     `json:"is_mapped"`
}

func decodeTasks(reply []byte) ([]definition, error) {
	body, err := decodeAs[struct {
		Tasks []definition `json:"tasks"`
	}](reply, tasksKind)
	return body.Tasks, err
}

// A pool has today's slots, which are -1 for one with no limit.
type pool struct {
	Name  string  `json:"name"`
	Slots float64 `json:"slots"`
}

func decodePoolList(reply []byte) ([]pool, error) {
	body, err := decodeAs[struct {
		Pools []pool `json:"pools"`
	}](reply, poolsKind)
	return body.Pools, err
}

func decodePools(reply []byte) (map[string]int, error) {
	pools, err := decodePoolList(reply)
	return slotsOf(pools), err
}

func slotsOf(pools []pool) map[string]int {
	slots := map[string]int{}
	for _, p := range pools {
		slots[p.Name] = int(p.Slots)
	}
	return slots
}

// details are a DAG's settings today.
type details struct {
	DAG            string  `json:"dag_id"`
	MaxActiveTasks float64 `json:"max_active_tasks"`
	Latest         struct {
		Version float64 `json:"version_number"`
	} `json:"latest_dag_version"`
}

func decodeDetails(reply []byte) (details, error) { return decodeAs[details](reply, detailsKind) }
