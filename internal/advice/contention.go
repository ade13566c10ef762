package advice

import (
	"fmt"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

const collidingRuns = "colliding-runs"

func (s *subject) lockNoun() string { return s.run.Scheduler.LockWord() }

func (s *subject) waitedForLocks() timeline.Millis {
	return max(s.p.CriticalPath.Lock, s.p.Waits.Idle.Lock)
}

// collision prices running alone. Who gets a lock is chance, so its range is that of the replays together.
func (s *subject) collision(prices pricer) []Advice {
	alone, m := prices.alone, s.model
	waited := s.waitedForLocks()
	if alone.Saving < prices.floor(0) || waited == 0 || s.words.SeparateRuns == "" {
		return nil
	}
	runs := "run "
	if len(m.Colliding) > 1 {
		runs = "runs "
	}
	return []Advice{{
		Rule: collidingRuns, Saving: &alone.Saving, Baseline: alone.Elapsed + alone.Saving,
		Low:        new(min(alone.Saving, max(0, m.ReplayLow-alone.High))),
		High:       new(max(alone.Saving, max(m.ReplayHigh, m.Observed)-alone.Low)),
		Assumption: "if it ran alone",
		Evidence:   fmt.Sprintf("It shared %ss with %s%s, and spent %s waiting for them.", s.lockNoun(), runs, few(m.Colliding), s.ofRun(waited)),
		Change:     s.words.SeparateRuns,
		Caveat: fmt.Sprintf("Who goes first is chance, so the saving is a mean over replays; alone, it would take %s of what it took this time. A run that is moved later may end later.",
			percent(alone.Elapsed, m.Observed)),
	}}
}

// moreThreads prices twice the threads, given some sign that the limit held tasks back.
func (s *subject) moreThreads() []candidate {
	path, limit := s.p.CriticalPath, s.limit
	// With neither dependencies nor the limit recorded, tasks that merely follow each other are no such sign.
	waited, evidence := path.Thread, "The critical path spent %s waiting with all threads busy, %s."
	if waited == 0 && !s.limitInferred && !s.assumesSecondThread() {
		waited, evidence = path.Contested, "For %s, the next task on the critical path may only have needed a thread, %s."
	}
	bound := s.p.Elapsed
	if path.LongestChain != nil {
		bound -= *path.LongestChain
	}
	if waited <= s.p.Elapsed/100 {
		return nil
	}
	caveat := "The server and the database must have room for the extra load."
	if path.Inferred {
		caveat += " Dependencies are inferred, so some of these waits may be for data rather than for a thread."
	}
	return []candidate{{
		Advice: Advice{
			Rule: "more-threads", Assumption: fmt.Sprintf("with %d threads instead of %d", 2*limit, limit),
			Evidence: fmt.Sprintf(evidence, s.ofRun(waited), s.onThreads()), Change: s.words.MoreThreads, Caveat: caveat,
		},
		bound: bound, scenario: simulate.Scenario{Threads: 2 * limit},
	}}
}
