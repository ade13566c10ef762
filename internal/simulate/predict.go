package simulate

import (
	"cmp"
	"math"
	"slices"

	"makespan/internal/timeline"
)

// Scenario is a change. The zero value changes nothing. Its functions are also asked about runs that collided.
type Scenario struct {
	// Threads is the run's limit, or Unlimited; 0 leaves it.
	Threads int
	// BestOrder searches for the order of tasks that ends soonest.
	BestOrder bool
	// Work returns a leaf's new time, given the time that it took.
	Work func(run *timeline.Run, leaf int32, took timeline.Millis) timeline.Millis
	// Independent reports whether a task no longer waits for any other, as each loop of a concurrent iterator.
	Independent func(run *timeline.Run, task int32) bool
	// Alone leaves out the runs that collided with it.
	Alone bool
	// NoLocks lets tasks that share a lock run at once.
	NoLocks bool
}

// changesTasks reports whether what a task waits for besides its last input can come to matter. The sparsest
// structure, which has only last inputs, would then promise too much.
func (s Scenario) changesTasks() bool { return s.Work != nil || s.Independent != nil }

// Prediction is how long a run would take. The truth is expected from Low to High.
type Prediction struct {
	Elapsed timeline.Millis `json:"elapsed_ms"`
	Low     timeline.Millis `json:"low_ms"`
	High    timeline.Millis `json:"high_ms"`
	// Saving is against the same model with nothing changed, so that the replay's own error cancels out.
	Saving timeline.Millis `json:"saving_ms"`
	// Assumed is set when more tasks run at once than ever have, so that High rests on an assumed slowing.
	Assumed bool `json:"slowing_assumed"`
}

// A variant is one way of settling what the history leaves open.
type variant struct {
	loose    bool
	ordering int
	crowding Crowding
	// seed, unless 0, shakes every time a little and draws lots for locks.
	seed uint64
	// stalled keeps the long waits that nothing explains.
	stalled bool
	// shuffled also gives tasks random priorities.
	shuffled bool
	// central variants are averaged for the prediction; the others only widen its range.
	central bool
}

// largeRun is the number of tasks from which chance evens out within one replay, so that few are needed.
const largeRun = 20_000

func (m *Model) variants(s Scenario) (list []variant) {
	own, tasks := m.members[0], 0
	for _, each := range m.members {
		tasks += len(each.run.Tasks)
	}
	likeliest := variant{ordering: m.ordering, crowding: m.crowding.likeliest, central: true}
	shakes := min(4, largeRun/tasks)
	if len(m.members) > 1 {
		shakes = min(100, 15*largeRun/tasks)
	}
	for _, likeliest.loose = range slices.Compact([]bool{false, m.Inferred && (!own.same || !s.changesTasks())}) {
		list = append(list, likeliest)
		for seed := range shakes {
			v := likeliest
			v.seed, v.central = uint64(seed+1), m.Inferred || len(m.members) > 1
			list = append(list, v)
		}
		other := likeliest
		other.central = false
		if m.Run.Scheduler.Order == timeline.UnknownOrder {
			for seed := range 4 * shakes {
				v := other
				v.seed, v.shuffled = uint64(100+seed), true
				list = append(list, v)
			}
		}
		for other.ordering = range own.orderings {
			if other.ordering != m.ordering && tasks <= largeRun && !s.BestOrder {
				v := other
				v.central = own.orderings[other.ordering].hedges
				list = append(list, v)
			}
		}
		other.ordering = m.ordering
		for _, other.crowding = range m.crowding.others {
			list = append(list, other)
		}
	}
	if len(own.stalls) > 0 {
		list = append(list, variant{ordering: m.ordering, crowding: m.crowding.likeliest, stalled: true})
	}
	return list
}

