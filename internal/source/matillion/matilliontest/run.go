package matilliontest

import (
	"cmp"
	"fmt"
	"time"
)

// Run is a run on the server. Only its ID is needed.
type Run struct {
	ID int
	// The names default to Data, DWH, Nightly and Live.
	Group, Project, Job, Environment string
	// A run with no End is listed as running, and enters history once it has one.
	Start, End time.Time
	// State is in Matillion's words. It defaults to SUCCESS, RUNNING or QUEUED, as the times suggest.
	State   string
	Message string
	// Tasks run one after another. The last has the run's state and message.
	Tasks int
}

type object = map[string]any

func (r Run) withDefaults() Run {
	r.Group, r.Project = cmp.Or(r.Group, "Data"), cmp.Or(r.Project, "DWH")
	r.Job, r.Environment = cmp.Or(r.Job, "Nightly"), cmp.Or(r.Environment, "Live")
	switch {
	case r.State != "":
	case !r.End.IsZero():
		r.State = "SUCCESS"
	case !r.Start.IsZero():
		r.State = "RUNNING"
	default:
		r.State = "QUEUED"
	}
	return r
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func (r Run) record() object {
	start, end := millis(r.Start), millis(r.End)
	tasks := []object{}
	for i, count := int64(0), int64(r.Tasks); i < count && start > 0; i++ {
		length := max(end-start, 0)
		task := object{
			"taskID": i + 1, "parentID": -1, "type": "EXECUTE_ORCHESTRATION", "jobName": r.Job, "jobRevision": 1,
			"componentName": fmt.Sprint("Step ", i+1), "state": "SUCCESS", "rowCount": 10, "message": "", "taskBatchID": r.ID,
			"startTime": start + length*i/count, "endTime": start + length*(i+1)/count,
		}
		if i == count-1 {
			task["state"], task["message"], task["endTime"] = r.State, r.Message, cmp.Or(end, -1)
		}
		tasks = append(tasks, task)
	}
	record := object{
		"id": r.ID, "type": "SCHEDULE_ORCHESTRATION", "groupName": r.Group, "projectName": r.Project, "versionName": "default",
		"jobName": r.Job, "environmentName": r.Environment, "state": r.State, "message": nil,
		"enqueuedTime": start, "startTime": start, "endTime": end, "rowCount": 0, "tasks": tasks,
	}
	if r.Message != "" {
		record["message"] = r.Message
	}
	return record
}
