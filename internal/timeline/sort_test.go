package timeline

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRadixSortsMatchTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, spread := range []int64{1, 2, 4096, 4097, 1 << 30, 1 << 62} {
		times, tasks := make([]Instant, 2*worthRadix), make([]int32, 2*worthRadix)
		for i := range times {
			times[i], tasks[i] = Instant(random.Int64N(spread)-spread/2), int32(i)
		}
		sorted := slices.Clone(times)
		if SortTimes(sorted); !slices.Equal(sorted, slices.Sorted(slices.Values(times))) {
			t.Errorf("times are not sorted with a spread of %d", spread)
		}
		times[7] = NoTime
		compare := func(a, b int32) int { return cmp.Or(cmp.Compare(times[a], times[b]), cmp.Compare(b, a)) }
		want := slices.SortedFunc(slices.Values(tasks), compare)
		if SortTasks(tasks, func(task int32) Instant { return times[task] }, compare); !slices.Equal(tasks, want) {
			t.Errorf("tasks are not sorted with a spread of %d", spread)
		}
	}
}
