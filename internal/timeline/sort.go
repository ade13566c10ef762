package timeline

import (
	"math/bits"
	"slices"
)

const worthRadix = 4096

// SortTimes is slices.Sort, in linear time. Comparison sorting was half the time of profiling a large run.
func SortTimes[T ~int64](values []T) {
	if len(values) < worthRadix {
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

// SortTasks puts task indices in the order of compare, whose first criterion must be the time that at gives.
func SortTasks(tasks []int32, at func(task int32) Instant, compare func(a, b int32) int) {
	if len(tasks) < worthRadix {
		slices.SortFunc(tasks, compare)
		return
	}
	indexBits, keys, first := bits.Len32(uint32(slices.Max(tasks))), make([]int64, len(tasks)), NoTime
	for i, task := range tasks {
		keys[i], first = int64(at(task)), Earlier(first, at(task))
	}
	for i, task := range tasks {
		// Times far from the rest share a key, which keeps keys within 63 bits. Ties are settled below.
		offset := min(max(Instant(keys[i]), first).Sub(first), Millis(1)<<(62-indexBits))
		keys[i] = int64(offset)<<indexBits | int64(task)
	}
	SortTimes(keys)
	tie := 0
	for i, key := range keys {
		tasks[i] = int32(key & (1<<indexBits - 1))
		if i+1 == len(keys) || keys[i+1]>>indexBits != key>>indexBits {
			slices.SortFunc(tasks[tie:i+1], compare)
			tie = i + 1
		}
	}
}
