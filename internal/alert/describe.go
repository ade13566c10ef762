package alert

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"makespan/internal/history"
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

// RunPath is the path of one of the dashboard's pages about a run.
func RunPath(page string, run *timeline.Header) string {
	return "/" + page + "?" + RunQuery(run).Encode()
}

// RunQuery chooses a run. Its start tells it from others of its id, as in tables that number each day's run 1.
func RunQuery(run *timeline.Header) url.Values {
	query := url.Values{"source": {run.Source}, "environment": {run.Environment}, "job": {run.Name}, "run": {run.ID}}
	if run.Start > 0 && !run.Scheduler.RerunsKeepID {
		query["since"], query["until"] = []string{run.Start.String()}, []string{(run.Start + 1).String()}
	}
	return query
}

// link returns the dashboard's page for an alert about a job.
func (w *Watcher) link(a *notify.Alert, job timeline.Job) string {
	switch kind := Kind(a.When); {
	case a.Run == "" && (job.Name == "" || job.Source == ""):
		return w.Dashboard + "/"
	case a.Run == "" || kind == Missed:
		return w.Dashboard + JobPath(job)
	case kind == Slow || kind == Short:
		return w.Dashboard + RunPath("diff", &timeline.Header{Job: job, ID: a.Run})
	}
	return w.Dashboard + RunPath("run", &timeline.Header{Job: job, ID: a.Run})
}

// JobPath is the path of the dashboard's page about a job.
func JobPath(job timeline.Job) string { return fmt.Sprintf("/job?key=%x", uint64(history.JobKey(job))) }
