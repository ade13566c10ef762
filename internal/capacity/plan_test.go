package capacity_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"makespan/internal/capacity"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

// A plantedJob is due some minutes after 02:00, and has equal tasks of some minutes each.
type plantedJob struct {
	name, group, server string
	due, tasks, each    int
}

type plantedServers = map[string]simulate.ServerPlan

func allDay(threads int, groups ...string) simulate.ServerPlan {
	return simulate.ServerPlan{Groups: groups, Schedule: []simulate.Shift{{Threads: threads}}}
}

func afterEpoch(minutes int) timeline.Instant {
	return timelinetest.Epoch.Add(timeline.Millis(minutes) * timeline.Minute)
}

// plant makes a history without the simulator: each job in turn takes its server's first free threads.
func plant(t *testing.T, servers plantedServers, jobs ...plantedJob) (runs []*timeline.Run) {
	busy, ended := map[string][]int{}, map[string]int{}
	for id, job := range jobs {
		var tasks []string
		start := max(job.due, ended[job.name])
		for i := range job.tasks {
			for ; ; start++ {
				busy[job.server] = slices.DeleteFunc(busy[job.server], func(end int) bool { return end <= start })
				if len(busy[job.server]) < servers[job.server].ThreadsAt(simulate.Plan{}.TimeOfDay(afterEpoch(start))) {
					break
				}
			}
			busy[job.server], ended[job.name] = append(busy[job.server], start+job.each), start+job.each
			tasks = append(tasks, fmt.Sprintf("t%d %d-%d server=%s group=%s", i, start*60_000, (start+job.each)*60_000, job.server, job.group))
		}
		// The next job may be due before this one's last task starts, and must not see those threads as free.
		for _, later := range jobs[id+1:] {
			if later.server == job.server {
				ended[later.name] = max(ended[later.name], start)
			}
		}
		run := timelinetest.Run(t, fmt.Sprint(id), tasks...)
		run.Name, run.Due, run.Start = job.name, afterEpoch(job.due), run.Tasks[0].Start
		run.Scheduler = timeline.Scheduler{Handover: timeline.Minute, Poll: timeline.Minute, Order: timeline.FirstReady}
		runs = append(runs, run)
	}
	return runs
}

