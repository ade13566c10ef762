package simulate

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

var nightGroups = []string{"", "A", "B"}

// drawNightHistory draws runs that really went one task at a time, so that any dependency on an earlier task held.
func drawNightHistory(t *testing.T, r *rapid.T) (runs []*timeline.Run) {
	scheduler := timeline.Scheduler{
		Poll: rapid.SampledFrom([]timeline.Millis{0, timeline.Minute}).Draw(r, "poll"), RunsAtOnce: rapid.IntRange(0, 2).Draw(r, "runs at once"),
	}
	clock := int(timeline.Hour)
	for id := range rapid.IntRange(1, 6).Draw(r, "runs") {
		var tasks []string
		for i := range rapid.IntRange(1, 6).Draw(r, "tasks") {
			end := clock + 1000*rapid.IntRange(1, 5000).Draw(r, "seconds")
			task := fmt.Sprintf("t%d %d-%d group=%s", i, clock, end, rapid.SampledFrom(nightGroups).Draw(r, "group"))
			if clock = end; i > 0 && rapid.Bool().Draw(r, "depends") {
				on := rapid.SliceOfNDistinct(rapid.Map(rapid.IntRange(0, i-1), func(i int) string { return fmt.Sprint("t", i) }), 1, 2, rapid.ID).Draw(r, "on")
				task += " after=" + strings.Join(on, "|") + rapid.SampledFrom([]string{"", " any"}).Draw(r, "any")
			}
			tasks = append(tasks, task)
		}
		run := timelinetest.Run(t, fmt.Sprint(id), tasks...)
		run.Name, run.Scheduler, run.HasDependencies = fmt.Sprint("j", rapid.IntRange(0, 2).Draw(r, "job")), scheduler, true
		run.Start, run.Due = run.Tasks[0].Start, timelinetest.Epoch.Add(timeline.Millis(id)*437*timeline.Second)
		runs = append(runs, run)
	}
	return runs
}

func drawPlan(r *rapid.T) Plan {
	plan := Plan{PriorityScheduling: rapid.Bool().Draw(r, "priorities"), Zone: time.FixedZone("", 1800*rapid.IntRange(-4, 4).Draw(r, "zone"))}.Clone()
	minute := rapid.Map(rapid.IntRange(0, 143), func(i int) TimeOfDay { return TimeOfDay(i * 10) })
	for i := range rapid.IntRange(1, 3).Draw(r, "servers") {
		from := minute.Draw(r, "from")
		plan.Servers[fmt.Sprint("s", i)] = ServerPlan{
			rapid.SliceOfDistinct(rapid.SampledFrom(nightGroups), rapid.ID).Draw(r, "groups"),
			[]Shift{{from, (from + 60*TimeOfDay(rapid.IntRange(10, 24).Draw(r, "hours"))) % MinutesInDay, rapid.IntRange(1, 3).Draw(r, "threads")}},
		}
	}
	for i := range 3 {
		plan.Jobs[fmt.Sprint("j", i)] = JobPlan{
			Group: rapid.Ptr(rapid.SampledFrom(nightGroups), true).Draw(r, "moved"), Priority: rapid.SampledFrom(Priorities).Draw(r, "priority"),
			Concurrency: rapid.IntRange(0, 2).Draw(r, "concurrency"),
		}
	}
	return plan
}

