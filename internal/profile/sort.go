package profile

import (
	"math/bits"
	"slices"
	"sync"

	"makespan/internal/timeline"
)

// large is the size from which radix sorting and a second core pay.
const large = 4096

// sortTimes is slices.Sort, in linear time. Comparison sorting was half the time of profiling a large run.
func sortTimes[T ~int64](values []T) {
	if len(values) < large {
		slices.Sort(values)
		return
	}
	if slices.IsSorted(values) {
		return
	}
	const digitBits = 12
	least := slices.Min(values)
	from, to := values, make([]T, len(values))
	for shift := range (bits.Len64(uint64(slices.Max(values)-least)) + digitBits - 1) / digitBits {
		digit := func(value T) uint64 { return uint64(value-least) >> (shift * digitBits) % (1 << digitBits) }
		var next [1 << digitBits]int32
		for _, value := range from {
			next[digit(value)]++
		}
		var before int32
		for i, count := range next {
			next[i], before = before, before+count
		}
		for _, value := range from {
			at := &next[digit(value)]
			to[*at] = value
			*at++
		}
		from, to = to, from
	}
	copy(values, from)
}

// sortByEnd puts tasks in the order of compareEnds.
func (a *analysis) sortByEnd(tasks []int32) {
	indexBits := bits.Len(uint(len(a.run.Tasks)))
	keys := make([]int64, len(tasks))
	for i, task := range tasks {
		// Ends far outside the run share a key, which keeps keys within 63 bits. Ties are settled below.
		offset := min(max(a.run.EndOf(task).Sub(a.window.from), 0), timeline.Millis(1)<<(62-indexBits))
		keys[i] = int64(offset)<<indexBits | int64(task)
	}
	sortTimes(keys)
	tie := 0
	for i, key := range keys {
		tasks[i] = int32(key & (1<<indexBits - 1))
		if i+1 == len(keys) || keys[i+1]>>indexBits != key>>indexBits {
			slices.SortFunc(tasks[tie:i+1], a.compareEnds)
			tie = i + 1
		}
	}
}

// together does independent things at once, when they are of a size that makes it worth it.
func together(size int, things ...func()) {
	var group sync.WaitGroup
	for _, thing := range things {
		if size < large {
			thing()
		} else {
			group.Go(thing)
		}
	}
	group.Wait()
}
