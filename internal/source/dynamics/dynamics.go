// Package dynamics reads the batch history of Dynamics AX and Dynamics 365 Finance and Operations, which is a task
// table under Dynamics' own column names or captions.
package dynamics

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"makespan/internal/source/tasktable"
	"makespan/internal/timeline"
)

// Scheduler describes the batch framework, whose servers look for work once a minute.
var Scheduler = timeline.Scheduler{Name: "dynamics", Handover: timeline.Minute, Poll: timeline.Minute, Order: timeline.FirstReady, KeepsPartOfHistory: true, Remedies: &remedies}

// Table is the dialect of exports from SQL, from the history forms and from OData.
var Table = tasktable.Dialect{
	Scheduler: Scheduler,
	Recognises: func(header tasktable.Header) bool {
		return header.Has("BatchJobId", "BatchJobHistoryId", "BatchJobRecId", "OrigStartDateTime", "ScheduledStartDateTime",
			"ActualStartDateTime", "ClassNumber", "AOSInstanceName") || (header.Has("TaskDescription") && header.Has("ClassName", "BatchGroup"))
	},
	Headers: map[tasktable.Column]string{
		tasktable.Run:         "BatchJobHistoryId",
		tasktable.JobID:       "BatchJobId BatchJobRecId",
		tasktable.Job:         "BatchCaption JobCaption JobDescription",
		tasktable.Environment: "Company CompanyAccounts",
		tasktable.Task:        "TaskCaption TaskDescription Task Caption ClassName",
		tasktable.ID:          "TaskRunId RecId",
		tasktable.Type:        "ClassName ClassNumber",
		tasktable.State:       "TaskStatus Status",
		tasktable.RunDue:      "OrigStartDateTime ScheduledStartDateTime",
		tasktable.RunStart:    "JobStartDateTime",
		tasktable.RunEnd:      "JobEndDateTime",
		tasktable.Start:       "StartDateTime ActualStartDateTime",
		tasktable.End:         "EndDateTime",
		tasktable.Server:      "ServerId AOSInstanceName",
		tasktable.Group:       "GroupId BatchGroup",
		tasktable.Attempt:     "RetryCount ActualRetries",
		tasktable.Needs:       "ConstraintType",
	},
	State:         stateOf,
	Condition:     conditionOf,
	Finish:        finish,
	KeyedByID:     true,
	HasEmptyGroup: true,
}

// The BatchStatus enumeration. Its symbols and labels are among the usual words.
var states = []timeline.State{
	timeline.Held, timeline.Queued, timeline.Running, timeline.Failed, timeline.Succeeded,
	timeline.Queued, timeline.Skipped, timeline.Running, timeline.Cancelled, timeline.Queued,
}

func stateOf(cell string) (timeline.State, bool) {
	number, err := strconv.Atoi(cell)
	if err != nil || number < 0 || number >= len(states) {
		return timeline.Unknown, false
	}
	return states[number], true
}

// conditionOf reads EXPECTEDSTATUS. Whatever else another number asks, it asks that the parent has ended.
func conditionOf(word string) (timeline.Condition, bool) {
	switch word {
	case "4", "Finished":
		return timeline.OnSuccess, true
	case "3", "Error":
		return timeline.OnFailure, true
	}
	_, err := strconv.Atoi(word)
	return timeline.OnEnd, err == nil || word == "FinishedOrError"
}

func finish(run *timeline.Run, has func(tasktable.Column) bool) error {
	if len(run.Tasks) == 1 && !has(tasktable.Server) && !has(tasktable.Type) {
		run.Caveat = "The export has a row for each job, not for each task, so it does not show the threads that a job used."
	}
	for i := range run.Tasks {
		// Tasks that code spawns often have no caption.
		if task := &run.Tasks[i]; run.Labels.Text(task.Name) == "" && task.Type != timeline.NoLabel {
			task.Name = task.Type
		}
	}
	if run.Name == "" && len(run.Tasks) > 0 {
		run.Name = run.Labels.Text(slices.MinFunc(run.Tasks, func(a, b timeline.Task) int {
			return cmp.Or(cmp.Compare(a.Start.Or(math.MaxInt64), b.Start.Or(math.MaxInt64)), cmp.Compare(run.Labels.Text(a.Name), run.Labels.Text(b.Name)))
		}).Name)
	}
	return nil
}
