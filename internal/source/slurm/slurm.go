// Package slurm reads the output of Slurm's sacct as a task table, in which each Slurm job is a task.
package slurm

import (
	"slices"
	"strings"

	"makespan/internal/source/tasktable"
	"makespan/internal/timeline"
)

// Table is sacct's dialect.
var Table = tasktable.Dialect{
	Scheduler: timeline.Scheduler{Name: "slurm", Handover: 2 * timeline.Second},
	Recognises: func(header tasktable.Header) bool {
		return (slices.Contains(header.Cells, "JobID") || header.Spells("JobIDRaw")) && header.Spells("JobName") && header.Spells("Start") &&
			!header.Has("task", "task_name", "step", "step_name", "run", "status")
	},
	Headers: map[tasktable.Column]string{
		tasktable.Task: "JobName", tasktable.ID: "JobID JobIDRaw", tasktable.Server: "NodeList", tasktable.Ready: "Eligible Submit",
	},
	Skips: func(id, _ string) string {
		if strings.Contains(id, ".") {
			return "the row is a step, whose time is counted in its job; sacct -X leaves steps out"
		}
		return ""
	},
}
