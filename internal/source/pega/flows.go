package pega

import (
	"bytes"
	"math"

	"makespan/internal/timeline"
)

// Flow is the PEGA0062 entries of one data flow.
type Flow struct {
	Name    string `json:"flow"`
	Entries int    `json:"entries"`
	// Worst is the longest time per record.
	Worst timeline.Millis `json:"worst_per_record_ms"`
	// Measured counts the entries with whole metrics. Only they are in Elapsed and Stages.
	Measured int             `json:"measured_entries"`
	Elapsed  timeline.Millis `json:"elapsed_ms"`
	// Nested counts the entries whose stages include one another, so that own times are inferred; Overlapping, those
	// whose stages exceed the elapsed time in a way that cannot be undone.
	Nested      int `json:"nested_entries"`
	Overlapping int `json:"overlapping_entries"`
	// Unexplained is the elapsed time that is in no stage.
	Unexplained timeline.Millis `json:"unexplained_ms"`
	// Dominant says that the first stage took over half of Elapsed, however the stages are connected.
	Dominant bool          `json:"first_stage_dominates"`
	Stages   []*Stage      `json:"stages"`
	Named    []*NamedStage `json:"named_slowest"`
}

// Stage sums one stage over a flow's entries.
type Stage struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Flow and Class are of the flow that has the stage, which may be a sub-flow.
	Flow     string          `json:"flow"`
	Class    string          `json:"class"`
	Entries  int             `json:"entries"`
	Own      timeline.Millis `json:"own_ms"`
	Recorded timeline.Millis `json:"recorded_ms"`
	In       int64           `json:"records_in"`
	Out      int64           `json:"records_out"`
	Errors   int64           `json:"errors"`

	own, recorded, floor float64 // milliseconds, since most stages take less than one
}

// NamedStage is a stage that Pega's own sentence calls the slowest.
type NamedStage struct {
	Name    string `json:"name"`
	Entries int    `json:"entries"`
}

type stageKey struct{ of, id, class, flow string }

func (l *Log) addSlowFlow(e entry) bool {
	sentence, rest, _ := bytes.Cut(e.message, []byte("metrics are:"))
	named := captured(flowNamed, sentence)
	perRecord, timed := e.took(sentence)
	if named == nil || !timed {
		return l.misworded()
	}
	name := l.name(named)
	if !l.chooses(name) {
		return false
	}
	flow := l.flows.at(name, &l.faults)
	flow.Name, flow.Entries, flow.Worst = name, flow.Entries+1, max(flow.Worst, perRecord)
	if slowest := l.name(captured(slowestNamed, sentence)); slowest != "" {
		stage := l.named.at([2]string{name, slowest}, &l.faults)
		stage.Name, stage.Entries = slowest, stage.Entries+1
	}
	// Part of the stages is not ranked: the slow one may be among the missing.
	if m, whole := parseMetrics(rest); whole {
		l.addMetrics(flow, m, m.elapsed(float64(perRecord)))
	}
	return true
}

func (l *Log) addMetrics(flow *Flow, m metrics, elapsed float64) {
	flow.Measured++
	flow.Elapsed += rounded(elapsed)
	kind := m.apportion(elapsed)
	for _, s := range m.stages {
		key := stageKey{flow.Name, l.name(s.id), l.name(s.class), l.name(s.flow)}
		stage := l.stages.at(key, &l.faults)
		if stage.Entries++; stage.Entries == 1 {
			stage.ID, stage.Name, stage.Flow, stage.Class = key.id, l.name(s.name), key.flow, key.class
		}
		stage.In, stage.Out, stage.Errors = stage.In+s.in, stage.Out+s.out, stage.Errors+s.errors
		stage.own += millis(s.own)
		stage.recorded += millis(s.recorded)
		stage.floor += millis(s.floor)
		elapsed -= millis(s.own)
	}
	switch kind {
	case adding:
		flow.Unexplained += rounded(max(0, elapsed))
	case nesting:
		flow.Nested++
	case overlapping:
		flow.Overlapping++
	}
}

func rounded(ms float64) timeline.Millis { return timeline.Millis(math.Round(ms)) }
