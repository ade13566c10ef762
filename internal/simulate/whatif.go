package simulate

import (
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"makespan/internal/timeline"
)

// WhatIf is the predictions for one run, and the JSON that users read.
type WhatIf struct {
	timeline.Header
	Calibration
	Changes Changes `json:"changes"`
	// Enough is the number of threads beyond which more stop helping.
	Enough    int       `json:"enough_threads,omitempty"`
	EnoughLow int       `json:"enough_threads_low,omitempty"` // lower when inferred dependencies leave it open
	Scenarios []Outcome `json:"scenarios"`
	Trend     *Trend    `json:"trend,omitempty"`
	Warnings  []string  `json:"warnings"`

	// Chosen, if set, is the scenario that the verdict is about.
	Chosen *Outcome `json:"-"`
	// These are set by Illustrate.
	Observation, Simulation *timeline.Run `json:"-"`
}

// Illustrate adds the run as it was, and as it would be on a number of threads.
func (m *Model) Illustrate(w *WhatIf, threads int) {
	if s, err := w.Changes.Scenario(m.Run); err == nil && m.Declined == "" {
		s.Threads = threads
		w.Observation, w.Simulation = m.Run, m.simulated(s, m.nearest(s))
	}
}

// Outcome is the prediction at one number of threads.
type Outcome struct {
	Threads int `json:"threads"`
	Prediction
}

// WhatIf predicts the changes at each number of threads. Given none, it uses the run's own if there are changes,
// and otherwise draws the curve. A model that has declined predicts nothing.
func (m *Model) WhatIf(changes Changes, threads []int) (*WhatIf, error) {
	w := &WhatIf{Header: m.Run.Header, Calibration: m.Calibration, Changes: changes, Scenarios: []Outcome{}, Warnings: append([]string{}, m.Run.Warnings...)}
	s, err := changes.Scenario(m.Run)
	if m.Run.State.Faulty() || m.Run.State == timeline.Cancelled {
		w.Warnings = append(w.Warnings, "the run is "+m.Run.State.String()+", so only the part of it that ran is simulated")
	}
	if m.given > 0 && m.given < m.Limit {
		w.Warnings = append(w.Warnings, fmt.Sprintf("%d tasks ran at once, so the limit was not %d; the peak was used instead", m.Limit, m.given))
	}
	if err != nil || m.Declined != "" {
		return w, err
	}
	// Loops that ran in turn needed few threads, and so say nothing of how many there were.
	limitUnknown := m.LimitInferred && len(changes.Concurrent) > 0
	if w.EnoughLow, w.Enough = m.Enough(s); len(threads) == 0 && (s.changesTasks() || s.BestOrder || s.Alone) && !limitUnknown {
		threads = []int{m.Limit}
	} else if len(threads) == 0 {
		threads = m.Curve(w.Enough)
	}
	w.Scenarios = make([]Outcome, len(threads))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, count := range threads {
		group.Go(func() error {
			s := s
			s.Threads = count
			w.Scenarios[i] = Outcome{count, m.Predict(s)}
			return nil
		})
	}
	return w, group.Wait()
}
