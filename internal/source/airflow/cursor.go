package airflow

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"

	"makespan/internal/timeline"
)

// overlap is how far each listing reaches back past the cursor, for slow commits and for clocks of Airflow's
// processes that differ.
const overlap = 5 * timeline.Minute

// cursor holds times as milliseconds of the server's clock.
type cursor struct {
	// Runs and Instances say up to when the updates of each have been read.
	Runs      int64 `json:"runs"`
	Instances int64 `json:"instances"`
	// DAGs are the patterns that were wanted.
	DAGs []string `json:"dags,omitempty"`
	// Stored are the rows that the overlap will list again, and that need not be fetched again.
	Stored []fingerprint `json:"stored,omitempty"`
	// Owed are the DAG and id of runs that could not be read, so that the rest need not wait for them.
	Owed [][2]string `json:"owed,omitempty"`
}

// resume reads a cursor. It begins a first load where there is none to trust, since reading runs again is harmless.
func resume(text string, patterns []string, since, now timeline.Instant) (c cursor, readable bool) {
	if json.Unmarshal([]byte(text), &c) != nil || c.Runs == 0 {
		return cursor{Runs: int64(since), Instances: int64(now), DAGs: patterns}, text == ""
	}
	if clockPutBack := c.Instances > int64(now.Add(overlap)); clockPutBack || !slices.Equal(c.DAGs, patterns) {
		c.Runs, c.Instances, c.DAGs = min(c.Runs, int64(since)), min(c.Instances, int64(now)), patterns
	}
	return c, true
}

// A fingerprint stands for one state of a run or task instance. Replies do not say when a row was updated.
type fingerprint uint64

func fingerprintOf[Row dagRun | instance](row Row) fingerprint {
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%#v", row)
	return fingerprint(hash.Sum64())
}
