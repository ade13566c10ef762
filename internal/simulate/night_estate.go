package simulate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"makespan/internal/timeline"
)

// UnnamedServer stands for the one server of a history that names none.
const UnnamedServer = "default"

// Estate is one scheduler's servers, with what its history shows of them. It is not safe for concurrent use.
type Estate struct {
	// Present is how things stand. Inferred is set when its servers come from the history: each is then open all day,
	// with the groups that it was seen to run and the most threads that it was seen to use.
	Present  Plan
	Inferred bool
	// Runs are those that ran or are waiting to, by when they were due.
	Runs []*timeline.Run
	// LateAfter is the wait beyond which a start is late.
	LateAfter timeline.Millis

	scheduler       timeline.Scheduler
	from, until     timeline.Instant
	pause, handover timeline.Millis
	servers         map[string]*serverHistory
	groups          map[string]*groupHistory
	jobs            map[timeline.Job]*jobHistory
}

type serverHistory struct {
	starts, ends []timeline.Instant // in order, once for each thread taken
	groups       map[string]bool
	phase        timeline.Millis
	// blocked is when it could start nothing, being either full or closed.
	blocked, closed timeline.Spans
}

// groupHistory is when all the servers of a group were blocked, or closed. Busy adds the poll that follows an opening.
type groupHistory struct {
	blocked, closed timeline.Ruler
	busy            timeline.Spans
}

type jobHistory struct {
	runs []*timeline.Run
	// overlaps is set when two of its runs were seen under way at once, so that one need not wait for another.
	overlaps bool
}

// DueOf returns when a run was first wanted.
func DueOf(run *timeline.Run) timeline.Instant {
	return timeline.Earlier(run.Due.Or(run.Queued), run.Start)
}

// Survey measures the servers that some runs shared. Where present has no servers, they are inferred.
func Survey(runs []*timeline.Run, present Plan) (*Estate, error) {
	e := &Estate{Present: present.Clone(), Inferred: len(present.Servers) == 0, until: timeline.NoTime,
		servers: map[string]*serverHistory{}, groups: map[string]*groupHistory{}, jobs: map[timeline.Job]*jobHistory{}}
	for _, run := range runs {
		if run.Source != runs[0].Source {
			return nil, fmt.Errorf("the runs are from both %s and %s, which do not share servers; choose one with --source", runs[0].Source, run.Source)
		}
		if DueOf(run).Known() && (firstStarted(run) != none || (run.State == timeline.Queued && len(run.Tasks) > 0)) {
			e.Runs = append(e.Runs, run)
		}
	}
	slices.SortStableFunc(e.Runs, func(a, b *timeline.Run) int { return cmp.Or(cmp.Compare(DueOf(a), DueOf(b)), a.Compare(&b.Header)) })
	for _, run := range e.Runs {
		e.record(run)
	}
	if len(e.servers) == 0 {
		return nil, errors.New("no task ran, so there is nothing to plan from")
	}
	first := e.Runs[0]
	e.scheduler, e.from = first.Scheduler, quarterBefore(DueOf(first))
	e.pause, e.LateAfter = first.ThreadPause(), first.LateAfter()
	e.measurePauses()
	return e, e.settleServers()
}

func quarterBefore(at timeline.Instant) timeline.Instant {
	return at.Add(-modulo(timeline.Millis(at), LoadSlot))
}

func modulo(a, period timeline.Millis) timeline.Millis { return (a%period + period) % period }

// firstStarted returns the task that started first, or none. A parent can start while its children wait for a thread.
func firstStarted(run *timeline.Run) int32 {
	first, tree := int32(none), run.Tree()
	for i := range int32(len(run.Tasks)) {
		if t := &run.Tasks[i]; ran(t) && tree.IsLeaf(i) && (first == none || t.Start < run.Tasks[first].Start) {
			first = i
		}
	}
	return first
}

func (e *Estate) record(run *timeline.Run) {
	job := e.jobs[run.Job]
	if job == nil {
		job = &jobHistory{}
		e.jobs[run.Job] = job
	} else if previous, first := job.runs[len(job.runs)-1], firstStarted(run); first != none && previous.End.Known() {
		job.overlaps = job.overlaps || run.Tasks[first].Start.Add(run.Resolution) < previous.End
	}
	job.runs, e.until = append(job.runs, run), max(e.until, run.Horizon())
	tree := run.Tree()
	for i := range int32(len(run.Tasks)) {
		t := &run.Tasks[i]
		if !ran(t) || !tree.IsLeaf(i) || isMarker(run, i) {
			continue
		}
		name := cmp.Or(run.Labels.Text(t.Server), UnnamedServer)
		if name == UnnamedServer && len(e.Present.Servers) == 1 {
			name = e.Present.ServerNames()[0]
		}
		s := e.servers[name]
		if s == nil {
			s = &serverHistory{groups: map[string]bool{}}
			e.servers[name] = s
		}
		s.groups[run.Labels.Text(t.Group)] = true
		for range max(1, t.Slots) {
			s.starts, s.ends = append(s.starts, t.Start), append(s.ends, run.EndOf(i))
		}
	}
}

// measurePauses takes the hand-over from the starts that follow an end at once, and each server's poll from the rest.
func (e *Estate) measurePauses() {
	var pauses []timeline.Millis
	for _, s := range e.servers {
		slices.Sort(s.starts)
		slices.Sort(s.ends)
		var x, y float64
		ended, poll := 0, float64(max(1, e.scheduler.Poll))
		for _, start := range s.starts {
			if ended = countUpTo(s.ends, ended, start); ended > 0 && start.Sub(s.ends[ended-1]) <= e.pause {
				pauses = append(pauses, start.Sub(s.ends[ended-1]))
				continue
			}
			sin, cos := math.Sincos(2 * math.Pi * math.Mod(float64(start), poll) / poll)
			x, y = x+cos, y+sin
		}
		s.phase = timeline.Millis(math.Round(math.Atan2(y, x) / (2 * math.Pi) * poll))
	}
	e.handover = typical(pauses, e.pause)
}

