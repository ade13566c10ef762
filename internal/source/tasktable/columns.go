package tasktable

import (
	"fmt"
	"strings"
	"unicode"
)

// Column is a field of the model, as a column of the table.
type Column int

// The columns, in the order that they are written.
const (
	Run Column = iota
	Job
	Task
	Start
	End
	State
	ID
	Parent
	DependsOn
	Ready
	Server
	Group
	Rows
	Message
	TaskJob
	Kind
	Type
	Revision
	Attempt
	Slots
	Priority
	Lock
	Needs
	Source
	Scheduler
	Namespace
	Project
	Environment
	JobID
	Version
	Trigger
	RunState
	RunDue
	RunQueued
	RunStart
	RunEnd
	RunSeen
	RunMessage
	Link
	Threads
	ThreadsInferred
	Resolution
	Dependencies
	Caveat
	Duration // read, but never written
	columnCount
)

// headers holds each column's own name, then the others that it usually goes by, the likeliest first.
var headers = [columnCount]string{
	Run:             "run run_id dag_run_id pipeline_run_id execution_id invocation_id order_id batch_id",
	Job:             "job job_name dag_id dag pipeline_name pipeline package_name workflow_name workflow",
	Task:            "task task_name step_name activity_name component_name executable_name component step activity name stage process",
	Start:           "start started_at start_time start_datetime start_timestamp started run_time start_at start_ts activity_run_start begin begin_time start_date",
	End:             "end ended_at end_time end_datetime end_timestamp ended end_at end_ts activity_run_end finished_at finish_time finished finish completed_at completion_time completed complete stop_time stopped_at stop end_date",
	State:           "state status task_state task_status step_status result outcome",
	ID:              "id task_id step_id activity_run_id",
	Parent:          "parent parent_id parent_task parent_task_id",
	DependsOn:       "depends_on predecessors upstream after",
	Ready:           "ready ready_at ready_time eligible queued_at queued_time queued submit submit_time submitted submitted_at",
	Server:          "server server_name host hostname host_name worker machine",
	Group:           "group group_name pool queue partition",
	Rows:            "rows row_count rows_affected rows_processed records",
	Message:         "message error_message error",
	TaskJob:         "task_job",
	Kind:            "kind",
	Type:            "type task_type activity_type operator",
	Revision:        "revision",
	Attempt:         "attempt try_number retries retry_count retries_attempted",
	Slots:           "slots pool_slots",
	Priority:        "priority priority_weight",
	Lock:            "lock",
	Needs:           "needs",
	Source:          "source",
	Scheduler:       "scheduler",
	Namespace:       "namespace",
	Project:         "project project_name",
	Environment:     "environment environment_name env",
	JobID:           "job_id",
	Version:         "version",
	Trigger:         "trigger",
	RunState:        "run_state job_state job_status",
	RunDue:          "run_due due due_at scheduled_at scheduled_start scheduled_time scheduled",
	RunQueued:       "run_queued",
	RunStart:        "run_start run_started_at",
	RunEnd:          "run_end run_ended_at",
	RunSeen:         "run_seen",
	RunMessage:      "run_message",
	Link:            "link",
	Threads:         "threads",
	ThreadsInferred: "threads_inferred",
	Resolution:      "resolution_ms",
	Dependencies:    "dependencies",
	Caveat:          "caveat",
	Duration:        "duration elapsed elapsed_time runtime execution_time",
}

func (c Column) String() string {
	name, _, _ := strings.Cut(headers[c], " ")
	return name
}

// ParseColumn is the inverse of Column.String.
func ParseColumn(name string) (Column, error) {
	var names []string
	for c := range columnCount {
		if names = append(names, c.String()); plain(name) == plain(c.String()) {
			return c, nil
		}
	}
	return 0, fmt.Errorf("%q is not a column of the task table, which has %s", name, strings.Join(names, ", "))
}

// plain reduces a header to its letters and digits, in lower case.
func plain(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}
