package learn

import "makespan/internal/timeline"

type number interface {
	float64 | timeline.Millis | timeline.Instant
}

func abs[T number](x T) T { return max(x, -x) }

func lastOf[S ~[]T, T any](values S, n int) S { return values[max(0, len(values)-n):] }

// ranked returns the value that sorting would put at index k. It reorders values.
func ranked[T number](values []T, k int) T {
	for len(values) > 1 {
		// Both passes swap unconditionally: a mispredicted branch costs more than a store.
		pivot, below := values[len(values)/2], 0
		for i, v := range values {
			values[i], values[below] = values[below], v
			below += count(v < pivot)
		}
		if k < below {
			values = values[:below]
			continue
		}
		values, k = values[below:], k-below
		equal := 0
		for i, v := range values {
			values[i], values[equal] = values[equal], v
			equal += count(v <= pivot)
		}
		if k < equal || equal == 0 {
			return pivot
		}
		values, k = values[equal:], k-equal
	}
	return values[0]
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// median returns the upper of the middle values. It reorders values.
func median[T number](values []T) T { return ranked(values, len(values)/2) }

func medianOf3(a, b, c float64) float64 { return max(min(a, b), min(max(a, b), c)) }

func medianOf5(v []float64) float64 {
	return medianOf3(v[4], max(min(v[0], v[1]), min(v[2], v[3])), min(max(v[0], v[1]), max(v[2], v[3])))
}
