package profile

import (
	"cmp"
	"slices"

	"makespan/internal/timeline"
)

// Load is the threads in use on one server or in one group.
type Load struct {
	// Name is nil for tasks that do not say. The empty name is a real one.
	Name     *string          `json:"name"`
	Tasks    int              `json:"tasks"`
	Work     timeline.Millis  `json:"work_ms"`
	Mean     float64          `json:"mean"`
	Peak     int              `json:"peak"`
	AtPeak   timeline.Millis  `json:"at_peak_ms"`
	PeakFrom timeline.Instant `json:"peak_from"`
	OverTime []float64        `json:"over_time"`
}

// place is a server or group.
type place struct {
	name  string
	known bool
}

func placeOf(run *timeline.Run, label timeline.Label) place {
	return place{run.Labels.Text(label), label != timeline.NoLabel}
}

func (p place) pointer() *string {
	if !p.known {
		return nil
	}
	return &p.name
}

// loads sorts the leaves of a night by server, or by group.
type loads struct {
	list   []load
	index  map[place]int32
	ofLeaf []int32
}

type load struct {
	place
	levels
	tasks int
	work  timeline.Millis
}

func newLoads(leaves int) *loads {
	return &loads{index: map[place]int32{}, ofLeaf: make([]int32, 0, leaves)}
}

func (m *loads) add(at place, s timeline.Span) {
	i, ok := m.index[at]
	if !ok {
		i, m.list = int32(len(m.list)), append(m.list, load{place: at})
		m.index[at] = i
	}
	m.list[i].tasks++
	m.list[i].work += s.Length()
	m.ofLeaf = append(m.ofLeaf, i)
}

// ranked returns the busiest, and none when no task says where it ran. Leaves are the spans that were added.
func (m *loads) ranked(leaves []timeline.Span, window timeline.Span, top int) (count int, ranking []Load) {
	ranking = []Load{}
	if !slices.ContainsFunc(m.list, func(l load) bool { return l.known }) {
		return 0, ranking
	}
	for i := range m.list {
		m.list[i].levels = newLevels(m.list[i].tasks)
	}
	for leaf, i := range m.ofLeaf {
		m.list[i].add(leaves[leaf])
	}
	for _, l := range best(m.list, top, func(x, y load) int {
		return cmp.Or(cmp.Compare(y.work, x.work), cmp.Compare(y.tasks, x.tasks), cmp.Compare(x.name, y.name))
	}) {
		l.sort()
		result := Load{Name: l.pointer(), Tasks: l.tasks, Work: l.work, Mean: ratio(l.work, window.Length()), PeakFrom: timeline.NoTime}
		for s, level := range l.steps(window) {
			if level > result.Peak {
				result.Peak, result.AtPeak, result.PeakFrom = level, 0, s.From
			}
			if level == result.Peak && level > 0 {
				result.AtPeak += s.Length()
			}
		}
		result.OverTime = l.series(window, seriesPoints/2)
		ranking = append(ranking, result)
	}
	return len(m.list), ranking
}
