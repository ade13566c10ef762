package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"makespan/internal/alert"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

type alertRow struct {
	At          *time.Time `parquet:"at"`
	Channel     string     `parquet:"channel"`
	State       string     `parquet:"state"`
	Reason      string     `parquet:"reason"`
	Rule        string     `parquet:"rule"`
	When        string     `parquet:"when"`
	Source      string     `parquet:"source"`
	Environment string     `parquet:"environment"`
	Job         string     `parquet:"job"`
	Run         string     `parquet:"run"`
	Title       string     `parquet:"title"`
	Error       string     `parquet:"error"`
}

// Alerts lists what became of alerts, as text, json or csv.
func Alerts(w io.Writer, format string, entries []alert.Entry, options Options) error {
	switch format {
	case "json":
		return writeLines(w, entries, func(e alert.Entry) any { return e })
	case "csv":
		rows := make([]alertRow, len(entries))
		for i, e := range entries {
			rows[i] = alertRow{new(e.At.UTC()), e.Channel, string(e.State), e.Reason, e.Rule, e.When, e.Source, e.Environment, e.Job, e.Run, e.Title, e.Error}
		}
		return writeRows(w, format, rows)
	}
	out := page{Options: options}
	for _, e := range entries {
		out.lead(phrase.Clock(timeline.At(e.At), options.Zone) + "  " + e.Title)
		if e.Error != "" {
			out.note("%s", phrase.Shorten(e.Error, 2*width))
		}
		out.note("%s", strings.TrimSuffix(fmt.Sprintf("%s, channel %s, rule %s: %s", e.State, e.Channel, e.Rule, e.Reason), ": "))
	}
	return out.writeTo(w)
}

// Rehearsal shows in full the alerts that a sync would send, and says why it would not send the others.
func Rehearsal(w io.Writer, format string, entries []alert.Entry) error {
	if format == "json" {
		return Alerts(w, format, entries, Options{})
	}
	var out page
	for _, e := range entries {
		if e.State != alert.Pending {
			out.raw(phrase.OneLine(fmt.Sprintf("Would not send to %s (%s): %s", e.Channel, e.Reason, e.Title)))
			continue
		}
		out.raw(phrase.OneLine("Would send to " + e.Channel + ":"))
		for _, line := range e.Lines() {
			out.raw("  " + line)
		}
	}
	if len(entries) == 0 {
		out.raw("No alert would be sent.")
	}
	return out.writeTo(w)
}

// Silences lists silences as text or json.
func Silences(w io.Writer, format string, silences []alert.Silence, options Options) error {
	if format == "json" {
		return writeLines(w, silences, func(s alert.Silence) any { return s })
	}
	out := page{Options: options}
	out.silences(silences)
	return out.writeTo(w)
}

func (p *page) silences(silences []alert.Silence) {
	var rows [][]string
	for _, s := range silences {
		rows = append(rows, []string{
			phrase.Number(s.ID), phrase.Clock(s.Until, p.Zone), cmp.Or(s.Source, "*"), cmp.Or(s.Environment, "*"), cmp.Or(s.Job, "*"), cmp.Or(s.Rule, "*"), s.Reason,
		})
	}
	p.table("rllllll", []string{"silence", "until", "source", "environment", "job", "rule", "reason"}, rows)
}
