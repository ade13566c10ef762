package pega

import (
	"cmp"
	"maps"
	"slices"

	"makespan/internal/timeline"
)

// Summary is what a log says, with the worst first in every list. Its sums are over alerts, not over all that ran.
type Summary struct {
	Files    []string         `json:"files"`
	Entries  int              `json:"entries"`
	First    timeline.Instant `json:"first_at"`
	Last     timeline.Instant `json:"last_at"`
	Alerts   []*AlertCount    `json:"alerts"`
	Flows    []*Flow          `json:"flows"`
	Queries  []*Query         `json:"queries"`
	Composes []*Compose       `json:"large_composes"`
	Failures []*Failure       `json:"failed_runs"`
	// QueriesLeftOut counts the entries that choosing a flow left out, because a statement names none.
	QueriesLeftOut int      `json:"query_entries_left_out"`
	Warnings       []string `json:"warnings"`
}

// AlertCount is how many entries have an alert id.
type AlertCount struct {
	Alert   string `json:"alert"`
	Entries int    `json:"entries"`
}

// Summarise ranks what has been read. It fails when the filter chose nothing.
func (l *Log) Summarise() (*Summary, error) {
	if len(l.alerts) == 0 {
		return nil, l.nothingChosen()
	}
	s := &Summary{Files: l.files, First: l.first, Last: l.last, QueriesLeftOut: l.flowless, Warnings: l.faults.warnings()}
	s.Alerts = ranked(l.alerts, func(a, b *AlertCount) int { return cmp.Or(b.Entries-a.Entries, cmp.Compare(a.Alert, b.Alert)) })
	for _, count := range s.Alerts {
		s.Entries += count.Entries
	}
	s.Flows = l.rankedFlows()
	s.Queries = ranked(l.queries, func(a, b *Query) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Shape, b.Shape), cmp.Compare(a.Alert, b.Alert), b.longest()-a.longest())
	})
	s.Composes = ranked(l.composes, func(a, b *Compose) int {
		return cmp.Or(cmp.Compare(b.MostRows, a.MostRows), cmp.Compare(a.Flow, b.Flow), cmp.Compare(a.Shape, b.Shape))
	})
	s.Failures = ranked(l.failures, func(a, b *Failure) int {
		return cmp.Or(b.Entries-a.Entries, cmp.Compare(a.Flow, b.Flow), cmp.Compare(a.Run, b.Run))
	})
	return s, nil
}

func (q *Query) longest() int {
	if q.List == nil {
		return 0
	}
	return q.List.Longest
}

func (l *Log) rankedFlows() []*Flow {
	for _, flow := range l.flows {
		flow.Stages, flow.Named = []*Stage{}, []*NamedStage{}
	}
	for key, stage := range l.stages {
		if flow := l.flows[key.of]; flow != nil {
			stage.Own, stage.Recorded = rounded(stage.own), rounded(stage.recorded)
			flow.Stages = append(flow.Stages, stage)
		}
	}
	for key, stage := range l.named {
		if flow := l.flows[key[0]]; flow != nil {
			flow.Named = append(flow.Named, stage)
		}
	}
	for _, flow := range l.flows {
		slices.SortFunc(flow.Stages, func(a, b *Stage) int {
			return cmp.Or(cmp.Compare(b.own, a.own), cmp.Compare(a.Flow, b.Flow), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Class, b.Class))
		})
		slices.SortFunc(flow.Named, func(a, b *NamedStage) int { return cmp.Or(b.Entries-a.Entries, cmp.Compare(a.Name, b.Name)) })
		flow.Dominant = len(flow.Stages) > 0 && flow.Overlapping == 0 && flow.Stages[0].floor > float64(flow.Elapsed)/2
	}
	return ranked(l.flows, func(a, b *Flow) int {
		return cmp.Or(b.Entries-a.Entries, cmp.Compare(b.Worst, a.Worst), cmp.Compare(a.Name, b.Name))
	})
}

func ranked[K comparable, V any](g groups[K, V], compare func(a, b *V) int) []*V {
	list := slices.AppendSeq(make([]*V, 0, len(g)), maps.Values(g))
	slices.SortFunc(list, compare)
	return list
}
