package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"makespan/internal/config"
	"makespan/internal/history"
	"makespan/internal/notify"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// Selection chooses runs. What is left empty matches everything, and names match in any case.
type Selection struct {
	Source, Environment, Job, Run string
	// Since and Until keep the runs that were under way at some moment from the one up to the other.
	Since, Until time.Time
}

// Query returns the selection as the store takes it.
func (s Selection) Query() history.Query {
	return history.Query{Jobs: s.hasJob, ID: s.Run, UnderWay: new(s.Period())}
}

// Period returns the selection's bounds in time.
func (s Selection) Period() history.Period {
	period := history.Period{From: timeline.At(s.Since), To: timeline.At(s.Until)}
	if period.To.Known() {
		period.To--
	}
	return period
}

func (s Selection) hasJob(job timeline.Job) bool {
	is := func(wanted, name string) bool { return wanted == "" || strings.EqualFold(wanted, name) }
	return is(s.Source, job.Source) && is(s.Environment, job.Environment) && (is(s.Job, job.Name) || s.Job == job.ID)
}

// IsWindow reports whether the selection is of a stretch of time rather than of a run.
func (s Selection) IsWindow() bool { return s.Run == "" && (!s.Since.IsZero() || !s.Until.IsZero()) }

// named is the most runs that a message or a report names.
const named = 6

// choose returns the latest run selected, and the latest few of the others, oldest first.
func (s Selection) choose(ctx context.Context, l library) (chosen *history.Record, others []*timeline.Header, err error) {
	query := s.Query()
	query.Limit = 50
	records, err := l.Find(ctx, query)
	switch {
	case err != nil:
		return nil, nil, err
	case len(records) == 0:
		return nil, nil, s.nothingIn(ctx, l)
	case s.Run != "" && len(records) > 1:
		return nil, nil, unanswerable("several runs have the id %s: %s; add --job, --environment, --source or --since", s.Run, describe(records))
	}
	for _, record := range records {
		// A run that has not started has nothing to show.
		if chosen == nil || record.Start.Known() || !chosen.Start.Known() {
			chosen = record
		}
		others = append(others, &record.Header)
	}
	return chosen, slices.DeleteFunc(others, func(h *timeline.Header) bool { return h == &chosen.Header }), nil
}

func (s Selection) nothingIn(ctx context.Context, l library) error {
	latest, err := l.Find(ctx, history.Query{Limit: named + 1})
	_, isStore := l.(stored)
	switch {
	case err != nil:
		return err
	case len(latest) == 0 && isStore:
		return unanswerable("the store has no runs; add some with makespan import or makespan sync")
	case len(latest) == 0:
		return unanswerable("there are no runs in the input; export a period in which a job ran")
	case s == Selection{Run: s.Run}:
		return unanswerable("there is no run %s; choose from %s", s.Run, describe(latest))
	}
	return unanswerable("no run matches the selection; choose from %s", describe(latest))
}

// CheckNames refuses names that no stored run has, so that a slip is not taken for a job with nothing to report.
func (s Selection) CheckNames(ctx context.Context, store *history.Store) error {
	var given []string
	for _, flag := range [][2]string{{"source", s.Source}, {"environment", s.Environment}, {"job", s.Job}} {
		if flag[1] != "" {
			given = append(given, phrase.Flag(flag[0], flag[1]))
		}
	}
	if len(given) == 0 {
		return nil
	}
	found, err := store.Find(ctx, history.Query{Jobs: s.hasJob, Limit: 1})
	if err != nil || len(found) > 0 {
		return err
	}
	return unanswerable("the store has no run for %s; give whole names, as makespan runs lists them", strings.Join(given, " "))
}

// describe names the latest of the runs, which are oldest first.
func describe(runs []*history.Record) string {
	var names []string
	for _, run := range slices.Backward(runs[max(0, len(runs)-named):]) {
		details := slices.DeleteFunc([]string{run.Name, run.Environment, run.Source}, func(s string) bool { return s == "" })
		if run.Began().Known() {
			details = append(details, run.Began().Time().Format(time.DateOnly))
		}
		names = append(names, fmt.Sprintf("%s (%s)", run.ID, strings.Join(details, ", ")))
	}
	if len(runs) > named {
		names = append(names, "and others")
	}
	return strings.Join(names, ", ")
}

// HasAlert reports whether an alert is about what the selection chooses, and happened within its time.
func (s Selection) HasAlert(a *notify.Alert) bool {
	return s.hasJob(timeline.Job{Source: a.Source, Environment: a.Environment, Name: a.Job}) && (s.Run == "" || s.Run == a.Run) &&
		!a.At.Before(s.Since) && (s.Until.IsZero() || a.At.Before(s.Until))
}

// ParseMoment reads a time, or a length of time ago, that was given under a name. No text is the zero time.
func ParseMoment(name, text string, zone *time.Location) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone); err == nil {
			return moment, nil
		}
	}
	if ago, ok := config.ParseDuration(text); ok {
		return time.Now().Add(-ago), nil
	}
	return time.Time{}, fmt.Errorf("%s %q is not a time; write 2025-03-01, \"2025-03-01 22:00\", 12h or 7d", name, text)
}

// Unanswerable is a question that the runs cannot answer, as opposed to a failure to read them.
type Unanswerable struct{ Reason string }

func (u Unanswerable) Error() string { return u.Reason }

func unanswerable(format string, args ...any) error {
	return Unanswerable{fmt.Sprintf(format, args...)}
}
