package profile

import (
	"hash/maphash"

	"makespan/internal/timeline"
)

// componentName identifies a component across runs. Its job is empty for the run's own, so that two jobs can be compared.
type componentName struct{ job, name string }

// catalogue numbers the components of all the runs compared.
type catalogue struct {
	seed    maphash.Seed
	numbers map[componentName]int32
	names   []componentName
}

func (c *catalogue) number(name componentName) int32 {
	number, ok := c.numbers[name]
	if !ok {
		number, c.names = int32(len(c.names)), append(c.names, name)
		c.numbers[name] = number
	}
	return number
}

// usage is all that one component did in one run.
type usage struct {
	time       timeline.Millis
	rows       int64
	executions int32
	counted    int32 // the executions whose rows are known
	cutShort   bool  // one of them failed or did not end
}

type usages []usage

func (u usages) of(component int32) usage {
	if int(component) >= len(u) {
		return usage{}
	}
	return u[component]
}

// side is one run, ready to be compared with another.
type side struct {
	*analysis
	before     predecessors
	locks      lockWaits
	places     []uint64
	components []int32 // of each task, in the catalogue
	usages     usages
	revisions  map[string]string // by job
	legs       []leg
	onPath     []bool // the leaves of the path, and all that holds them
}

// A leg is a step of the critical path, with the task that it belongs to.
type leg struct {
	step
	owner int32 // None for the pause that ends the run
	waits *Causes
}

func (c *catalogue) newSide(run *timeline.Run, peers, everything []*timeline.Run, options Options) *side {
	s := &side{analysis: newAnalysis(run, options)}
	s.before, s.locks = s.predecessors(peers), s.lockWaits(everything)
	s.identify(c)
	s.tracePath()
	return s
}

func (s *side) identify(c *catalogue) {
	run := s.run
	s.places, s.components, s.revisions = places(run, s.tree, c.seed), make([]int32, len(run.Tasks)), map[string]string{}
	local := s.newTally(len(run.Tasks))
	var numbers []int32
	for i := range run.Tasks {
		task := &run.Tasks[i]
		revision := run.Labels.Text(task.Revision)
		at := local.find(task.Component())
		if at == timeline.None {
			name := componentName{run.Labels.Text(task.Job), run.Labels.Text(task.Name)}
			at, numbers = int32(len(numbers)), append(numbers, c.number(name))
			local.add(task.Component(), 0, 0)
			if revision != "" {
				s.revisions[name.job] = revision
			}
		}
		s.components[i] = numbers[at]
	}
	s.usages = make(usages, len(c.names))
	for _, leaf := range s.leaves {
		task, u := &run.Tasks[leaf], &s.usages[s.components[leaf]]
		if executions(task) == 0 {
			continue
		}
		u.executions, u.time = u.executions+1, u.time+spanOf(run, leaf).Length()
		u.cutShort = u.cutShort || (task.State != timeline.Succeeded && (task.State != timeline.Unknown || !task.End.Known()))
		if task.Rows >= 0 {
			u.rows, u.counted = u.rows+task.Rows, u.counted+1
		}
	}
}

func (s *side) tracePath() {
	steps := s.walkBack(s.before).steps
	s.legs, s.onPath = make([]leg, len(steps)), make([]bool, len(s.run.Tasks))
	last := int32(timeline.None)
	for i, st := range steps {
		l := leg{step: st, owner: st.task}
		switch {
		case st.task != timeline.None:
		case st.inside != timeline.None:
			l.owner = st.inside
		default: // a parent, or the run, had yet to end
			for l.owner = last; l.owner != timeline.None && s.run.EndOf(l.owner) < st.To; {
				l.owner = s.run.Tasks[l.owner].Parent
			}
		}
		if st.pause {
			l.waits = s.causesOf(st, &blockages{})
		}
		for task := l.owner; task != timeline.None && !s.onPath[task]; task = s.run.Tasks[task].Parent {
			s.onPath[task] = true
		}
		s.legs[i], last = l, l.owner
	}
}

func (s *side) causesOf(pause step, blocked *blockages) *Causes {
	if blocked.forLock == nil && pause.inside != timeline.None {
		blocked.forLock = map[timeline.Label]timeline.Spans{}
	}
	causes := &Causes{}
	s.explainPause(pause, s.locks, s.saturation(), causes, blocked)
	return causes
}

// pauseLike returns the pause of a task here that answers to one on another run's path: before it started or, for a
// parent that had yet to end, after its last child.
func (s *side) pauseLike(other step, task int32) step {
	if other.task == timeline.None {
		if child := s.lastToEnd(task); child != timeline.None {
			return step{timeline.Span{From: s.run.EndOf(child), To: s.run.EndOf(task)}, timeline.None, true, timeline.None}
		}
		return step{task: timeline.None, pause: true, inside: timeline.None}
	}
	t := &s.run.Tasks[task]
	if n, ok := s.before.(*inferred); ok && n.siblings[t.Parent] != nil {
		// The search resumes where it left off, which suits only a walk backwards.
		n.siblings[t.Parent].searched = len(n.siblings[t.Parent].byEnd)
	}
	pause := step{timeline.Span{From: s.window.From, To: t.Start}, task, true, task}
	if previous := s.before.of(task); previous != timeline.None {
		pause.From, pause.inside = s.run.EndOf(previous), timeline.None
	} else if t.Parent != timeline.None {
		pause.From, pause.inside = s.run.Tasks[t.Parent].Start.Or(t.Start), t.Parent
	}
	return pause
}

// waiter returns the component that a pause held up, which for a call's wait to begin is the call.
func (s *side) waiter(l *leg) int32 {
	switch {
	case l.inside != timeline.None && lockOf(s.run, s.tree, l.inside) != timeline.NoLabel:
		return s.components[l.inside]
	case l.owner != timeline.None:
		return s.components[l.owner]
	}
	return timeline.None
}
