package simulate

import (
	"math"
	"math/rand/v2"
	"slices"

	"makespan/internal/dispatch"
	"makespan/internal/timeline"
)

// Unlimited is a number of threads that is never reached.
const Unlimited = math.MaxInt32 / 2

// never is the start and end of a node that did not get to run.
const never timeline.Millis = -1

// A server is a set of threads for some groups.
type server struct {
	groups []int32
	// threads are in order of time. Before the first it has none.
	threads []threadsFrom
	// poll, if set, is how often it looks for work once it has found none, starting at phase. A thread that
	// finishes always looks at once.
	poll, phase timeline.Millis
}

type threadsFrom struct {
	at      timeline.Millis
	threads int32
}

// A site is where a graph runs.
type site struct {
	servers []server
	groups  int // counting threadless
	// firstReady serves nodes in the order that they became ready, rather than by rank.
	firstReady bool
	// lottery, if set, picks among those who wait for a lock.
	lottery *rand.Rand
}

// A schedule is what became of each node, in milliseconds from time zero.
type schedule struct {
	ready, start, end []timeline.Millis
	server            []int32
}

// Events are the items of a heap by time: a node's end, a node's readiness, or a server's turn to wake.
const (
	nodeEnds = iota
	nodeReady
	serverWakes
	eventKinds
)

// engine drives the dispatcher on a virtual clock.
type engine struct {
	*graph
	site
	schedule
	dispatcher *dispatch.Dispatcher
	events     dispatch.Heap
	now        timeline.Millis
	needs      []int32
	ended      []int32 // gates whose successors have not been told yet
	arrivals   int64
	states     []serverState // the last is the threadless one
}

type serverState struct {
	nextChange int
	looking    bool
	wakesAt    timeline.Millis
}

// run simulates the graph until nothing more can happen.
func (g *graph) run(s site) schedule {
	count := len(g.nodes)
	times := slices.Repeat([]timeline.Millis{never}, 3*count)
	e := &engine{graph: g, site: s, needs: make([]int32, count), states: make([]serverState, len(s.servers)+1)}
	e.schedule = schedule{times[:count], times[count : 2*count], times[2*count:], make([]int32, count)}
	servers := make([]dispatch.Server, len(s.servers)+1)
	for i, each := range s.servers {
		servers[i].Groups = each.groups
		for _, change := range each.threads {
			e.post(max(change.at, 0), serverWakes, int32(i))
		}
	}
	servers[len(s.servers)].Groups = []int32{threadless}
	e.dispatcher = dispatch.New(g.tasks, servers, s.groups, g.quotas)
	e.dispatcher.SetThreads(len(s.servers), Unlimited)
	for i := range g.nodes {
		if e.needs[i] = g.nodes[i].needs; e.needs[i] == 0 {
			e.post(g.nodes[i].delay, nodeReady, int32(i))
		}
	}
	for len(e.events) > 0 {
		// Everything that happens at one instant does so before any thread is given out.
		for e.now = timeline.Millis(e.events[0].Key); len(e.events) > 0 && timeline.Millis(e.events[0].Key) == e.now; {
			e.handle(e.events.Pop().Item)
		}
		e.dispatchAll()
	}
	return e.schedule
}

func (e *engine) post(at timeline.Millis, kind, subject int32) {
	e.events.Push(dispatch.Entry{Key: int64(at), Item: subject*eventKinds + kind})
}

func (e *engine) handle(event int32) {
	switch subject := event / eventKinds; event % eventKinds {
	case nodeEnds:
		e.dispatcher.Done(int(e.server[subject]), subject)
		e.states[e.server[subject]].looking = true
		e.ended = append(e.ended, subject)
		if e.tasks[subject].Quota != dispatch.NoQuota {
			// The task that takes over its place in the quota may be for a server that has stopped looking.
			for i := range e.servers {
				e.wakeAtNextPoll(i)
			}
		}
	case nodeReady:
		e.becomeReady(subject)
	default:
		state, changes := &e.states[subject], e.servers[subject].threads
		for ; state.nextChange < len(changes) && changes[state.nextChange].at <= e.now; state.nextChange++ {
			e.dispatcher.SetThreads(int(subject), changes[state.nextChange].threads)
		}
		state.looking = state.looking || state.wakesAt == e.now
		e.wakeAtNextPoll(int(subject))
	}
	e.settle()
}

// settle tells the successors of every node that has just ended.
func (e *engine) settle() {
	for len(e.ended) > 0 {
		n := e.ended[len(e.ended)-1]
		e.ended, e.end[n] = e.ended[:len(e.ended)-1], e.now
		if held := e.nodes[n].releases; held != none {
			e.dispatcher.Done(len(e.servers), held)
		}
		for _, next := range e.after(n) {
			if e.needs[next]--; e.needs[next] != 0 {
				continue
			}
			if delay := e.nodes[next].delay; delay > 0 {
				e.post(e.now+delay, nodeReady, next)
			} else {
				e.becomeReady(next)
			}
		}
	}
}

func (e *engine) becomeReady(n int32) {
	e.ready[n] = e.now
	rank := int64(e.nodes[n].rank)
	switch task := &e.tasks[n]; {
	case task.Group == threadless && task.Quota == dispatch.NoQuota:
		e.start[n], e.ended = e.now, append(e.ended, n)
		return
	case task.Group == threadless && e.lottery != nil:
		rank = e.lottery.Int64()
	case task.Group == threadless:
		e.arrivals++
		rank = e.arrivals
	case e.firstReady:
		rank = int64(e.now)<<24 | rank&(1<<24-1)
	}
	e.dispatcher.Ready(n, rank)
	for i := range e.servers {
		if e.servers[i].poll > 0 && slices.Contains(e.servers[i].groups, e.tasks[n].Group) {
			e.wakeAtNextPoll(i)
		}
	}
}

func (e *engine) wakeAtNextPoll(i int) {
	s, state := &e.servers[i], &e.states[i]
	if s.poll == 0 || state.looking || state.wakesAt > e.now {
		return
	}
	if wait := modulo(s.phase-e.now, s.poll); wait == 0 {
		state.looking = true
	} else {
		state.wakesAt = e.now + wait
		e.post(state.wakesAt, serverWakes, int32(i))
	}
}

func (e *engine) dispatchAll() {
	for len(e.quotas) > 0 {
		gate, ok := e.dispatcher.Next(len(e.servers))
		if !ok {
			break
		}
		if e.start[gate], e.ended = e.now, append(e.ended, gate); !e.nodes[gate].holds {
			e.dispatcher.Done(len(e.servers), gate)
		}
		e.settle()
	}
	for i := range e.servers {
		if e.servers[i].poll > 0 && !e.states[i].looking {
			continue
		}
		for n, ok := e.dispatcher.Next(i); ok; n, ok = e.dispatcher.Next(i) {
			e.start[n], e.server[n] = e.now, int32(i)
			e.post(e.now+e.nodes[n].duration, nodeEnds, n)
		}
		e.states[i].looking = false
	}
}
