package profile

import (
	"cmp"
	"slices"
	"sort"

	"makespan/internal/timeline"
)

// span is the time from one instant up to, but not including, another.
type span struct{ from, to timeline.Instant }

func (s span) length() timeline.Millis {
	if s.to <= s.from {
		return 0
	}
	return s.to.Sub(s.from)
}

func (s span) within(bounds span) span { return span{max(s.from, bounds.from), min(s.to, bounds.to)} }

// spans is a set of moments: spans in order, none empty and no two touching.
type spans []span

// union returns the moments in any of the spans, whose memory it reuses.
func union(list []span) spans {
	slices.SortFunc(list, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	set := spans(list[:0])
	for _, s := range list {
		set = set.extend(s)
	}
	return set
}

// extend adds a span that starts no earlier than the last one.
func (set spans) extend(s span) spans {
	switch last := len(set) - 1; {
	case s.length() == 0:
	case last >= 0 && s.from <= set[last].to:
		set[last].to = max(set[last].to, s.to)
	default:
		set = append(set, s)
	}
	return set
}

func (set spans) total() (total timeline.Millis) {
	for _, s := range set {
		total += s.length()
	}
	return total
}

// after returns the index of the first span that ends after an instant.
func (set spans) after(at timeline.Instant) int {
	return sort.Search(len(set), func(i int) bool { return set[i].to > at })
}

func (set spans) intersect(other spans) (both spans) {
	if len(set) > len(other) {
		set, other = other, set
	}
	for _, s := range set {
		for i := other.after(s.from); i < len(other) && other[i].from < s.to; i++ {
			both = append(both, other[i].within(s))
		}
	}
	return both
}

func (set spans) without(other spans) (rest spans) {
	for _, s := range set {
		for i := other.after(s.from); i < len(other) && other[i].from < s.to; i++ {
			rest = rest.extend(span{s.from, other[i].from})
			s.from = other[i].to
		}
		rest = rest.extend(s)
	}
	return rest
}

// ruler measures how much of a set lies in a span, at a cost that does not depend on the span's length.
type ruler struct {
	set    spans
	before []timeline.Millis
}

func newRuler(set spans) ruler {
	before := make([]timeline.Millis, len(set)+1)
	for i, s := range set {
		before[i+1] = before[i] + s.length()
	}
	return ruler{set, before}
}

func (r ruler) measure(s span) timeline.Millis {
	if len(r.set) == 0 || s.length() == 0 {
		return 0
	}
	return r.upTo(s.to) - r.upTo(s.from)
}

func (r ruler) upTo(at timeline.Instant) timeline.Millis {
	i := r.set.after(at)
	if i == len(r.set) {
		return r.before[i]
	}
	return r.before[i] + span{r.set[i].from, at}.length()
}
