// Package slurm reads the output of Slurm's sacct as a task table, in which each Slurm job is a task.
package slurm

import (
	"strings"

	"makespan/internal/source/tasktable"
	"makespan/internal/timeline"
)

// Table is sacct's dialect.
var Table = tasktable.Dialect{
	Scheduler: timeline.Scheduler{Name: "slurm", Handover: 2 * timeline.Second},
	Recognises: func(header tasktable.Header) bool {
		return header.Has("JobID", "JobIDRaw") && header.Has("JobName") && header.Has("Start") && !header.Has("task", "run")
	},
	Headers: map[tasktable.Column]string{
		tasktable.Task: "JobName", tasktable.ID: "JobID JobIDRaw", tasktable.Server: "NodeList", tasktable.Ready: "Eligible Submit",
	},
	Skips: func(id string) string {
		if strings.Contains(id, ".") {
			return "is a step, whose time is counted in its job; sacct -X leaves steps out"
		}
		return ""
	},
}
