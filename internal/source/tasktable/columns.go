package tasktable

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"makespan/internal/table"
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
	Start:           "start started_at start_time start_datetime start_timestamp started start_at start_ts activity_run_start begin begin_time start_date",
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

// Header is a table's header, reduced for matching.
type Header []string

func newHeader(cells []string) Header {
	header := make(Header, len(cells))
	for i, cell := range cells {
		header[i] = plain(cell)
	}
	return header
}

// Has reports whether the header has any of the names.
func (h Header) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(h, plain(name)) })
}

const absent = -1

// A layout says where in a row each column is.
type layout struct {
	at            [columnCount]int
	durationUnit  time.Duration
	countsRetries bool              // the attempt column counts from 0
	utc           [columnCount]bool // the header says that the column's times are in UTC
	repeated      []Column          // those whose header occurs twice
	missing       []string          // headers that the user named and that do not occur
}

func (l *layout) has(c Column) bool { return l.at[c] != absent }

// newLayout gives each header to one column: first as the user said, then by the dialect's names, then by the usual ones.
func newLayout(header Header, dialect *Dialect, chosen map[Column]string) *layout {
	l := &layout{}
	for c := range l.at {
		l.at[c] = absent
	}
	taken := make([]bool, len(header))
	for c, name := range chosen {
		if l.at[c] = header.chosen(name); l.has(c) {
			taken[l.at[c]] = true
		} else if name != "" {
			l.missing = append(l.missing, name)
		}
	}
	for _, namesOf := range []func(Column) string{func(c Column) string { return dialect.Headers[c] }, func(c Column) string { return headers[c] }} {
		for c := range columnCount {
			if _, said := chosen[c]; !said && !l.has(c) && dialect.Headers[c] != Never {
				l.claim(c, header, namesOf(c), taken)
			}
		}
	}
	for c, at := range l.at {
		l.utc[c] = at != absent && strings.HasSuffix(header[at], "utc")
	}
	l.countsRetries = l.has(Attempt) && strings.Contains(header[l.at[Attempt]], "retr")
	if l.has(Duration) {
		l.durationUnit = unitIn(header[l.at[Duration]])
	}
	// A table of jobs, or of tasks that only have ids, still names what ran.
	if !l.has(Task) && l.has(ID) && header[l.at[ID]] == "taskid" {
		l.at[Task], l.at[ID] = l.at[ID], absent
	} else if !l.has(Task) && l.has(Job) {
		if l.at[Task] = l.at[Job]; !l.has(Run) && !l.has(RunDue) {
			l.at[Job], l.at[JobID] = absent, absent
		}
	}
	return l
}

// chosen finds a header by its name or, failing that, by its number from 1.
func (h Header) chosen(name string) int {
	at := slices.Index(h, plain(name))
	if number, err := strconv.Atoi(name); at < 0 && err == nil && number >= 1 && number <= len(h) {
		return number - 1
	}
	if name == "" {
		return absent
	}
	return at
}

func (l *layout) claim(c Column, header Header, names string, taken []bool) {
	for name := range strings.FieldsSeq(names) {
		name = plain(name)
		for at, written := range header {
			if suffix, ok := strings.CutPrefix(written, name); taken[at] || !ok || !fitsSuffix(c, suffix) {
				continue
			}
			if l.at[c], taken[at] = at, true; slices.Contains(header[at+1:], written) {
				l.repeated = append(l.repeated, c)
			}
			return
		}
	}
}

// fitsSuffix accepts a zone or a unit after a column's name.
func fitsSuffix(c Column, suffix string) bool {
	switch c {
	case Start, End, Ready, RunDue, RunQueued, RunStart, RunEnd:
		return slices.Contains([]string{"", "utc", "local", "ms", "epoch"}, suffix)
	case Duration:
		return suffix == "" || table.Unit(strings.TrimPrefix(suffix, "in")) != 0
	}
	return suffix == ""
}

// unitIn returns the unit that a header ends with, as in duration_ms, or 0.
func unitIn(header string) time.Duration {
	for name := range strings.FieldsSeq(headers[Duration] + " time") {
		if suffix, ok := strings.CutPrefix(header, plain(name)); ok && table.Unit(strings.TrimPrefix(suffix, "in")) != 0 {
			return table.Unit(strings.TrimPrefix(suffix, "in"))
		}
	}
	// One letter could be the end of any word.
	for length := min(len(header), len("milliseconds")); length >= 3; length-- {
		if unit := table.Unit(header[len(header)-length:]); unit != 0 {
			return unit
		}
	}
	return 0
}

// lacks names the columns that every task table needs and this one has not.
func (l *layout) lacks() (names []string) {
	for _, c := range []Column{Task, Start} {
		if !l.has(c) {
			names = append(names, c.String())
		}
	}
	if !l.has(End) && !l.has(Duration) {
		names = append(names, "end (or duration)")
	}
	return names
}

// score rates a header by the columns that it has, and above all by having every needed one.
func (l *layout) score() int {
	score := 0
	if len(l.lacks()) == 0 {
		score = 100
	}
	for c := range columnCount {
		if l.has(c) {
			score++
		}
	}
	return score
}
