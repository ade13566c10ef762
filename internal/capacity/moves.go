package capacity

import (
	"cmp"
	"maps"
	"slices"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// Prices of moves. Using what is there comes before adding to it, and a start time is the owner's to keep.
const (
	priceGroup          = 1.0
	priceSharing        = 0.05 // for each other group on the server
	priceJob            = 1.2
	priceThreads        = 1.3
	priceServer         = 1.6
	priceTwoSteps       = 1.9
	priceAssumedThreads = 2.0
	priceStart          = 3.0
)

// moves returns what is worth trying for the worst queues. A large night affords few trials, so it gets few of each kind.
func (s *search) moves() (list []move) {
	breadth, queues := 1, s.queues()
	if s.trials > mostTrials/4 {
		breadth = 3
	}
	for _, q := range queues[:min(len(queues), breadth+1)] {
		holders := leading(s.holders(q), breadth)
		if s.plan.PriorityScheduling {
			list = append(list, s.priorityMoves(q, holders, breadth)...)
		} else {
			list = slices.Concat(list, s.groupMoves(q, breadth), s.jobMoves(q, holders, breadth))
		}
		list = slices.Concat(list, s.threadMoves(q, breadth), s.startMoves(holders, breadth))
	}
	return list
}

func editJob(price float64, name string, edit func(*simulate.JobPlan)) move {
	return move{price, func(p *simulate.Plan) {
		job := p.Jobs[name]
		edit(&job)
		p.Jobs[name] = job
	}}
}

func serve(p *simulate.Plan, name, group string) {
	if server := p.Servers[name]; !p.Serves(name, group) {
		server.Groups = append(slices.Clone(server.Groups), group)
		p.Servers[name] = server
	}
}

// groupMoves give a group to a server with idle threads: as well as its own servers, or instead of those that it shares.
func (s *search) groupMoves(q *queue, breadth int) (list []move) {
	spare := map[string]timeline.Millis{}
	for name := range s.plan.Servers {
		if !s.plan.Serves(name, q.group) {
			// A group with no server needs one even if none is idle.
			spare[name] = s.spare(q, name) + min(1, q.late/strandedCost)
		}
	}
	shared := slices.DeleteFunc(s.plan.ServersOf(q.group), func(name string) bool { return len(s.plan.Servers[name].Groups) == 1 })
	for _, name := range leading(spare, breadth) {
		price := priceGroup + priceSharing*float64(len(s.plan.Servers[name].Groups))
		list = append(list, move{price, func(p *simulate.Plan) { serve(p, name, q.group) }})
		if len(shared) > 0 {
			list = append(list, move{price + priceSharing/2, func(p *simulate.Plan) {
				for _, old := range shared {
					server := p.Servers[old]
					server.Groups = slices.DeleteFunc(slices.Clone(server.Groups), func(group string) bool { return group == q.group })
					p.Servers[old] = server
				}
				serve(p, name, q.group)
			}})
		}
	}
	return list
}

// jobMoves even out the groups, by moving a job that waits, or one that it waits for, to the group with most room.
func (s *search) jobMoves(q *queue, holders []string, breadth int) (list []move) {
	spare := map[string]timeline.Millis{}
	for _, server := range s.plan.Servers {
		for _, group := range server.Groups {
			if _, known := spare[group]; !known && group != q.group {
				spare[group] = s.spare(q, s.plan.ServersOf(group)...)
			}
		}
	}
	jobs := slices.Compact(slices.Sorted(slices.Values(slices.Concat(holders, leading(q.waits, breadth)))))
	for _, group := range leading(spare, 1) {
		for _, name := range jobs {
			list = append(list, editJob(priceJob, name, func(job *simulate.JobPlan) { job.Group = &group }))
		}
	}
	return list
}

// priorityMoves let a job that waits go first, or hold back one that it waits for.
func (s *search) priorityMoves(q *queue, holders []string, breadth int) (list []move) {
	for _, name := range leading(q.waits, breadth) {
		if priority := s.plan.Jobs[name].Priority; priority != "high" && priority != "critical" {
			list = append(list, editJob(priceGroup, name, func(job *simulate.JobPlan) { job.Priority = "high" }))
		}
	}
	threads := 0
	for slot, waiting := range q.waiting {
		if waiting > 0 {
			threads = max(threads, totalThreads(s.plan, s.timeOf(slot)))
		}
	}
	for _, name := range holders {
		if s.plan.Jobs[name].Priority == "" {
			list = append(list, editJob(priceJob, name, func(job *simulate.JobPlan) { job.Priority = "low" }))
		}
		from := cmp.Or(s.plan.Jobs[name].Concurrency, threads)
		for _, limit := range slices.Compact([]int{from - max(1, from/4), from / 2}) {
			if limit > 0 {
				list = append(list, editJob(priceJob, name, func(job *simulate.JobPlan) { job.Concurrency = limit }))
			}
		}
	}
	return list
}

// startMoves start a job that others wait for an hour or two away from its present time.
func (s *search) startMoves(holders []string, breadth int) (list []move) {
	for _, name := range holders {
		if s.plan.Jobs[name].Start != nil || !s.estate.RunsDaily(name) {
			continue
		}
		var dues []simulate.TimeOfDay
		for _, run := range s.now.Runs {
			if run.Job == name {
				dues = append(dues, s.plan.TimeOfDay(run.Wanted))
			}
		}
		if len(slices.Compact(dues)) > 1 {
			continue // jobs that share the name start at different times
		}
		for _, hours := range []simulate.TimeOfDay{1, -1, 2, -2, 3, -3}[:2*breadth] {
			start := (dues[0] + hours*60 + simulate.MinutesInDay) % simulate.MinutesInDay
			list = append(list, editJob(priceStart+float64(max(hours, -hours))/10, name, func(job *simulate.JobPlan) { job.Start = &start }))
		}
	}
	return list
}

// threadMoves add a step of threads in a queue's hours: to its own servers, or to a host that does no batch work yet.
func (s *search) threadMoves(q *queue, breadth int) (list []move) {
	var own, others []move
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.plan.ServerNames(), slices.Collect(maps.Keys(s.limits.Threads)))))) {
		if !s.canRaise(name, q) {
			continue
		}
		_, measured := s.limits.Threads[name]
		_, exists := s.plan.Servers[name]
		raise := func(p *simulate.Plan) {
			server := p.Servers[name]
			server.Schedule = simulate.ShiftsOf(func(t simulate.TimeOfDay) int { return s.raised(*p, name, q, t) })
			p.Servers[name] = server
			serve(p, name, q.group)
		}
		switch serves := exists && s.plan.Serves(name, q.group); {
		case serves && measured:
			own = append(own, move{priceThreads, raise}, move{priceTwoSteps, func(p *simulate.Plan) { raise(p); raise(p) }})
		case serves:
			own = append(own, move{priceAssumedThreads, raise})
		case measured:
			others = append(others, move{priceServer, raise})
		}
	}
	slices.SortStableFunc(own, func(a, b move) int { return cmp.Compare(a.price, b.price) })
	return slices.Concat(own[:min(len(own), 2*breadth)], others[:min(len(others), breadth)])
}