func planFor(t *testing.T, runs []*timeline.Run, present simulate.Plan, limits capacity.Limits) *capacity.Report {
	t.Helper()
	r, err := capacity.Plan(runs, capacity.Options{Present: present, Limits: limits})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func changesOf(r *capacity.Report) string {
	var changes []string
	for _, c := range r.Changes {
		changes = append(changes, strings.Join(strings.Fields(fmt.Sprint(c.Kind, " ", c.Server, c.Job, " ", c.Was, ">", c.Becomes, map[bool]string{true: " assumed"}[c.Assumed])), " "))
	}
	return strings.Join(changes, "; ")
}

func everyHour(threads int) [24]int { return [24]int(slices.Repeat([]int{threads}, 24)) }

func hostLimits(threads map[string]int) capacity.Limits {
	limits := capacity.Limits{Threads: map[string][24]int{}}
	for name, most := range threads {
		limits.Threads[name] = everyHour(most)
	}
	return limits
}

func TestPlantedFixesAreFound(t *testing.T) {
	one := plantedServers{"s1": allDay(4, "A")}
	collision := []plantedJob{{"hog", "A", "s1", 0, 4, 120}, {"small", "A", "s1", 10, 2, 30}}
	// Jobs that recur have no start to move.
	recurring := []plantedJob{collision[0], collision[1], {"hog", "A", "s1", 600, 1, 1}}
	for name, c := range map[string]struct {
		servers  plantedServers
		jobs     []plantedJob
		limits   capacity.Limits
		priority bool
		want     string
		ceiling  capacity.Ceiling
	}{
		"a healthy night": {servers: plantedServers{"s1": allDay(8, "A")}, jobs: collision},
		"an idle server":  {servers: plantedServers{"s1": allDay(4, "A"), "s2": allDay(4, "B")}, jobs: collision, want: "add_group s2 >A"},
		"two groups on one server": {
			servers: plantedServers{"s1": allDay(4, "A", "B"), "s2": allDay(4)}, jobs: []plantedJob{collision[0], {"small", "B", "s1", 10, 2, 30}},
			want: "add_group s2 >B", // Taking it from s1 as well would gain nothing.
		},
		"a job in the wrong group": {
			servers: plantedServers{"s1": allDay(4, "A"), "s2": allDay(4, "B")},
			jobs:    []plantedJob{{"hog", "A", "s1", 0, 8, 120}, {"small", "A", "s1", 10, 1, 10}, {"b", "B", "s2", 30, 4, 20}, {"c", "B", "s2", 60, 4, 20}},
			limits:  hostLimits(map[string]int{"s1": 4, "s2": 4}), want: "job_group small A>B",
		},
		"room for threads": {servers: one, jobs: collision, limits: hostLimits(map[string]int{"s1": 16}), want: "threads s1 4>8"},
		"room for two steps": {
			servers: one, jobs: []plantedJob{collision[0], {"second", "A", "s1", 5, 4, 120}, {"small", "A", "s1", 10, 2, 30}},
			limits: hostLimits(map[string]int{"s1": 16}), want: "threads s1 4>12",
		},
		"one assumed step at most": {
			servers: one, jobs: []plantedJob{{"hog", "A", "s1", 0, 8, 120}, {"small", "A", "s1", 10, 2, 30}, recurring[2]},
			want: "threads s1 4>8 assumed", ceiling: capacity.Ceiling{Unmeasured: true},
		},
		"a closed window": {
			servers: plantedServers{"s1": {Groups: []string{"A"}, Schedule: []simulate.Shift{{From: 4 * 60, To: 60, Threads: 4}}}},
			jobs:    collision[1:], limits: hostLimits(map[string]int{"s1": 4}), want: "threads s1 0>4",
		},
		"a host with room": {servers: one, jobs: collision, limits: hostLimits(map[string]int{"s1": 4, "web": 4}), want: "add_server web >; add_group web >A; threads web 0>4"},
		"a start time": {
			servers: one, jobs: []plantedJob{{"hog", "A", "s1", 0, 4, 60}, {"small", "A", "s1", 5, 2, 30}},
			limits: hostLimits(map[string]int{"s1": 4}), want: "start hog 02:00>01:00",
		},
		"a priority": {
			servers: one, jobs: []plantedJob{{"hog", "A", "s1", 0, 48, 10}, {"small", "A", "s1", 10, 1, 5}}, priority: true,
			limits: hostLimits(map[string]int{"s1": 4}), want: "priority small normal>high",
		},
		"a concurrency limit": {
			servers: one, jobs: []plantedJob{{"hog", "A", "s1", 0, 5, 120}, {"small", "A", "s1", 10, 1, 5}, recurring[2]}, priority: true,
			limits: hostLimits(map[string]int{"s1": 4}), want: "concurrency hog 0>3",
		},
		"full hardware": {servers: one, jobs: recurring, limits: hostLimits(map[string]int{"s1": 4}), ceiling: capacity.Ceiling{MoreServers: 1, ServerThreads: 4}},
		"a full database": {
			servers: plantedServers{"s1": allDay(4, "A"), "s2": allDay(4, "B")}, jobs: recurring,
			limits: capacity.Limits{Database: new(everyHour(4))}, ceiling: capacity.Ceiling{DatabaseBound: true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := planFor(t, plant(t, c.servers, c.jobs...), simulate.Plan{Servers: c.servers, PriorityScheduling: c.priority}, c.limits)
			if got := changesOf(r); got != c.want || r.Ceiling != c.ceiling || r.ReplayError != 0 || r.Declined != "" {
				t.Errorf("got %q and %+v, with a replay error of %v %s; want %q and %+v", got, r.Ceiling, r.ReplayError, r.Declined, c.want, c.ceiling)
			}
		})
	}
}

func TestPlantedCausesAreNamed(t *testing.T) {
	open := plantedServers{"s1": allDay(4, "A")}
	shut := plantedServers{"s1": {Groups: []string{"A"}, Schedule: []simulate.Shift{{From: 3 * 60, To: 60, Threads: 4}}}}
	delayed := func(minutes int, ready bool) []*timeline.Run {
		runs := plant(t, open, plantedJob{"job", "A", "s1", 0, 1, 30})
		if runs[0].Due = afterEpoch(-minutes); ready {
			runs[0].Tasks[0].Ready = afterEpoch(-1)
		}
		return runs
	}
	type waits = map[simulate.WaitCause]timeline.Millis
	for _, c := range []struct {
		servers plantedServers
		runs    []*timeline.Run
		want    waits
	}{
		{open, plant(t, open, plantedJob{"hog", "A", "s1", 0, 4, 60}, plantedJob{"job", "A", "s1", 10, 1, 5}), waits{simulate.NoFreeThread: 50 * timeline.Minute}},
		{open, plant(t, open, plantedJob{"job", "A", "s1", 0, 1, 60}, plantedJob{"job", "A", "s1", 10, 1, 5}), waits{simulate.PreviousRun: 50 * timeline.Minute}},
		{shut, plant(t, shut, plantedJob{"job", "A", "s1", 0, 1, 5}), waits{simulate.ClosedWindow: timeline.Hour}},
		{open, delayed(20, true), waits{simulate.Dependency: 19 * timeline.Minute, simulate.Polling: timeline.Minute}},
		{open, delayed(20, false), waits{simulate.Unexplained: 20 * timeline.Minute}},
	} {
		r := planFor(t, c.runs, simulate.Plan{Servers: c.servers}, capacity.Limits{})
		if !maps.Equal(r.Causes, c.want) {
			t.Errorf("got %v, want %v", r.Causes, c.want)
		}
		if c.want[simulate.Unexplained] > 0 && (r.Declined == "" || r.Plan != nil) {
			t.Errorf("a plan was made from a night that cannot be replayed")
		}
	}
}

func TestTheEmptyGroupWaitsForEverWithoutAServer(t *testing.T) {
	servers := plantedServers{"s1": allDay(4, "A")}
	runs := plant(t, servers, plantedJob{"job", "A", "s1", 0, 1, 60})
	waiting := timelinetest.Run(t, "2", "t - state=queued group=")
	waiting.Name, waiting.State, waiting.Due, waiting.Start, waiting.End = "orphan", timeline.Queued, afterEpoch(10), timeline.NoTime, timeline.NoTime
	r := planFor(t, append(runs, waiting), simulate.Plan{Servers: servers}, capacity.Limits{})
	if r.Causes[simulate.NoServer] != 50*timeline.Minute || r.Replay.Stranded != 1 || changesOf(r) != "add_group s1 >" || r.After.Stranded != 0 {
		t.Errorf("causes %v, %d stranded, changes %q", r.Causes, r.Replay.Stranded, changesOf(r))
	}
	r, err := capacity.Predict(runs, simulate.Plan{Jobs: map[string]simulate.JobPlan{"job": {Group: new("")}}}, capacity.Options{})
	if err != nil || r.After.Stranded != 1 || !slices.Equal(r.After.Unserved, []string{""}) {
		t.Errorf("got %+v, %v", r.After, err)
	}
}

func TestOnlyAWaitOnAFreeServerIsSurelyADependency(t *testing.T) {
	more := simulate.Plan{Servers: plantedServers{"s1": allDay(8, "A")}}
	runs := plant(t, plantedServers{"s1": allDay(2, "A")}, plantedJob{"job", "A", "s1", 0, 4, 60})
	for threads, want := range map[int]timeline.Millis{2: timeline.Hour, 4: 2 * timeline.Hour} {
		r, err := capacity.Predict(runs, more, capacity.Options{Present: simulate.Plan{Servers: plantedServers{"s1": allDay(threads, "A")}}})
		if err != nil || r.After.Elapsed != want || r.After.High < 2*timeline.Hour {
			t.Errorf("from %d threads: got %+v, %v; want %v", threads, r.After, err, want)
		}
	}
}

func TestAPlanIsCheckedOnOtherDays(t *testing.T) {
	servers := plantedServers{"s1": allDay(4, "A"), "s2": allDay(4, "B")}
	var jobs []plantedJob
	for day, minutes := range []int{60, 70, 80, 90, 400} {
		jobs = append(jobs, plantedJob{"hog", "A", "s1", day * 1440, 4, minutes}, plantedJob{"small", "A", "s1", day*1440 + 10, 2, 30})
	}
	runs := plant(t, servers, jobs...)
	r := planFor(t, runs, simulate.Plan{Servers: servers}, capacity.Limits{})
	if r.Days != 5 || r.Day != afterEpoch(3*1440) || len(r.Checks) != 4 {
		t.Fatalf("%d days, of which %v was searched and %d checked", r.Days, r.Day, len(r.Checks))
	}
	for _, check := range r.Checks {
		if check.Worse || check.Before.Late == 0 || check.After.Late != 0 {
			t.Errorf("%+v", check)
		}
	}
	r, err := capacity.Predict(runs, simulate.Plan{Servers: plantedServers{"s1": allDay(1, "A")}}, capacity.Options{})
	if err != nil || !r.Checks[0].Worse {
		t.Errorf("one thread is no worse: %+v, %v", r.Checks, err)
	}
}
