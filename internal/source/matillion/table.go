package matillion

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"makespan/internal/source/tasktable"
	"makespan/internal/timeline"
)

// Table is the dialect of task detail that was copied into a warehouse, perhaps joined to the runs' summaries.
var Table = tasktable.Dialect{
	Scheduler: Scheduler,
	Recognises: func(header tasktable.Header) bool {
		return header.Has("componentName") && (header.Has("taskBatchID", "jobTimestamp", "jobRevision", "summary_jobName") ||
			(header.Spells("componentName") && (header.Spells("jobName") || header.Spells("startTime"))) || bytes.Contains(header.Head, []byte("_ORCHESTRATION")))
	},
	Headers: map[tasktable.Column]string{
		tasktable.Run:         "taskBatchID summary_id run_id id",
		tasktable.Job:         "summary_jobName",
		tasktable.Namespace:   "summary_groupName groupName",
		tasktable.Project:     "summary_projectName",
		tasktable.Environment: "summary_environmentName",
		tasktable.Version:     "summary_versionName versionName",
		tasktable.Trigger:     "summary_type",
		tasktable.RunState:    "summary_state",
		tasktable.RunMessage:  "summary_message",
		tasktable.RunQueued:   "summary_enqueuedTime enqueuedTime",
		tasktable.RunStart:    "summary_startTime",
		tasktable.RunEnd:      "summary_endTime",
		tasktable.ID:          "taskID",
		tasktable.Task:        "componentName",
		tasktable.TaskJob:     "jobName",
		tasktable.Revision:    "jobRevision",
		tasktable.JobID:       tasktable.Never, // jobID is that of the task's own job
	},
	Trigger: triggerOf,
	Finish:  finishTable,
}

func finishTable(run *timeline.Run, has func(tasktable.Column) bool) error {
	if len(run.Tasks) == 0 {
		return nil
	}
	for i := range run.Tasks {
		task := &run.Tasks[i]
		if task.Kind = kindOf(run.Labels.Text(task.Type)); task.Kind == timeline.Loop {
			delete(run.Messages, int32(i))
		}
	}
	if run.Name == "" {
		run.Name = run.Labels.Text(slices.MinFunc(run.Tasks, func(a, b timeline.Task) int {
			return cmp.Or(cmp.Compare(a.Start.Or(math.MaxInt64), b.Start.Or(math.MaxInt64)), cmp.Compare(b.End, a.End))
		}).Job)
	}
	if !has(tasktable.Parent) || !has(tasktable.ID) {
		if !has(tasktable.Type) || !recoverNesting(run) {
			return fmt.Errorf("the rows of run %s that hold other rows cannot be told apart, and counting them would multiply the work; export the taskID and parentID columns too", run.ID)
		}
		run.Warn("the table has no parent ids, so nesting was recovered from types and times; export taskID and parentID for an exact one")
		run.Caveat = "Its nesting was recovered from types and times, so the critical path and waits are only approximate."
	}
	if !has(tasktable.TaskJob) {
		run.Warn("the table has no jobName column, so components of one name in different jobs are counted together")
	}
	markContainers(run)
	return nil
}
