package profile_test

import (
	"fmt"
	"testing"

	"makespan/internal/profile"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func TestNight(t *testing.T) {
	const minute = timeline.Instant(timeline.Minute)
	job := func(name string, due timeline.Instant, tasks ...string) *timeline.Run {
		run := timelinetest.Run(t, name, tasks...)
		run.Name, run.Due, run.Start = name, timelinetest.Epoch+due*minute, run.Tasks[0].Start
		return run
	}
	waiting := job("waiting", 15, "w - state=queued group=night")
	waiting.State, waiting.End = timeline.Queued, timeline.NoTime
	runs := []*timeline.Run{
		job("hog", 0, "a 0-600000 server=one group=night", "b 0-600000 server=one group=night"),
		job("elsewhere", 0, "c 59000-1200000 server=two group="),
		job("late", 2, "d 600000-660000 server=one group=night", "e 660000-660000 server=one group=night"),
		waiting,
	}
	n := profile.OfNight(runs, func(*timeline.Header) bool { return true }, timelinetest.Epoch+minute, timeline.NoTime, profile.Options{})
	expect(t, "totals", fmt.Sprint(n.Elapsed, n.Work, n.Leaves, n.Brief, n.Parallelism.Peak), "1140000 2280000 5 1 3")
	var loads, late []string
	for _, load := range append(n.Servers, n.Groups...) {
		loads = append(loads, fmt.Sprintf("%q %d %d %d", *load.Name, load.Work, load.Peak, load.AtPeak))
	}
	expect(t, "loads", loads, []string{`"one" 1140000 2 540000`, `"two" 1140000 1 1140000`, `"night" 1140000 2 540000`, `"" 1140000 1 1140000`})
	for _, run := range n.Late {
		late = append(late, fmt.Sprint(run.Name, " ", run.Late, run.Busy, run.HolderCount))
	}
	expect(t, "late", late, []string{"late 480000 2 1", "waiting 300000 0 0"})
	expect(t, "holder", fmt.Sprint(n.Late[0].HeldBy[0].Name, " ", n.Late[0].HeldBy[0].Work), "hog 960000")

	alone := profile.OfNight(runs, func(run *timeline.Header) bool { return run.Name == "late" }, timeline.NoTime, timeline.NoTime, profile.Options{})
	expect(t, "one job's holders", fmt.Sprint(alone.Runs, alone.Late[0].Busy), "1 2")
}

func TestTasksThatWaitedAreLateToo(t *testing.T) {
	stamped := timelinetest.Run(t, "stamped", "first 120000-121000")
	stamped.Name, stamped.Due = "stamped", timelinetest.Epoch
	runs := []*timeline.Run{timelinetest.Run(t, "1", "hog 0-600000 ready=0", "starved 600000-601000 ready=0"), stamped}
	var got []string
	for _, late := range profile.OfNight(runs, func(*timeline.Header) bool { return true }, timelinetest.Epoch, timeline.NoTime, profile.Options{}).Late {
		got = append(got, fmt.Sprint(late.Run, " ", late.Task, " ", late.Late, " ", late.HeldBy[0].Name))
	}
	expect(t, "late", got, []string{"1 starved 600000 hog", "stamped  120000 job"})
}
