package flow

import (
	"encoding/json"
	"time"
)

// resumableFor is how long after its last progress a run is taken up again. A nightly one must not go on from last night.
const resumableFor = 12 * time.Hour

// A checkpoint is what the partitions of a run agree on.
type checkpoint struct {
	Identity string
	Division Division
	At       time.Time
}

// A tally is what one partition did.
type tally struct {
	Read, Written int64
	Rejects       []json.RawMessage
	At            time.Time
}

func (r *runner) adopt(d Division) {
	r.share = Share{Count: 1, Division: d}
	if r.Share != nil {
		r.share = *r.Share
	}
	r.cuts, r.Partitions, r.tallies = d.cuts(), r.share.partitions(), make([]*tally, r.share.partitions())
}

// resume takes up what an unfinished run of the same flow left. Without a key, there is no telling what that was.
func (r *runner) resume(identity string) bool {
	plan, notes := r.sink.Earlier()
	var saved checkpoint
	if r.Fresh || json.Unmarshal(plan, &saved) != nil || saved.Identity != identity {
		return false
	}
	r.adopt(saved.Division)
	for n, note := range notes {
		if n >= r.Partitions || json.Unmarshal(note, &r.tallies[n]) != nil {
			return false
		}
		if at := r.tallies[n].At; at.After(saved.At) {
			saved.At = at
		}
	}
	// With every partition done, only publishing is left, and it may have happened.
	if (len(r.source.key) == 0 && len(notes) < r.Partitions) || (time.Since(saved.At) > resumableFor && r.Occasion == "") {
		return false
	}
	for _, t := range r.tallies {
		if t != nil {
			r.Resumed++
			r.done.Add(t.Read)
			r.rejects.lines = append(r.rejects.lines, t.Rejects...)
		}
	}
	r.rejects.skipSaved()
	return true
}
