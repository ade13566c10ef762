package capacity

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// Options are what is known beyond the runs.
type Options struct {
	// Present is how things stand, and gives the zone of every time of day. Without servers, they are inferred.
	Present simulate.Plan
	Limits  Limits
}

// Report is why runs were late, and what a plan would do about it.
type Report struct {
	Zone string `json:"timezone"`
	Runs int    `json:"runs"`
	// Timed counts the runs that say when they were due or queued, and so could be late.
	Timed int `json:"timed_runs"`
	// Scheduled counts those of them that say when they were due.
	Scheduled int `json:"scheduled_runs"`
	Days      int `json:"days"`
	// Caveat is what the history as a whole cannot show.
	Caveat string `json:"caveat,omitempty"`
	// LowerBound is set when the scheduler may not have kept every job's history.
	LowerBound      bool          `json:"lower_bound"`
	Present         simulate.Plan `json:"present"`
	ServersInferred bool          `json:"servers_inferred"`
	// Late are the late starts of the whole history, the worst first, and Causes their waits summed.
	Late   []simulate.LateStart                   `json:"late"`
	Causes map[simulate.WaitCause]timeline.Millis `json:"causes_ms"`

	// Day is when the first run was due on the day that is simulated.
	Day timeline.Instant `json:"day"`
	simulate.NightReplay
	// Holder is the job that took most of the threads that the worst queue waited for on that day.
	Holder string `json:"chief_holder,omitempty"`
	// Plan and After are nil when the model declined, or no change earns its place.
	Plan    *simulate.Plan            `json:"plan"`
	Changes []Change                  `json:"changes"`
	After   *simulate.NightPrediction `json:"after"`
	// Unserved are the groups that the plan leaves with no server, on whichever day they have work.
	Unserved []string `json:"unserved_groups,omitempty"`
	// Overloaded are the servers, and "the database", that a given plan takes past the load that metrics show room for.
	Overloaded []string `json:"overloaded,omitempty"`
	// Checks are the plan on other days.
	Checks []DayCheck `json:"checks"`
	Ceiling
	// Hosts is for the caller to set, when the limits came from metrics.
	Hosts    *HostReport `json:"metrics,omitempty"`
	Warnings []string    `json:"warnings"`
}

// DayCheck is a plan on a day that it was not made for. After is nil when that day cannot be replayed.
type DayCheck struct {
	Day    timeline.Instant       `json:"day"`
	Before simulate.NightSummary  `json:"before"`
	After  *simulate.NightSummary `json:"after"`
	Worse  bool                   `json:"worse"`
}

// Plan explains the late starts among some runs, and searches for the fewest changes that would end them.
func Plan(runs []*timeline.Run, options Options) (*Report, error) {
	s, err := newStudy(runs, options.Present)
	if err != nil {
		return nil, err
	}
	// Lateness that only the replay has is no reason to change anything.
	if s.Declined != "" || s.Observed.LateRuns+s.Replay.Stranded == 0 {
		return s.Report, nil
	}
	search := newSearch(s.estate, s.night, options.Limits)
	if queues := search.queues(); len(queues) > 0 {
		s.Holder = strings.Join(leading(search.holders(queues[0]), 1), "")
	}
	plan := search.run()
	if s.Ceiling = search.ceiling(); len(search.taken) > 0 {
		s.adopt(plan, options.Limits)
	}
	return s.Report, nil
}

// Predict says what a given plan would do. What the plan leaves out stays as it is at present.
func Predict(runs []*timeline.Run, plan simulate.Plan, options Options) (*Report, error) {
	s, err := newStudy(runs, options.Present)
	if err != nil {
		return nil, err
	}
	plan = plan.Over(s.estate.Present)
	if err := s.estate.Check(plan); err != nil {
		return nil, err
	}
	if s.Declined == "" {
		s.adopt(plan, options.Limits)
		s.Overloaded = newSearch(s.estate, s.night, options.Limits).overloaded(s.night.Try(plan))
	}
	return s.Report, nil
}

// A study is a history with its representative day modelled.
type study struct {
	*Report
	estate *simulate.Estate
	night  *simulate.Night
	others [][]*timeline.Run
}

func newStudy(runs []*timeline.Run, present simulate.Plan) (*study, error) {
	present.Zone = cmp.Or(present.Zone, time.UTC)
	estate, err := simulate.Survey(runs, present)
	if err != nil {
		return nil, err
	}
	if err := estate.Check(present); err != nil {
		return nil, err
	}
	r := &Report{
		Zone: present.Zone.String(), Runs: len(estate.Runs), Present: estate.Present, ServersInferred: estate.Inferred,
		LowerBound: estate.Runs[0].Scheduler.KeepsPartOfHistory, Causes: map[simulate.WaitCause]timeline.Millis{},
		Late: append([]simulate.LateStart{}, estate.LateStarts()...), Changes: []Change{}, Checks: []DayCheck{},
	}
	r.Caveat = timeline.SharedCaveat(estate.Runs)
	warnings := map[string]bool{}
	for _, run := range estate.Runs {
		if run.Due.Or(run.Queued).Known() {
			r.Timed++
		}
		if run.Due.Known() {
			r.Scheduled++
		}
		for _, warning := range run.Warnings {
			warnings[warning] = true
		}
	}
	r.Warnings = append([]string{}, slices.Sorted(maps.Keys(warnings))...)
	for _, late := range r.Late {
		for cause, wait := range late.Causes {
			r.Causes[cause] += wait
		}
	}
	days := splitIntoDays(estate)
	chosen := representativeDay(days, r.Late)
	slices.SortStableFunc(r.Late, func(a, b simulate.LateStart) int { return cmp.Compare(b.Late, a.Late) })
	s := &study{Report: r, estate: estate, night: estate.Night(days[chosen])}
	r.Days, r.Day, r.NightReplay = len(days), simulate.DueOf(days[chosen][0]), s.night.NightReplay
	s.others = slices.Delete(days, chosen, chosen+1)
	return s, nil
}

// The other days that are checked are the latest, up to a week or so many tasks.
const (
	checkedDays  = 7
	checkedTasks = 300_000
)

func (s *study) adopt(plan simulate.Plan, limits Limits) {
	s.Plan, s.Changes, s.After = &plan, changesBetween(s.estate, plan, limits), new(s.night.Predict(plan))
	s.Unserved = s.estate.Unserved(plan)
	tasks := 0
	for _, day := range slices.Backward(s.others) {
		if len(s.Checks) == checkedDays || tasks >= checkedTasks {
			break
		}
		night := s.estate.Night(day)
		check := DayCheck{Day: simulate.DueOf(day[0]), Before: night.Replay}
		if night.Declined == "" {
			check.After = &night.Try(plan).NightSummary
			check.Worse = check.After.Stranded > check.Before.Stranded || overruns(check.Before, *check.After) ||
				(check.After.Stranded == check.Before.Stranded && check.After.Late > check.Before.Late+check.Before.Late/10+leastGain)
		}
		s.Checks, tasks = slices.Insert(s.Checks, 0, check), tasks+night.Tasks
	}
}
