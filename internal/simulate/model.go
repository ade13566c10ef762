// Package simulate replays runs through the dispatcher on a virtual clock, to predict what a change would do.
//
// A Model is calibrated from a run and its job's history. Whatever the history leaves open (which orders are real
// dependencies, which ready task goes first, who gets a lock, how tasks crowd each other) is simulated each way,
// and the spread is the range of a prediction.
package simulate

import (
	"errors"
	"math"
	"slices"
	"sync"

	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// MaxReplayError is the error, as a share of the tasks' span, beyond which a model declines to predict.
const MaxReplayError = 0.15

// Options are what is known beyond the runs.
type Options struct {
	// Threads is the limit that the run had; 0 to use the recorded one, or else infer it.
	Threads int
	// Saturation, if set, is how many tasks fill a host, by its metrics. It is used where the runs show no slowing.
	Saturation float64
}

// Calibration says how a model was made, and how well it replays its run.
type Calibration struct {
	Observed timeline.Millis `json:"observed_ms"`
	Replay   timeline.Millis `json:"replay_ms"`
	// ReplayLow and ReplayHigh differ from Replay when runs collided, since who gets a lock first is chance.
	ReplayLow  timeline.Millis `json:"replay_low_ms"`
	ReplayHigh timeline.Millis `json:"replay_high_ms"`
	// ReplayError is Replay less Observed, as a share of the span of the tasks.
	ReplayError float64 `json:"replay_error"`
	// Validated is false when dependencies were inferred from the very run that is replayed, which proves nothing.
	Validated    bool   `json:"validated"`
	Inferred     bool   `json:"inferred"`
	RunsCompared int    `json:"runs_compared"`
	Order        string `json:"order"`
	// Limit is the number of threads that the run is replayed with.
	Limit         int    `json:"thread_limit"`
	LimitInferred bool   `json:"thread_limit_inferred"`
	Delays        Delays `json:"delays"`
	// Crowding is nil when it is not known, and is then assumed beyond PeakSeen.
	Crowding            *Crowding `json:"crowding"`
	CrowdingFromMetrics bool      `json:"crowding_from_metrics"`
	PeakSeen            int       `json:"peak_seen"`
	// Stalls counts the tasks that waited long with a thread free and no known cause.
	Stalls int `json:"unexplained_waits"`
	// Colliding are the runs that are simulated with it, because they shared its locks.
	Colliding []string `json:"colliding_runs"`
	// These are when the last of those and this one ended, from this one's start.
	LastObserved timeline.Millis `json:"last_finish_observed_ms,omitempty"`
	LastReplayed timeline.Millis `json:"last_finish_replay_ms,omitempty"`
	// Declined says why the model is not fit to predict; empty when it is.
	Declined string `json:"declined,omitempty"`
}

// Model predicts one run under changed conditions. It is safe for concurrent use.
type Model struct {
	Calibration
	Run *timeline.Run

	members  []*member // the run, then those that collided with it
	given    int       // the thread limit that the user stated
	crowding crowdingFits
	ordering int // the likeliest of the run's orderings
	// unchanged is the elapsed time with nothing changed, for scenarios that do not change tasks and those that do.
	unchanged [2]func() timeline.Millis
	miss      float64 // the share by which the replay missed
}

// A member is one run with what was learned of it.
type member struct {
	*view
	structures
	delays    Delays
	orderings []ordering
	threads   int
	// ownLocks is false when its own tasks were seen inside one lock together, so that locks do not bind them.
	ownLocks bool
}

// maxColliding bounds the runs simulated together, which is as many as Matillion runs at once.
const maxColliding = 16

// Calibrate makes a model of a run. Others are any further runs: those of its job show which of its orders are
// dependencies and how it slows under load, and those that held its locks are simulated with it.
func Calibrate(run *timeline.Run, others []*timeline.Run, options Options) (*Model, error) {
	if !run.End.Known() || !run.Start.Known() {
		return nil, errors.New("the run has not finished, so there is nothing to replay yet; choose another with --run")
	}
	if !slices.ContainsFunc(run.Tasks, func(t timeline.Task) bool { return ran(&t) && t.End > t.Start }) {
		return nil, errors.New("no task of the run took any measurable time, so there is nothing to replay")
	}
	own, peers := learn(run, others, options)
	m := &Model{Run: run, given: options.Threads, members: []*member{own}, crowding: fitCrowding(own.view, peers)}
	fromMetrics := m.crowding.saturateAt(options.Saturation)
	m.Calibration = Calibration{
		Observed: run.Elapsed(), Inferred: !run.HasDependencies, RunsCompared: len(peers), Delays: own.delays,
		Limit: own.threads, LimitInferred: own.load.Inferred, PeakSeen: m.crowding.seen, Stalls: len(own.stalls), Colliding: []string{},
		CrowdingFromMetrics: fromMetrics,
	}
	if m.crowding.learned {
		m.Crowding = &m.crowding.likeliest
	}
	for _, other := range profile.Nearest(&run.Header, colliding(run, others), maxColliding-1) {
		member, _ := learn(other, others, options)
		m.members, m.Colliding = append(m.members, member), append(m.Colliding, other.ID)
	}
	if run.HasDependencies && slices.ContainsFunc(run.Tasks, func(t timeline.Task) bool { return t.Parent != none }) {
		if w := m.build(m.members, Scenario{}, variant{}); w.run().end[w.parts[0].end] == never {
			return nil, errors.New("the run's dependencies contradict its nesting, as when a task waits for the one that it is in, so it cannot be replayed")
		}
	}
	m.chooseOrdering()
	for i, s := range []Scenario{{}, {Independent: func(*timeline.Run, int32) bool { return false }}} {
		m.unchanged[i] = sync.OnceValue(func() timeline.Millis {
			central, _, _ := m.summarise(s, m.outcomes(s))
			return central
		})
	}
	m.validate(peers)
	return m, nil
}

func colliding(run *timeline.Run, others []*timeline.Run) []*timeline.Run {
	locks := map[string]bool{}
	takes := func(run *timeline.Run, test func(lock string) bool) bool {
		return slices.ContainsFunc(run.Tasks, func(t timeline.Task) bool { return t.Lock != timeline.NoLabel && test(run.Labels.Text(t.Lock)) })
	}
	overlapping := slices.DeleteFunc(slices.Clone(others), func(other *timeline.Run) bool {
		return !other.Start.Known() || !profile.SharesLocks(&run.Header, &other.Header)
	})
	if len(overlapping) > 0 {
		takes(run, func(lock string) bool { locks[lock] = true; return false })
	}
	return slices.DeleteFunc(overlapping, func(other *timeline.Run) bool { return !takes(other, func(lock string) bool { return locks[lock] }) })
}

func peerViews(run *timeline.Run, others []*timeline.Run, options Options) (views []*view) {
	for _, peer := range profile.PeersOf(run, others) {
		if peer.Run.End.Known() {
			views = append(views, newView(peer.Run, peer.Twins, options.Threads))
		}
	}
	return views
}

func learn(run *timeline.Run, others []*timeline.Run, options Options) (*member, []*view) {
	m := &member{}
	var sorting sync.WaitGroup
	sorting.Go(func() { m.orderings = orderingsOf(run) })
	defer sorting.Wait()
	m.view = newView(run, nil, options.Threads)
	peers := peerViews(run, others, options)
	if m.threads, m.ownLocks = m.limit, m.load.LocksExclude; run.HasDependencies {
		m.structures = recordedStructure(m.view)
	} else {
		m.structures = infer(m.view, append([]*view{m.view}, peers...))
	}
	m.delays = delaysOf(m.view, m.tight, m.threads)
	return m, peers
}

// chooseOrdering takes, where the scheduler's rule is not known, the first that starts tasks about as well as any.
func (m *Model) chooseOrdering() {
	own := m.members[0]
	best := math.Inf(1)
	for i := range own.orderings {
		if len(own.orderings) == 1 || len(m.Run.Tasks) > largeRun {
			break
		}
		w := m.build(m.members, Scenario{}, variant{ordering: i, crowding: m.crowding.likeliest})
		s, misplaced := w.run(), 0.0
		for task := range int32(len(m.Run.Tasks)) {
			if t := &m.Run.Tasks[task]; ran(t) {
				misplaced += math.Abs(float64(s.start[w.parts[0].opens[task]] + own.delays.Handover - t.Start.Sub(m.Run.Start)))
			}
		}
		if misplaced < best*0.8 {
			best, m.ordering = misplaced, i
		}
	}
	m.Order = own.orderings[m.ordering].name
}

// validate replays the run with nothing changed, and with any inferred dependencies taken from the job's other runs.
func (m *Model) validate(peers []*view) {
	blind := *m
	m.Validated = !m.Inferred
	if m.Inferred && m.RunsCompared > 0 {
		own := *m.members[0]
		own.structures = infer(own.view, peers)
		blind.members = append([]*member{&own}, m.members[1:]...)
		m.Validated = own.borrowed < m.Observed/5
	}
	central, low, high := blind.summarise(Scenario{}, blind.outcomes(Scenario{}))
	if blind.members[0] == m.members[0] {
		m.unchanged[0] = func() timeline.Millis { return central } // the same simulation
	}
	m.Replay, m.ReplayLow, m.ReplayHigh = central, central, central
	span := max(1, float64(m.Observed-m.Delays.Startup-m.Delays.Finish))
	m.ReplayError = math.Round(1e4*float64(m.Replay-m.Observed)/span) / 1e4
	m.miss = math.Abs(m.ReplayError)
	// What the variants already span is no further error.
	if len(m.members) > 1 || (m.Inferred && m.Stalls == 0) {
		m.miss = float64(max(low-m.Observed, m.Observed-high, 0)) / span
	}
	if len(m.members) > 1 {
		m.ReplayLow, m.ReplayHigh = low, high
		m.LastObserved, m.LastReplayed = blind.lastFinish()
	}
	if m.miss > MaxReplayError {
		m.Declined = "the replay is too far from what happened, so something that the history does not record decided this run's time"
	}
}
