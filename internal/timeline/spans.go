package timeline

import (
	"cmp"
	"slices"
	"sort"
)

// Span is the time from one instant up to, but not including, another.
type Span struct{ From, To Instant }

// Length is 0 for a span that ends before it begins.
func (s Span) Length() Millis {
	if s.To <= s.From {
		return 0
	}
	return s.To.Sub(s.From)
}

// Within returns the part of a span that is inside another.
func (s Span) Within(bounds Span) Span { return Span{max(s.From, bounds.From), min(s.To, bounds.To)} }

// Spans is a set of moments: spans in order, none empty and no two touching.
type Spans []Span

// Union returns the moments in any of the spans, whose memory it reuses.
func Union(list []Span) Spans {
	slices.SortFunc(list, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	set := Spans(list[:0])
	for _, s := range list {
		set = set.Extend(s)
	}
	return set
}

// Extend adds a span that starts no earlier than the last one.
func (set Spans) Extend(s Span) Spans {
	switch last := len(set) - 1; {
	case s.Length() == 0:
	case last >= 0 && s.From <= set[last].To:
		set[last].To = max(set[last].To, s.To)
	default:
		set = append(set, s)
	}
	return set
}

// Total is the sum of the lengths.
func (set Spans) Total() (total Millis) {
	for _, s := range set {
		total += s.Length()
	}
	return total
}

// After returns the index of the first span that ends after an instant.
func (set Spans) After(at Instant) int {
	return sort.Search(len(set), func(i int) bool { return set[i].To > at })
}

// Intersect returns the moments in both sets.
func (set Spans) Intersect(other Spans) (both Spans) {
	if len(set) > len(other) {
		set, other = other, set
	}
	for _, s := range set {
		for i := other.After(s.From); i < len(other) && other[i].From < s.To; i++ {
			both = append(both, other[i].Within(s))
		}
	}
	return both
}

// Without returns the moments that are not also in another set.
func (set Spans) Without(other Spans) (rest Spans) {
	for _, s := range set {
		for i := other.After(s.From); i < len(other) && other[i].From < s.To; i++ {
			rest = rest.Extend(Span{s.From, other[i].From})
			s.From = other[i].To
		}
		rest = rest.Extend(s)
	}
	return rest
}

// A Ruler measures how much of a set lies in a span, at a cost that does not depend on the span's length.
type Ruler struct {
	Set    Spans
	before []Millis
}

// NewRuler makes one in a pass over the set.
func NewRuler(set Spans) Ruler {
	before := make([]Millis, len(set)+1)
	for i, s := range set {
		before[i+1] = before[i] + s.Length()
	}
	return Ruler{set, before}
}

// Measure returns how much of the set lies in a span.
func (r Ruler) Measure(s Span) Millis {
	if len(r.Set) == 0 || s.Length() == 0 {
		return 0
	}
	return r.upTo(s.To) - r.upTo(s.From)
}

func (r Ruler) upTo(at Instant) Millis {
	i := r.Set.After(at)
	if i == len(r.Set) {
		return r.before[i]
	}
	return r.before[i] + Span{r.Set[i].From, at}.Length()
}
