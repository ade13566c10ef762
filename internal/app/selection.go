package app

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"makespan/internal/timeline"
)

// Selection chooses runs. What is left empty matches everything.
type Selection struct {
	Source, Environment, Job, Run string
	// Since and Until keep the runs that were under way at some moment from the one up to the other.
	Since, Until time.Time
}

// Matches reports whether the selection holds a run.
func (s Selection) Matches(run *timeline.Header) bool {
	return s.names(run) && run.Overlaps(timeline.At(s.Since), timeline.At(s.Until).Or(math.MaxInt64)-1)
}

// names is Matches whatever the time. Names match in any case.
func (s Selection) names(run *timeline.Header) bool {
	is := func(wanted, name string) bool { return wanted == "" || strings.EqualFold(wanted, name) }
	return is(s.Source, run.Source) && is(s.Environment, run.Environment) && (is(s.Job, run.Name) || s.Job == run.Job.ID) && (s.Run == "" || s.Run == run.ID)
}

func headersOf(runs []*timeline.Run) []*timeline.Header {
	headers := make([]*timeline.Header, len(runs))
	for i, run := range runs {
		headers[i] = &run.Header
	}
	return headers
}

// IsWindow reports whether the selection is of a stretch of time rather than of a run.
func (s Selection) IsWindow() bool { return s.Run == "" && (!s.Since.IsZero() || !s.Until.IsZero()) }

// choose returns the latest run selected, and the others selected. Runs are oldest first.
func (s Selection) choose(runs []*timeline.Run) (chosen *timeline.Run, others []*timeline.Header, err error) {
	for _, run := range runs {
		if s.Matches(&run.Header) {
			others = append(others, &run.Header)
			// A run that has not started has nothing to show.
			if chosen == nil || run.Start.Known() || !chosen.Start.Known() {
				chosen = run
			}
		}
	}
	switch {
	case chosen == nil:
		return nil, nil, s.nothingIn(headersOf(runs))
	case s.Run != "" && len(others) > 1:
		return nil, nil, fmt.Errorf("%d runs have the id %s: %s; add --job, --environment or --source", len(others), s.Run, describe(others))
	}
	return chosen, slices.DeleteFunc(others, func(h *timeline.Header) bool { return h == &chosen.Header }), nil
}

func (s Selection) nothingIn(runs []*timeline.Header) error {
	switch {
	case len(runs) == 0:
		return errors.New("there are no runs in the input; export a period in which a job ran")
	case s == Selection{Run: s.Run}:
		return fmt.Errorf("there is no run %s; choose from %s", s.Run, describe(runs))
	}
	return fmt.Errorf("no run matches the selection; choose from %s", describe(runs))
}

// describe names the latest of the runs, which are oldest first.
func describe(runs []*timeline.Header) string {
	const shown = 6
	var names []string
	for _, run := range slices.Backward(runs[max(0, len(runs)-shown):]) {
		details := slices.DeleteFunc([]string{run.Name, run.Environment, run.Source}, func(s string) bool { return s == "" })
		if run.Began().Known() {
			details = append(details, run.Began().Time().Format(time.DateOnly))
		}
		names = append(names, fmt.Sprintf("%s (%s)", run.ID, strings.Join(details, ", ")))
	}
	if len(runs) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(runs)-shown))
	}
	return strings.Join(names, ", ")
}
