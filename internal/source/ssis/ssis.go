// Package ssis reads the SSIS catalogue's executable_statistics as a task table, in which containers have rows too.
package ssis

import (
	"regexp"
	"strings"

	"makespan/internal/source/tasktable"
	"makespan/internal/timeline"
)

// Table is the catalogue's dialect.
var Table = tasktable.Dialect{
	Scheduler:  timeline.Scheduler{Name: "ssis", Handover: 250},
	Recognises: func(header tasktable.Header) bool { return header.Has("execution_path") },
	Headers:    map[tasktable.Column]string{tasktable.ID: "execution_path", tasktable.State: "execution_result"},
	State: func(cell string) (timeline.State, bool) {
		state, ok := map[string]timeline.State{"0": timeline.Succeeded, "1": timeline.Failed, "2": timeline.Succeeded, "3": timeline.Cancelled}[cell]
		return state, ok
	},
	FromID: fromPath,
}

var loopNumber = regexp.MustCompile(`\[\d+\]$`)

// fromPath reads a path such as \Package\Each file[2]\Load, whose parent's row is \Package\Each file.
func fromPath(path string) (name, parent string) {
	at := strings.LastIndexByte(path, '\\')
	return path[at+1:], loopNumber.ReplaceAllString(path[:max(at, 0)], "")
}
