package alert

import (
	"slices"
	"strings"

	"makespan/internal/notify"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// namedComponents is the most that one sentence names.
const namedComponents = 3

// about begins an alert about a run, with the command that shows more.
func about(run *timeline.Header, command string) notify.Alert {
	return notify.Alert{Run: run.ID, Link: run.Link, Command: commandFor(command, run.Job) + " " + phrase.Flag("run", run.ID)}
}

func commandFor(command string, job timeline.Job) string {
	words := []string{"makespan", command}
	for _, flag := range [][2]string{{"source", job.Source}, {"environment", job.Environment}, {"job", job.Name}} {
		if flag[1] != "" {
			words = append(words, phrase.Flag(flag[0], flag[1]))
		}
	}
	return strings.Join(words, " ")
}

func some(names []string) string {
	if len(names) > namedComponents {
		names = append(slices.Clip(names[:namedComponents]), "others")
	}
	return phrase.List(names)
}