// canRaise reports whether a server may have more threads at some time when a queue is waiting.
func (s *search) canRaise(name string, q *queue) bool {
	for slot, waiting := range q.waiting {
		if t := s.timeOf(slot); waiting > 0 && s.raised(s.plan, name, q, t) > s.plan.Servers[name].ThreadsAt(t) {
			return true
		}
	}
	return false
}

// raised returns a server's threads at a time, with one step more if the queue needs it then and the limits allow it.
func (s *search) raised(p simulate.Plan, name string, q *queue, t simulate.TimeOfDay) int {
	threads, most := p.Servers[name].ThreadsAt(t), s.estate.Present.Servers[name].ThreadsAt(t)+ThreadStep
	if limit, measured := s.limits.Threads[name]; measured {
		most = limit[t/60]
	}
	if !q.hours[t/60] || threads+ThreadStep > most || !s.databaseAllows(p, t, ThreadStep) {
		return threads
	}
	return threads + ThreadStep
}

func (s *search) databaseAllows(p simulate.Plan, t simulate.TimeOfDay, more int) bool {
	return s.limits.Database == nil || totalThreads(p, t)+more <= s.limits.Database[t/60]
}

func totalThreads(p simulate.Plan, t simulate.TimeOfDay) (total int) {
	for _, server := range p.Servers {
		total += server.ThreadsAt(t)
	}
	return total
}
