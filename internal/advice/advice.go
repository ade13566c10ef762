// Package advice says what to change in one job, ranked by the time that a simulation of each change saves.
// Its types are also the JSON that users read.
package advice

import (
	"fmt"

	"makespan/internal/profile"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// Advice is one change. A hint has no saving, range, baseline or assumption.
type Advice struct {
	Rule string `json:"rule"`
	// Saving is expected from Low to High, and comes off Baseline: the simulated time without the change.
	Saving   *timeline.Millis `json:"saving_ms"`
	Low      *timeline.Millis `json:"saving_low_ms"`
	High     *timeline.Millis `json:"saving_high_ms"`
	Baseline timeline.Millis  `json:"baseline_ms,omitempty"`
	// BestCase is the saving under the bolder assumption that the caveat states, if it states one.
	BestCase   timeline.Millis `json:"best_case_saving_ms,omitempty"`
	Assumption string          `json:"assumption,omitempty"`
	Evidence   string          `json:"evidence"`
	Change     string          `json:"change"`
	Caveat     string          `json:"caveat"`
}

// Replay is how well the model behind the prices reproduces the run.
type Replay struct {
	Elapsed   timeline.Millis `json:"replay_ms"`
	Low       timeline.Millis `json:"replay_low_ms"`
	High      timeline.Millis `json:"replay_high_ms"`
	Error     float64         `json:"replay_error"`
	Validated bool            `json:"validated"`
	// Remark says in words when it is not validated.
	Remark string `json:"remark,omitempty"`
}

// Report is the advice for a run: the priced by saving, then the hints.
type Report struct {
	Advice []Advice `json:"advice"`
	// Replay is nil when no model was made.
	Replay *Replay `json:"advice_replay"`
	// Note says why there are no prices, or what they leave out.
	Note string `json:"advice_note,omitempty"`
}

// For advises on a run, given the other runs that its full profile was made with.
func For(run *timeline.Run, others []*timeline.Run, p *profile.Profile) *Report {
	r := &Report{Advice: []Advice{}}
	if r.Note = whyNotWhole(run); r.Note != "" {
		return r
	}
	s := newSubject(run, others, p)
	var priced []Advice
	if candidates := s.candidates(); s.needsModel(candidates) {
		model, err := simulate.Calibrate(run, others, simulate.Options{Threads: s.threads()})
		if err != nil {
			r.Note = fmt.Sprintf("No prices: %v.", err)
			return r
		}
		s.model, r.Replay = model, replayOf(model)
		if s.declined = model.Declined; s.declined == "" {
			priced, r.Note = s.priced(candidates)
		} else {
			r.Note = fmt.Sprintf("No prices: %s.", s.declined)
		}
	}
	if r.Advice = append(append(r.Advice, priced...), s.hints(priced)...); len(r.Advice) == 0 && r.Note == "" {
		r.Note = "None: no change was found that would save enough to be worth making."
	}
	return r
}

func whyNotWhole(run *timeline.Run) string {
	switch {
	case !run.Start.Known() || !run.End.Known():
		return "None: the run has not finished, so there is nothing to replay yet."
	case run.State != timeline.Succeeded && run.State != timeline.Unknown:
		return "None: the run did not succeed, so it may show only part of the job. Choose one that did with --run."
	}
	return ""
}

func replayOf(m *simulate.Model) *Replay {
	r := &Replay{Elapsed: m.Replay, Low: m.ReplayLow, High: m.ReplayHigh, Error: m.ReplayError, Validated: m.Validated}
	if !m.Validated {
		r.Remark = "not validated: some or all dependencies were inferred from the run that is replayed"
	}
	return r
}