func (e *Estate) settleServers() error {
	names := slices.Sorted(maps.Keys(e.servers))
	for _, name := range names {
		s := e.servers[name]
		if _, given := e.Present.Servers[name]; e.Inferred {
			e.Present.Servers[name] = ServerPlan{slices.Sorted(maps.Keys(s.groups)), []Shift{{Threads: s.peak()}}}
		} else if !given && name == UnnamedServer {
			return errors.New("some tasks do not say which server ran them, so several servers cannot be told apart; export the tasks with their servers")
		} else if !given {
			return fmt.Errorf("the present servers leave out %s; tasks ran on %s, and each must be described under that name", name, strings.Join(names, ", "))
		}
	}
	for name, plan := range e.Present.Servers {
		e.servers[name] = cmp.Or(e.servers[name], &serverHistory{})
		e.servers[name].findBlocked(e.Present.threadChanges(plan, e.from, e.until.Add(timeline.Day)), e.from, e.until.Add(timeline.Day), e.pause)
	}
	return nil
}

// countUpTo returns how many of some sorted instants are no later than one, carrying on from an earlier count.
func countUpTo(sorted []timeline.Instant, count int, at timeline.Instant) int {
	for count < len(sorted) && sorted[count] <= at {
		count++
	}
	return count
}

func (s *serverHistory) peak() int {
	peak, ended := 1, 0
	for i, start := range s.starts {
		ended = countUpTo(s.ends, ended, start)
		peak = max(peak, i+1-ended)
	}
	return peak
}

func (s *serverHistory) findBlocked(changes []threadsFrom, zero, until timeline.Instant, pause timeline.Millis) {
	started, ended := 0, 0
	for i, change := range changes {
		at, to := zero.Add(change.at), until
		if i+1 < len(changes) {
			to = zero.Add(changes[i+1].at)
		}
		if change.threads == 0 {
			s.closed = s.closed.Extend(timeline.Span{From: at, To: to})
		}
		for at < to {
			next := to
			started, ended = countUpTo(s.starts, started, at), countUpTo(s.ends, ended, at)
			if started < len(s.starts) {
				next = min(next, s.starts[started])
			}
			if ended < len(s.ends) {
				next = min(next, s.ends[ended])
			}
			if change.threads == 0 {
				s.blocked = s.blocked.Extend(timeline.Span{From: at, To: next})
			} else if started-ended >= int(change.threads) {
				s.blocked = s.blocked.Extend(timeline.Span{From: at, To: next.Add(pause)})
			}
			at = next
		}
	}
}

func (e *Estate) group(name string) *groupHistory {
	if e.groups[name] == nil {
		always := timeline.Spans{{From: e.from, To: math.MaxInt64 / 2}}
		blocked, closed := always, always
		for _, server := range e.Present.ServersOf(name) {
			blocked, closed = blocked.Intersect(e.servers[server].blocked), closed.Intersect(e.servers[server].closed)
		}
		busy := slices.Clone(blocked)
		for _, s := range closed {
			busy = append(busy, timeline.Span{From: s.From, To: s.To.Add(e.LateAfter)})
		}
		e.groups[name] = &groupHistory{timeline.NewRuler(blocked), timeline.NewRuler(closed), timeline.Union(busy)}
	}
	return e.groups[name]
}

// GroupOf returns the group of a run's first task.
func GroupOf(run *timeline.Run) string {
	return run.Labels.Text(run.Tasks[max(0, firstStarted(run))].Group)
}

// RunsDaily reports whether the jobs of a name run at most once a day, and so have a start time that can be moved.
func (e *Estate) RunsDaily(name string) bool {
	for job, history := range e.jobs {
		for i := 1; job.Name == name && i < len(history.runs); i++ {
			if DueOf(history.runs[i]).Sub(DueOf(history.runs[i-1])) < 22*timeline.Hour {
				return false
			}
		}
	}
	return true
}

// Unserved returns the groups that have tasks anywhere in the history, but no server under a plan.
func (e *Estate) Unserved(plan Plan) []string {
	groups := map[string]bool{}
	for _, run := range e.Runs {
		if moved := plan.Jobs[run.Name].Group; moved != nil {
			groups[*moved] = true
			continue
		}
		tree := run.Tree()
		for i := range int32(len(run.Tasks)) {
			if t := &run.Tasks[i]; tree.IsLeaf(i) && (t.State == timeline.Queued || (ran(t) && !isMarker(run, i))) {
				groups[run.Labels.Text(t.Group)] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(groups)), func(group string) bool { return len(plan.ServersOf(group)) > 0 })
}

// Check refuses a plan that would not be simulated as it is written.
func (e *Estate) Check(plan Plan) error {
	for _, name := range slices.Sorted(maps.Keys(plan.Jobs)) {
		switch job := plan.Jobs[name]; {
		case !slices.ContainsFunc(e.Runs, func(run *timeline.Run) bool { return run.Name == name }):
			return fmt.Errorf("the plan names the job %q, which has no run in this history", name)
		case job.Start != nil && !e.RunsDaily(name):
			return fmt.Errorf("the job %q runs more than once a day, so it has no one start to move", name)
		case job.Priority != "" && !plan.PriorityScheduling:
			return fmt.Errorf("the job %q has a priority, which needs priority_scheduling: true", name)
		}
	}
	return nil
}