func TestNoNightBreaksItsPlan(t *testing.T) {
	timelinetest.Check(t, func(r *rapid.T) {
		estate, err := Survey(drawNightHistory(t, r), Plan{})
		if err != nil {
			r.Fatal(err)
		}
		night, plan := estate.Night(estate.Runs), drawPlan(r)
		parts := night.graphs[0].parts
		g, s, _ := night.arrange(plan, nightVariant{graph: night.graphs[0]})
		done, previous := g.run(s), map[string]int32{}
		running := func(at timeline.Millis, counts func(part int, leaf int32) bool) (total int) {
			for i, p := range parts {
				for _, leaf := range p.opens {
					if done.start[leaf] != never && done.start[leaf] <= at && at < done.end[leaf] && counts(i, leaf) {
						total++
					}
				}
			}
			return total
		}
		unserved := slices.ContainsFunc(nightGroups, func(group string) bool { return len(plan.ServersOf(group)) == 0 })
		for i, p := range parts {
			job := plan.Jobs[p.run.Name]
			for task, leaf := range p.opens {
				start, group := done.start[leaf], p.run.Labels.Text(p.run.Tasks[task].Group)
				if start == never {
					if !unserved {
						r.Fatalf("task %d of run %d never started, though every group has a server", task, i)
					}
					continue
				}
				if job.Group != nil {
					group = *job.Group
				}
				server, needs, met := plan.ServerNames()[done.server[leaf]], p.run.DependenciesOf(int32(task)), 0
				for _, d := range needs {
					if end := done.end[p.closes[d.On]]; end != never && end <= start {
						met++
					}
				}
				before, follows := previous[p.run.Name]
				for rule, broken := range map[string]bool{
					"due time":     night.zero.Add(start) < p.run.Due,
					"dependency":   met < len(needs) && (met == 0 || !p.run.Tasks[task].NeedsAny),
					"group":        !plan.Serves(server, group),
					"previous run": follows && (done.end[before] == never || done.end[before] > start),
					"concurrency":  job.Concurrency > 0 && running(start, func(part int, _ int32) bool { return part == i }) > job.Concurrency,
					"window or threads": running(start, func(_ int, other int32) bool { return done.server[other] == done.server[leaf] }) >
						plan.Servers[server].ThreadsAt(plan.TimeOfDay(night.zero.Add(start))),
				} {
					if broken {
						r.Fatalf("task %d of run %d breaks its %s", task, i, rule)
					}
				}
			}
			previous[p.run.Name] = p.end
		}
	})
}

func TestAnotherServerTakesOverALimitedJobWhenAWindowCloses(t *testing.T) {
	run := timelinetest.Run(t, "1", "a 0-7200000 server=s1", "b 0-7200000 server=s1")
	run.Scheduler.Poll = timeline.Minute
	estate, err := Survey([]*timeline.Run{run}, Plan{})
	if err != nil {
		t.Fatal(err)
	}
	o := estate.Night(estate.Runs).Try(Plan{Jobs: map[string]JobPlan{"job": {Concurrency: 1}}, Servers: map[string]ServerPlan{
		"s1": {[]string{""}, []Shift{{22 * 60, 3 * 60, 2}}}, "s2": {[]string{""}, []Shift{{Threads: 2}}},
	}})
	if o.Elapsed != 4*timeline.Hour {
		t.Errorf("two tasks of two hours, one at a time, took %v ms", o.Elapsed)
	}
}

func TestWindowsFollowSummerTime(t *testing.T) {
	london, err := time.LoadLocation("Europe/London")
	if err != nil {
		t.Skip(err)
	}
	noon := timeline.At(time.Date(2025, 3, 29, 12, 0, 0, 0, time.UTC))
	got := Plan{Zone: london}.threadChanges(ServerPlan{Schedule: []Shift{{22 * 60, 6 * 60, 8}}}, noon, noon.Add(timeline.Day))
	if want := []threadsFrom{{0, 0}, {10 * timeline.Hour, 8}, {17 * timeline.Hour, 0}}; !slices.Equal(got[:3], want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPollKeepsThePhaseOfTheHistory(t *testing.T) {
	run := timelinetest.Run(t, "1", "a 48000-60000")
	run.Scheduler.Poll, run.Due = timeline.Minute, timelinetest.Epoch
	estate, err := Survey([]*timeline.Run{run}, Plan{})
	if err != nil {
		t.Fatal(err)
	}
	if got := estate.Night(estate.Runs).Try(estate.Present).Runs[0].Start; got != run.Tasks[0].Start {
		t.Errorf("it started at %v, and really at %v", got, run.Tasks[0].Start)
	}
}
