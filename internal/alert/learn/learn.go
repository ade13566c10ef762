// Package learn finds what is usual for one job from its past runs: how long they take, and when they start.
// It has no clock and no I/O.
package learn

import "makespan/internal/timeline"

// Past is an earlier run that succeeded.
type Past struct {
	Start   timeline.Instant
	Elapsed timeline.Millis
}
