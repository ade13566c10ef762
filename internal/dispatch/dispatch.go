// Package dispatch says which ready task gets which thread of which server. It has no clock and does no I/O,
// so that a simulation and a real server can be driven by the same decisions.
package dispatch

// NoQuota is the quota of a task that has none.
const NoQuota = -1

// Task is what the dispatcher needs to know of one.
type Task struct {
	Group int32
	// Quota limits how many tasks that share it run at once, on whichever servers. A lock is a quota of one.
	Quota int32
	// Slots is how many threads it takes, from 1. One that needs more than its server has runs there alone.
	Slots int32
}

// Server takes tasks of its groups. It has no threads until SetThreads gives it some.
type Server struct {
	Groups        []int32
	threads, busy int32
}

type quota struct {
	free int32
	// parked holds, by group, the tasks that came first while it was full.
	parked map[int32]*Heap
}

func (q *quota) park(group int32, task Entry) {
	if q.parked == nil {
		q.parked = map[int32]*Heap{}
	}
	if q.parked[group] == nil {
		q.parked[group] = new(Heap)
	}
	q.parked[group].Push(task)
}

// Dispatcher holds the ready tasks. Tasks, servers, groups and quotas are known by their indexes.
type Dispatcher struct {
	tasks   []Task
	servers []Server
	groups  []Heap
	quotas  []quota
}

// New returns a dispatcher with no task ready. Quotas are the sizes of the quotas.
func New(tasks []Task, servers []Server, groups int, quotas []int32) *Dispatcher {
	d := &Dispatcher{tasks: tasks, servers: append([]Server(nil), servers...), groups: make([]Heap, groups), quotas: make([]quota, len(quotas))}
	for i, size := range quotas {
		d.quotas[i].free = size
	}
	return d
}

// SetThreads changes a server's limit. A lower one starts nothing until enough has ended, and stops nothing.
func (d *Dispatcher) SetThreads(server int, threads int32) { d.servers[server].threads = threads }

// Ready queues a task. The lowest rank goes first.
func (d *Dispatcher) Ready(task int32, rank int64) {
	d.groups[d.tasks[task].Group].Push(Entry{rank, task})
}

// Next starts on a server the first task that it may take, if there is one and the threads for it are free.
// A task that needs several threads is not overtaken, or it might wait for ever.
func (d *Dispatcher) Next(server int) (task int32, ok bool) {
	s := &d.servers[server]
	for s.busy < s.threads {
		var first *Heap
		for _, group := range s.Groups {
			if queue := &d.groups[group]; len(*queue) > 0 && (first == nil || (*queue)[0].before((*first)[0])) {
				first = queue
			}
		}
		if first == nil {
			break
		}
		t := &d.tasks[(*first)[0].Item]
		if t.Quota != NoQuota && d.quotas[t.Quota].free <= 0 {
			d.quotas[t.Quota].park(t.Group, first.Pop())
			continue
		}
		if s.busy > 0 && s.busy+t.Slots > s.threads {
			break
		}
		if s.busy += t.Slots; t.Quota != NoQuota {
			d.quotas[t.Quota].free--
		}
		return first.Pop().Item, true
	}
	return 0, false
}

// Done frees what a task held on the server that it ran on.
func (d *Dispatcher) Done(server int, task int32) {
	t := &d.tasks[task]
	if d.servers[server].busy -= t.Slots; t.Quota == NoQuota {
		return
	}
	q := &d.quotas[t.Quota]
	q.free++
	// One returns to each group, as a task whose servers are full must not keep the place from one whose servers are free.
	for group, parked := range q.parked {
		if len(*parked) > 0 {
			d.groups[group].Push(parked.Pop())
		}
	}
}
