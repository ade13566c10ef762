package capacity

import (
	"maps"
	"slices"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

const (
	// The search is bounded by tasks simulated and by trials, not by the clock, so that it always gives the same plan.
	searchTasks = 7_000_000
	mostTrials  = 600
	leastTrials = 30
	mostMoves   = 12
	// A move earns its place by saving leastGain, and one part in gainShare of the lateness that there was.
	leastGain = 5 * timeline.Minute
	gainShare = 100
	// strandedCost puts a run that never ends before any lateness.
	strandedCost = 1000 * timeline.Day
)

// A move is one edit to a plan. Its price weighs its trouble and risk against those of the others.
type move struct {
	price float64
	apply func(*simulate.Plan)
}

// A search improves a plan one move at a time.
type search struct {
	estate *simulate.Estate
	night  *simulate.Night
	limits Limits
	trials int // that are left

	first, now *simulate.NightOutcome
	plan       simulate.Plan
	taken      []move
}

func newSearch(estate *simulate.Estate, night *simulate.Night, limits Limits) *search {
	first := night.Try(estate.Present)
	return &search{
		estate: estate, night: night, limits: limits, first: first, now: first, plan: estate.Present,
		trials: max(leastTrials, min(mostTrials, searchTasks/(night.Tasks+2*len(first.Runs)))),
	}
}

// cost is the lateness, and a part of the time to each run's end: a plan must not start runs promptly only to let them
// crawl, nor call a run punctual by making it due later.
func cost(o *simulate.NightOutcome) timeline.Millis {
	total := o.Late + timeline.Millis(o.Stranded)*strandedCost
	for _, run := range o.Runs {
		if run.End.Known() {
			total += run.End.Sub(min(run.Due, run.Wanted)) / 4
		}
	}
	return total
}

// overruns reports whether a night has become clearly longer, with the same runs in it.
func overruns(before, after simulate.NightSummary) bool {
	return after.Stranded == before.Stranded && after.Elapsed > before.Elapsed+before.Elapsed/20+leastGain
}

func (s *search) worthwhile() timeline.Millis { return max(leastGain, s.first.Late/gainShare) }

func (s *search) run() simulate.Plan {
	for len(s.taken) < mostMoves && s.trials > 0 && (s.now.Late >= s.worthwhile() || s.now.Stranded > 0) {
		if !s.step() {
			break
		}
	}
	s.prune()
	return s.plan
}

// step takes the move that gains most for its price, and reports whether any earned its place.
func (s *search) step() bool {
	var best move
	var outcome *simulate.NightOutcome
	value := 0.0
	for _, m := range s.moves() {
		if s.trials--; s.trials < 0 {
			break
		}
		o := s.night.Try(edited(s.plan, m))
		gain := cost(s.now) - cost(o)
		helps := o.Stranded < s.now.Stranded || (s.now.Late-o.Late >= s.worthwhile() && gain >= s.worthwhile())
		if helps && float64(gain)/m.price > value && s.allowed(o) {
			best, outcome, value = m, o, float64(gain)/m.price
		}
	}
	if outcome == nil {
		return false
	}
	s.plan, s.now, s.taken = edited(s.plan, best), outcome, append(s.taken, best)
	return true
}

// prune drops the moves that later ones have made needless.
func (s *search) prune() {
	for i := len(s.taken) - 2; i >= 0; i-- {
		rest := slices.Delete(slices.Clone(s.taken), i, i+1)
		plan := edited(s.estate.Present, rest...)
		if o := s.night.Try(plan); o.Stranded <= s.now.Stranded && o.Late-s.now.Late < s.worthwhile() && s.allowed(o) {
			s.plan, s.now, s.taken = plan, o, rest
		}
	}
}

func edited(plan simulate.Plan, moves ...move) simulate.Plan {
	plan = plan.Clone()
	for _, m := range moves {
		m.apply(&plan)
	}
	// Once the move that brought in a server is pruned, later ones must not leave it behind with no threads.
	maps.DeleteFunc(plan.Servers, func(_ string, server simulate.ServerPlan) bool { return len(server.Schedule) == 0 })
	return plan
}

func (s *search) allowed(o *simulate.NightOutcome) bool {
	return !overruns(s.first.NightSummary, o.NightSummary) && len(s.overloaded(o)) == 0
}

// overloaded names what a night takes past its limit. Moving work onto threads that exist but were idle loads a host,
// and the database, just as adding threads does.
func (s *search) overloaded(o *simulate.NightOutcome) (names []string) {
	for name, limit := range s.limits.Threads {
		if s.exceeds(o.Load[name], s.first.Load[name], &limit) {
			names = append(names, name)
		}
	}
	if slices.Sort(names); s.overloadsDatabase(o) {
		names = append(names, "the database")
	}
	return names
}

func (s *search) overloadsDatabase(o *simulate.NightOutcome) bool {
	return s.limits.Database != nil && s.exceeds(o.TotalLoad(), s.first.TotalLoad(), s.limits.Database)
}

// exceeds reports whether a load is ever above both its limit and what it was, by more than half a thread.
func (s *search) exceeds(load, was []timeline.Millis, limit *[24]int) bool {
	for slot, work := range load {
		most := timeline.Millis(limit[s.timeOf(slot)/60]) * simulate.LoadSlot
		if slot < len(was) {
			most = max(most, was[slot])
		}
		if work > most+simulate.LoadSlot/2 {
			return true
		}
	}
	return false
}

func (s *search) slotOf(at timeline.Instant) int { return int(at.Sub(s.now.Zero) / simulate.LoadSlot) }

func (s *search) timeOf(slot int) simulate.TimeOfDay {
	return s.plan.TimeOfDay(s.now.Zero.Add(timeline.Millis(slot) * simulate.LoadSlot))
}
