package learn

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func TestAnyHistoryGivesOrderedAnswers(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		zone := zoneNamed(rapid.SampledFrom(zones).Draw(t, "zone"))
		gaps := rapid.SliceOfN(rapid.SampledFrom([]timeline.Millis{0, 1, timeline.Minute, timeline.Hour, timeline.Day, week, 30 * timeline.Day}), 1, 4).Draw(t, "gaps")
		lengths := rapid.SliceOfN(rapid.Int64Range(-1, 1<<40), 1, 30).Draw(t, "lengths")
		at := timeline.Instant(rapid.Int64Range(-1e12, 3e12).Draw(t, "first"))
		var past []Past
		var starts []timeline.Instant
		for i := range rapid.IntRange(0, 900).Draw(t, "runs") {
			past, starts = append(past, Past{at, timeline.Millis(lengths[i%len(lengths)])}), append(starts, at)
			at = at.Add(gaps[i%len(gaps)])
		}
		if l, ok := LengthAt(past, at, zone); ok && !slices.IsSorted([]timeline.Millis{0, l.Low, l.Usual, l.High, l.Stuck}) {
			t.Fatalf("got %+v", l)
		}
		if slot, ok := NextStart(starts, zone); ok && (slot.At <= series(starts).last() || slot.Grace < leastGrace || slot.Rhythm == "") {
			t.Fatalf("got %+v", slot)
		}
		RunsOn(starts, at.Time().In(zone))
	})
}

func TestRanked(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(0, 3), 1, 50).Draw(t, "values")
		k := rapid.IntRange(0, len(values)-1).Draw(t, "k")
		if want, got := slices.Sorted(slices.Values(values))[k], ranked(values, k); got != want {
			t.Fatalf("got %g, want %g", got, want)
		}
	})
}
