package batch

import (
	"cmp"
	"slices"
	"strings"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// An outlook is all that is left to do, for the simulator. Its runs are in the order of the survey's.
type outlook struct{ left []simulate.Remainder }

// foresee adds what is left of a run, and says why its finish cannot be predicted if it cannot.
func (s *survey) foresee(r *run, tasks []*task, after map[int64][]edge, open map[int64]attemptRow) (unknown string) {
	left := simulate.Remainder{Concurrency: r.concurrency}
	index := map[int64]int{}
	for i, t := range tasks {
		index[t.id], left.Tasks = i, append(left.Tasks, simulate.Rest{})
	}
	for i, t := range tasks {
		rest := &left.Tasks[i]
		rest.Length, rest.NeedsAny, rest.Rank = t.usual, t.needsAny && t.state == blocked, queue{level: int64(r.priority * levelsInPriority)}.rank(t.remaining)
		if t.state == blocked {
			for _, e := range after[t.id] {
				rest.After = append(rest.After, index[e.on.id])
				if e.condition == timeline.OnFailure && !t.needsAny {
					rest.Length = -1 // It is taken that nothing will fail.
				}
			}
		}
		if t.parent != 0 {
			parent := &left.Tasks[index[t.parent]]
			parent.After = append(parent.After, i)
		}
		for n := range s.Servers {
			if server := &s.Servers[n]; server.takes(r, t.group) && slices.Contains(server.Jobs, r.digest) && (t.state != running || strings.HasPrefix(server.Name, open[t.id].server)) {
				rest.Servers = append(rest.Servers, n)
			}
		}
		switch {
		case t.state == looping || rest.Length < 0:
			rest.Length, rest.Threadless = 0, true
		case t.usual == 0:
			unknown = cmp.Or(unknown, t.label()+" has no history")
		case t.role == lister:
			rest.Length = tasks[index[t.parent]].usual - s.At.Sub(tasks[index[t.parent]].ready) // Its items are not known yet.
		case t.state == running:
			rest.Length, rest.Running = t.usual-s.At.Sub(open[t.id].start), true
			if -rest.Length > t.usual+timeline.Minute {
				unknown = cmp.Or(unknown, t.label()+" has already taken over twice as long as usual")
			}
		case t.state == delayed:
			rest.Delay = max(0, t.ready.Sub(s.At))
		}
		rest.Length = max(rest.Length, 0)
	}
	if r.held || r.cancelled != "" {
		left, unknown = simulate.Remainder{}, "it is "+map[bool]string{true: "held", false: "being cancelled"}[r.cancelled == ""]
	}
	s.left = append(s.left, left)
	return unknown
}

// predict simulates the runs together, on the servers that are running.
func (s *survey) predict() {
	servers := make([]simulate.Staffing, len(s.Servers))
	for i, server := range s.Servers {
		if server.State == "running" {
			servers[i] = simulate.Staffing{Plan: server.plan(), Server: server.Post.WithAuto(cmp.Or(server.Threads, autoStep))}
		}
	}
	for i, end := range simulate.Finishes(s.left, servers, s.At) {
		if r := &s.Runs[i]; r.NoPrediction == "" && end.Known() {
			r.Finish = end
		} else {
			r.NoPrediction = cmp.Or(r.NoPrediction, "no running server will take some of its tasks")
		}
	}
}