// outcomes returns the elapsed time in each variant and, last, in the first one with slowing assumed at new loads.
func (m *Model) outcomes(s Scenario) []float64 {
	var list []float64
	var w world
	var assuming float64
	for i, v := range m.variants(s) {
		var trial world
		if v.seed == 0 {
			w = m.build(m.members, s, v)
			trial = w
		} else {
			trial = w.shaken(v.seed, v.shuffled && !s.BestOrder)
		}
		done := trial.run()
		if list = append(list, trial.elapsed(done, trial.crowding)); i == 0 {
			if assuming = list[0]; s.Threads > m.crowding.seen && v.crowding.Share == 0 {
				// Nothing rules out that a processor or the database was just full at the highest load seen.
				assuming = trial.elapsed(done, Crowding{float64(m.crowding.seen), 1})
			}
		}
	}
	return append(list, assuming)
}

func (m *Model) summarise(s Scenario, outcomes []float64) (central, low, high timeline.Millis) {
	var sum, count float64
	for i, v := range m.variants(s) {
		if v.central {
			sum, count = sum+outcomes[i], count+1
		}
	}
	round := func(time float64) timeline.Millis { return timeline.Millis(math.Round(time)) }
	return round(sum / count), round(slices.Min(outcomes)), round(slices.Max(outcomes))
}

// The same work differs from one run to the next by a share between these, as the scatter of its tasks suggests.
const leastNightly, mostNightly = 0.015, 0.05

// Predict says how long the run would take in a scenario. Its range is widened by the replay's own error.
func (m *Model) Predict(s Scenario) (p Prediction) {
	outcomes := m.outcomes(s)
	p.Elapsed, p.Low, p.High = m.summarise(s, outcomes)
	unchanged := m.unchanged[0]()
	if s.changesTasks() {
		unchanged = m.unchanged[1]()
	}
	p.Saving, p.Assumed = unchanged-p.Elapsed, outcomes[len(outcomes)-1] > outcomes[0]+1
	nightly := min(max(leastNightly, m.crowding.scatter/2), mostNightly)
	margin := func(of timeline.Millis) timeline.Millis { return timeline.Millis((m.miss + nightly) * float64(of)) }
	p.Low, p.High = max(0, p.Low-margin(p.Elapsed)), p.High+margin(p.High)
	return p
}

// Simulated returns the run as it would go in a scenario, in its likeliest variant.
func (m *Model) Simulated(s Scenario) *timeline.Run { return m.simulated(s, m.variants(s)[0]) }

// nearest returns the variant, of those that keep each task's time, that comes closest to the prediction.
func (m *Model) nearest(s Scenario) variant {
	variants, outcomes, best := m.variants(s), m.outcomes(s), 0
	predicted, _, _ := m.summarise(s, outcomes)
	for i, v := range variants {
		if v.seed == 0 && math.Abs(outcomes[i]-float64(predicted)) < math.Abs(outcomes[best]-float64(predicted)) {
			best = i
		}
	}
	return variants[best]
}

func (m *Model) simulated(s Scenario, v variant) *timeline.Run {
	w := m.build(m.members, s, v)
	done, p := w.run(), w.parts[0]
	run := *m.Run
	run.Tasks, run.Warnings, run.Threads, run.ThreadsInferred = slices.Clone(run.Tasks), nil, cmp.Or(s.Threads, m.Limit)%Unlimited, false
	run.ID, run.Caveat, run.Resolution = run.ID+"-simulated", "This run is simulated.", 0
	clock := w.clock(done, w.crowding)
	at := func(time timeline.Millis) timeline.Instant {
		return m.Run.Start.Add(clock(time) - clock(done.start[p.begin]))
	}
	for i := range run.Tasks {
		t, open := &run.Tasks[i], p.opens[i]
		switch {
		case !ran(t):
			t.Ready, t.Start, t.End = timeline.NoTime, timeline.NoTime, timeline.NoTime
		case w.graph.tasks[open].Group == threadless:
			t.Ready, t.Start, t.End = timeline.NoTime, at(done.start[open]), at(done.end[p.closes[i]])
		default:
			t.Ready, t.Start, t.End = at(done.ready[open]), at(done.start[open]+w.handover), at(done.end[open])
		}
	}
	if s.Independent != nil {
		run.Dependencies = slices.DeleteFunc(slices.Clone(run.Dependencies), func(d timeline.Dependency) bool { return s.Independent(m.Run, d.Task) })
	}
	run.End = at(done.end[p.end])
	return &run
}
