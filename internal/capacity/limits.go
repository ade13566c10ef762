// Package capacity plans servers, groups and thread schedules from a batch's history and its hosts' load.
package capacity

// Target is the share of CPU, memory or disk, in percent, up to which a host is given more work.
const Target = 80

// ThreadStep is how many threads are added at a time.
const ThreadStep = 4

// Limits are what the hosts' metrics allow a plan to use, by hour of the day. The zero value knows of no limit.
type Limits struct {
	// Threads holds, for each server whose load is known, the most threads that keep it within Target.
	// It includes hosts that run no batch work yet but have the room.
	Threads map[string][24]int
	// Database is the most threads over all servers that keep the database within Target; nil when not known.
	Database *[24]int
	// These mark the hours when a server's limit, or the database's, is only caution: it may have more room.
	Untried, DatabaseUntried [24]bool
}
