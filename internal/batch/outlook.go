package batch

import (
	"cmp"
	"slices"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// An outlook is all that is left to do, for the simulator. Its runs are in the order of the survey's.
type outlook struct {
	left []simulate.Remainder
	// untimed are the tasks whose lengths are not known.
	untimed []*simulate.Rest
}

// A forecast is how a run's tasks will end if nothing more fails.
type forecast struct {
	after map[int64][]edge
	ends  map[int64]timeline.State
}

func (f forecast) end(t *task) timeline.State {
	state, known := f.ends[t.id]
	if known {
		return state
	}
	state = timeline.Succeeded
	if t.state == looping && t.spare < 0 {
		state = timeline.Failed
	} else if t.state == blocked && len(f.after[t.id])-len(f.met(t)) > t.spare {
		state = timeline.Skipped
	}
	f.ends[t.id] = state
	return state
}

func (f forecast) met(t *task) []edge {
	return slices.DeleteFunc(slices.Clone(f.after[t.id]), func(e edge) bool { return !meets(e.condition, f.end(e.on), e.on.ignored) })
}

// foresee adds what is left of a run, and says why its finish cannot be predicted if it cannot.
func (s *survey) foresee(r *run, tasks []*task, after map[int64][]edge, open map[int64]attemptRow) (unknown string) {
	left := simulate.Remainder{Concurrency: r.concurrency, Tasks: make([]simulate.Rest, len(tasks))}
	index, f := map[int64]int{}, forecast{after, map[int64]timeline.State{}}
	for i, t := range tasks {
		index[t.id] = i
	}
	for i, t := range tasks {
		rest, skipped := &left.Tasks[i], f.end(t) == timeline.Skipped
		rest.Rank = queue{level: int64(r.priority * levelsInPriority)}.rank(t.remaining)
		if t.state == blocked {
			edges := f.met(t)
			if rest.NeedsAny = t.needsAny && !skipped; skipped {
				edges = slices.DeleteFunc(slices.Clone(after[t.id]), func(e edge) bool { return meets(e.condition, f.end(e.on), e.on.ignored) })
				rest.NeedsAny = !t.needsAny // The first that goes unmet skips it.
			}
			for _, e := range edges {
				rest.After = append(rest.After, index[e.on.id])
			}
		}
		if t.parent != 0 {
			parent := &left.Tasks[index[t.parent]]
			parent.After = append(parent.After, i)
		}
		for n := range s.Servers {
			server := &s.Servers[n]
			runsIt := t.state == running && server.instance == open[t.id].instance
			if runsIt && server.State != "running" {
				unknown = cmp.Or(unknown, t.label()+" is on "+server.Name+", which is "+server.State)
			}
			if runsIt || (t.state != running && server.takes(r, t.group) && slices.Contains(server.Jobs, r.digest)) {
				rest.Servers = append(rest.Servers, n)
			}
		}
		label, usual, spent := t.label(), t.usual, timeline.Millis(0)
		if rest.Running = t.state == running; t.role == lister {
			// Its items are not known yet, so it stands for the whole loop.
			parent := tasks[index[t.parent]]
			label, usual = parent.label(), parent.usual
		}
		if rest.Running {
			spent = s.At.Sub(open[t.id].start)
		} else if t.state == delayed {
			rest.Delay = max(0, t.ready.Sub(s.At))
		}
		switch rest.Length = max(usual-spent, 0); {
		case t.state == looping || skipped:
			rest.Length, rest.Threadless = 0, true
		case usual == 0:
			unknown, s.untimed = cmp.Or(unknown, label+" has no history"), append(s.untimed, rest)
		case spent > 2*usual+timeline.Minute:
			unknown, s.untimed = cmp.Or(unknown, label+" has already taken over twice as long as usual"), append(s.untimed, rest)
		}
	}
	switch {
	case r.cancelled != "":
		left, unknown = simulate.Remainder{}, "it is being cancelled"
	case r.held:
		left, unknown = simulate.Remainder{}, "it is held"
	}
	s.left = append(s.left, left)
	return unknown
}

// predict simulates the runs together, on the servers that are running.
func (s *survey) predict() {
	servers := make([]simulate.Staffing, len(s.Servers))
	for i, server := range s.Servers {
		if server.State == "running" {
			servers[i] = simulate.Staffing{Plan: server.plan(), Server: server.WithAuto(cmp.Or(server.Threads, autoStep))}
		}
	}
	ends := simulate.Finishes(s.left, servers, s.At)
	// A finish is predicted only if it is much the same however long the tasks of unknown length take.
	late := ends
	if len(s.untimed) > 0 && len(s.left) > 1 {
		for _, rest := range s.untimed {
			rest.Length = timeline.Day
		}
		late = simulate.Finishes(s.left, servers, s.At)
	}
	for i, end := range ends {
		switch r := &s.Runs[i]; {
		case r.NoPrediction != "":
		case !end.Known():
			r.NoPrediction = "no running server will take some of its tasks"
		case !late[i].Known() || late[i].Sub(end) > end.Sub(s.At)/10:
			r.NoPrediction = "it shares threads with tasks whose lengths are not known"
		default:
			r.Finish = end
		}
	}
}
