package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"makespan/internal/batch"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// BatchEvent writes one line of progress, as text or json.
func BatchEvent(w io.Writer, format string, e batch.Event, zone *time.Location) error {
	if format == "json" {
		return writeJSON(w, e, false)
	}
	subject, what := fmt.Sprintf("%s, run %d:", e.Job, e.Run), e.State.String()
	if e.Task != "" {
		subject += fmt.Sprintf(" [%d/%d] %s", e.Done, e.Tasks, e.Task)
	}
	if e.Attempt > 1 {
		subject += fmt.Sprintf(" (attempt %d)", e.Attempt)
	}
	switch e.State {
	case timeline.Running:
		what = "started"
	case timeline.Succeeded:
		what += " in " + phrase.Duration(e.Elapsed)
	case timeline.Skipped:
	default:
		what += " after " + phrase.Duration(e.Elapsed)
	}
	line := strings.TrimSuffix(fmt.Sprintf("%s %s %s: %s", e.At.Time().In(zone).Format(time.DateTime), subject, what, e.Message), ": ")
	_, err := fmt.Fprintln(w, phrase.OneLine(line))
	return err
}

// BatchOutput writes what attempts wrote, as text or json.
func BatchOutput(w io.Writer, format string, outputs []batch.Output, options Options) error {
	if format == "json" {
		return writeLines(w, outputs, func(o batch.Output) any { return o })
	}
	out := page{Options: options}
	for _, o := range outputs {
		heading := fmt.Sprintf("== %s, attempt %d of run %d, on %s from %s: %s", o.Task, o.Attempt, o.Run, o.Server, phrase.Clock(o.Start, options.Zone), o.State)
		if o.Message != "" {
			heading += ", " + phrase.Shorten(o.Message, 100)
		}
		out.lead(heading)
		for line := range strings.Lines(ansi.Strip(o.Text)) {
			out.raw(phrase.OneLine(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
		}
	}
	return out.writeTo(w)
}

// BatchStatus writes what the batch is doing, as text or json. Top bounds each run's reasons for waiting.
func BatchStatus(w io.Writer, format string, s *batch.Status, top int, options Options) error {
	if format == "json" {
		return writeJSON(w, s, true)
	}
	out := page{Options: options}
	if len(s.Runs) == 0 {
		out.lead("No run is under way.")
	}
	for i, r := range s.Runs {
		if i > 0 {
			out.raw("")
		}
		out.batchRun(r, s.At, top)
	}
	out.heading("Servers", "")
	var rows [][]string
	for _, server := range s.Servers {
		state := server.State
		if state != "running" {
			state += " since " + phrase.Clock(server.Seen, options.Zone)
		}
		rows = append(rows, []string{server.Name, state, fmt.Sprintf("%d of %d", server.Busy, server.Threads), cmp.Or(strings.Join(server.Groups, ", "), "all")})
	}
	if out.table("llrl", []string{"server", "state", "threads", "groups"}, rows); len(rows) == 0 {
		out.note("None has been started; makespan batch server starts one.")
	}
	for _, server := range s.Servers {
		if server.Tuning != "" {
			out.note("%s chose %s: %s.", server.Name, phrase.Count(server.Threads, "thread"), server.Tuning)
		}
		if server.Fault != "" {
			out.note("%s is keeping an earlier configuration: %s", server.Name, server.Fault)
		}
	}
	if len(s.Jobs) == 0 {
		return out.writeTo(w)
	}
	out.heading("Jobs", "")
	rows = nil
	for _, job := range s.Jobs {
		next, last := "not scheduled", "none"
		if job.Held {
			next = "held"
		} else if job.Next.Known() {
			next = phrase.Clock(job.Next, options.Zone)
		}
		if job.LastRun > 0 {
			last = fmt.Sprintf("%d, %s", job.LastRun, job.LastState)
		}
		rows = append(rows, []string{job.Job, next, last})
	}
	out.table("lll", []string{"job", "next due", "last run"}, rows)
	return out.writeTo(w)
}

func (p *page) batchRun(r batch.RunStatus, now timeline.Instant, top int) {
	p.lead(fmt.Sprintf("Run %d of %s is %s, with %s of %s done.", r.Run, r.Job, r.State, phrase.Number(r.Done), phrase.Count(r.Tasks, "task")))
	if r.Finish.Known() {
		p.note("It is predicted to finish at %s, in %s.", phrase.Clock(r.Finish, p.Zone), phrase.Duration(r.Finish.Sub(now)))
	} else {
		p.note("Its finish cannot be predicted: %s.", r.NoPrediction)
	}
	// A terminal has too little width for a table of reasons.
	var rows [][]string
	row := func(state, tasks, separator, text string) {
		if rows = append(rows, []string{state, tasks, text}); !p.HTML {
			p.note("%s  %s%s %s", state, tasks, separator, text)
		}
	}
	defer func() {
		if p.HTML {
			p.table("lnl", []string{"state", "task", ""}, rows, "")
		}
	}()
	for _, t := range r.Running {
		usual := ""
		if t.Usual > 0 {
			usual = "; it usually takes " + phrase.Duration(t.Usual)
		}
		row("running", t.Task, ",", fmt.Sprintf("attempt %d, on %s for %s%s", t.Attempt, t.Server, phrase.Duration(t.Elapsed), usual))
	}
	var reasons []string
	tasks := map[string][]string{}
	for _, t := range r.Waiting {
		if tasks[t.Reason] = append(tasks[t.Reason], t.Task); len(tasks[t.Reason]) == 1 {
			reasons = append(reasons, t.Reason)
		}
	}
	for i, reason := range reasons {
		if top > 0 && i == top {
			p.note("Tasks wait for %s; --top 0 shows all.", phrase.Count(len(reasons)-top, "more reason"))
			break
		}
		names := tasks[reason]
		if len(names) > 4 {
			names = append(names[:3:3], phrase.Count(len(names)-3, "other"))
		}
		row("waiting", phrase.List(names), ":", reason)
	}
}
