package simulate

import (
	"cmp"
	"slices"
	"sort"

	"makespan/internal/timeline"
)

// stretches are spans of time, in order and apart.
type stretches [][2]timeline.Instant

// with adds a span that starts no earlier than any other.
func (s stretches) with(from, to timeline.Instant) stretches {
	if last := len(s) - 1; last >= 0 && from <= s[last][1] {
		s[last][1] = max(s[last][1], to)
		return s
	}
	return append(s, [2]timeline.Instant{from, to})
}

// joined adds other stretches, each made longer by a tail.
func (s stretches) joined(other stretches, tail timeline.Millis) (both stretches) {
	all := slices.Clone(s)
	for _, each := range other {
		all = append(all, [2]timeline.Instant{each[0], each[1].Add(tail)})
	}
	slices.SortFunc(all, func(a, b [2]timeline.Instant) int { return cmp.Compare(a[0], b[0]) })
	for _, each := range all {
		both = both.with(each[0], each[1])
	}
	return both
}

func (s stretches) shared(other stretches) (both stretches) {
	for len(s) > 0 && len(other) > 0 {
		if from, to := max(s[0][0], other[0][0]), min(s[0][1], other[0][1]); from < to {
			both = both.with(from, to)
		}
		if s[0][1] > other[0][1] {
			s, other = other, s
		}
		s = s[1:]
	}
	return both
}

// covered returns how much of a span lies in the stretches.
func (s stretches) covered(from, to timeline.Instant) (total timeline.Millis) {
	for at := sort.Search(len(s), func(i int) bool { return s[i][1] > from }); at < len(s) && s[at][0] < to; at++ {
		total += max(0, min(to, s[at][1]).Sub(max(from, s[at][0])))
	}
	return total
}
