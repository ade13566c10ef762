package profile_test

import (
	"fmt"
	"strings"
	"testing"

	"makespan/internal/profile"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

// plant builds a run of tasks separated by commas, with times in seconds.
func plant(t *testing.T, id, tasks string) *timeline.Run {
	t.Helper()
	var list []string
	for task := range strings.SplitSeq(tasks, ",") {
		fields := strings.Fields(task)
		start, end, _ := strings.Cut(fields[1], "-")
		fields[1] = start + "000-" + end + "000"
		list = append(list, strings.Join(fields, " "))
	}
	return timelinetest.Run(t, id, list...)
}

// daysAgo moves a run into the past.
func daysAgo(run *timeline.Run, days int) *timeline.Run {
	shift := -timeline.Day * timeline.Millis(days)
	run.Start, run.End = run.Start.Add(shift), run.End.Add(shift)
	for i := range run.Tasks {
		run.Tasks[i].Start, run.Tasks[i].End = run.Tasks[i].Start.Add(shift), run.Tasks[i].End.Add(shift)
	}
	return run
}

func plantNights(t *testing.T, nights ...string) (runs []*timeline.Run) {
	t.Helper()
	for i, tasks := range nights {
		runs = append(runs, daysAgo(plant(t, fmt.Sprint("night", i), tasks), len(nights)-i))
	}
	return runs
}

func compareWith(run *timeline.Run, baseline []*timeline.Run, others ...*timeline.Run) *profile.Difference {
	return profile.Compare(run, baseline, others, profile.Options{})
}

func blameOf(d *profile.Difference) string {
	var parts []string
	for _, c := range d.Components {
		text := fmt.Sprint(c.Name, " ", c.Cause, " ", float64(c.Extra)/1000, " ", c.WaitedFor)
		if len(c.HeldBy) > 0 {
			text += " by " + c.HeldBy[0].Run + "/" + c.HeldBy[0].Name
		}
		parts = append(parts, strings.TrimSpace(text))
	}
	for _, c := range d.OffPath {
		parts = append(parts, fmt.Sprint(c.Name, " off path ", c.Extra))
	}
	if d.Causes.Remainder != 0 {
		parts = append(parts, fmt.Sprint("remainder ", d.Causes.Remainder))
	}
	return strings.Join(parts, ", ")
}

func TestPlantedCauses(t *testing.T) {
	const fork = "a 0-10, long 10-30 after=a, x 10-15 after=a, y 15-22 after=x, z 30-40 after=long|y"
	const moved = "a 0-10, long 10-30 after=a, x 10-35 after=a, y 35-42 after=x, z 42-52 after=long|y"
	const twoLoops = "each 0-20 kind=iterator, l#1 0-10 in=each, l#2 10-20 in=each"
	for name, c := range map[string]struct{ before, after, want string }{
		"slower":      {"a 0-10, b 10-20", "a 0-15, b 15-25", "a slower 5"},
		"offsetting":  {"a 0-10, b 10-20", "a 0-15, b 15-22", "a slower 5, b faster -3"},
		"new":         {"a 0-10, b 10-20", "a 0-10, n 10-17, b 17-27", "n new 7"},
		"removed":     {"a 0-10, n 10-17, b 17-27", "a 0-10, b 10-20", "n removed -7"},
		"replaced":    {"a 0-10, old 10-18", "a 0-10, fresh 10-20", "fresh new 10, old removed -8"},
		"edited":      {"a 0-10 revision=1, b 10-20 revision=1", "a 0-10 revision=2, b 10-26 revision=2", "b edited 6"},
		"off path":    {fork, "a 0-10, long 10-30 after=a, x 10-20 after=a, y 20-27 after=x, z 30-40 after=long|y", "x off path 0"},
		"moved path":  {fork, moved, "x slower 12"},
		"moved back":  {moved, fork, "x faster -12"},
		"new, beside": {"a 0-10, z 10-20 after=a", "a 0-10, n 0-14, z 14-24 after=a|n", "n new 4"},
		"moved inferred path": {
			"p 0-20, long 0-20 in=p, q 0-12, x 0-5 in=q, y 5-12 in=q, z 20-30",
			"p 0-20, long 0-20 in=p, q 0-32, x 0-25 in=q, y 25-32 in=q, z 32-42", "x slower 12",
		},
		"slack is a branch's own": {fork, "a 0-14, long 14-34 after=a, x 14-39 after=a, y 39-46 after=x, z 46-56 after=long|y", "x slower 12, a slower 4"},
		"a usual pause joins the path": {
			"long 0-30, x 0-5, y 10-20 after=x, z 30-40 after=long|y", "long 0-30, x 0-25, y 30-40 after=x, z 40-50 after=long|y", "x slower 10",
		},
		"more loops":            {twoLoops, "each 0-30 kind=iterator, l#1 0-10 in=each, l#2 10-20 in=each, l#3 20-30 in=each", "l executions 10"},
		"more and slower loops": {twoLoops, "each 0-36 kind=iterator, l#1 0-12 in=each, l#2 12-24 in=each, l#3 24-36 in=each", "l executions 10, l slower 6"},
		"more loops at once":    {"l#1 0-10, l#2 0-10", "l#1 0-20, l#2 0-20, l#3 0-20", "l slower 10"},
		"put in turn":           {"a 0-10, b 0-8, z 10-20 after=a|b", "a 0-10, b 10-18 after=a, z 18-28 after=b", "b order 8"},
		"a gap":                 {"a 0-10, b 10-20", "a 0-10, b 19-29", "b waiting 9 unexplained"},
		"a thread held": {
			"a 0-10, hog 0-5, other 5-9, b 10-40 after=a, c 10-35 after=a",
			"a 0-10, hog 0-22, b 22-52 after=a, c 10-35 after=a, other 35-39", "b waiting 12 thread by 2/hog",
		},
		"a lock held within the run": {
			"p 0-5 lock=L, hog 0-5 in=p, a 0-10, q 10-30 lock=L after=a, b 10-30 in=q",
			"p 0-18 lock=L, hog 0-18 in=p, a 0-10, q 10-38 lock=L after=a, b 18-38 in=q", "q waiting 8 lock by 2/hog",
		},
		"growth that only shortens a wait": {
			"p 0-20 lock=L, hog 0-20 in=p, a 0-10, q 10-40 lock=L after=a, b 20-40 in=q",
			"p 0-20 lock=L, hog 0-20 in=p, a 0-16, q 16-40 lock=L after=a, b 20-40 in=q", "",
		},
	} {
		expect(t, name, blameOf(compareWith(plant(t, "2", c.after), plantNights(t, c.before))), c.want)
		expect(t, name+", usual", blameOf(compareWith(plant(t, "2", c.after), plantNights(t, c.before, c.before, c.before))), c.want)
	}
}

func TestRowsAreToldFromPace(t *testing.T) {
	for rows, want := range map[int64]string{1000: "a slower 30", 2000: "a slower 20, a rows 10", 9000: "a rows 30", 500: "a slower 30"} {
		run, before := plant(t, "2", "a 0-40"), plantNights(t, "a 0-10")
		run.Tasks[0].Rows, before[0].Tasks[0].Rows = rows, 1000
		expect(t, fmt.Sprint(rows, " rows"), blameOf(compareWith(run, before)), want)
	}
	run, before := plant(t, "2", "a 0-40"), plantNights(t, "a 0-10")
	run.Tasks[0].Rows, before[0].Tasks[0].Rows = 12, 1
	expect(t, "a handful of rows", blameOf(compareWith(run, before)), "a slower 30")
}

func TestAnEditHasBothRevisions(t *testing.T) {
	d := compareWith(plant(t, "2", "a 0-20 revision=8"), plantNights(t, "a 0-10 revision=6", "a 0-10 revision=7", "a 0-10 revision=7"))
	expect(t, "jobs", d.EditedJobs, []profile.Edit{{Job: "job", Revision: "8", BaselineRevision: "7"}})
	expect(t, "component", d.Components[0].BaselineRevision+d.Components[0].Revision, "78")
}

func TestAnotherRunThatHeldALockIsNamed(t *testing.T) {
	run, before := plant(t, "2", "q 0-30 lock=L, b 20-30 in=q"), plantNights(t, "q 0-10 lock=L, b 0-10 in=q")
	expect(t, "with the holder", blameOf(compareWith(run, before, plant(t, "9", "p 0-20 lock=L, c 0-20 in=p"))), "q waiting 20 lock by 9/")
	expect(t, "without", blameOf(compareWith(run, before)), "q waiting 20 possible_lock")
}

func TestAnOutlierNightChangesNothing(t *testing.T) {
	const usual = "a 0-10, b 10-20"
	d := compareWith(plant(t, "2", "a 0-10, b 10-30"), plantNights(t, usual, usual, "a 0-900, odd 900-950, b 950-960", usual, usual))
	expect(t, "blame", blameOf(d), "b slower 10")
	expect(t, "figures", fmt.Sprint(d.Baseline, d.Slowdown, *d.WithinNormal, *d.UsualLow, *d.UsualHigh), "20000 0.5 false 19600 20400")
}

func TestARunThatStoppedShortIsNotFaster(t *testing.T) {
	const usual = "a 0-10, b 10-20, c 20-60"
	for _, state := range []timeline.State{timeline.Failed, timeline.Cancelled, timeline.Running} {
		run := plant(t, "2", "a 0-15, b 15-17 state="+state.String())
		run.State = state
		d := compareWith(run, plantNights(t, usual, usual, usual, usual, usual))
		expect(t, state.String(), blameOf(d), "c unfinished -40, b unfinished -8, a slower 5")
		expect(t, "verdict", fmt.Sprint(d.Complete, d.WithinNormal, len(d.Warnings)), "false <nil> 1")
		expect(t, "as a baseline", blameOf(compareWith(plant(t, "3", usual), []*timeline.Run{run})), "c unfinished 40, b unfinished 8, a faster -5")
	}
}

func TestVariationNeedsEnoughRunsAndAllowsForTheClock(t *testing.T) {
	const usual = "a 0-3"
	run, history := plant(t, "2", "a 0-4"), plantNights(t, usual, usual, usual, usual, usual)
	d := compareWith(run, history[:3])
	expect(t, "three runs", fmt.Sprint(d.WithinNormal, d.RunsNeeded), "<nil> 2")
	expect(t, "a fine clock", *compareWith(run, history).WithinNormal, false)
	run.Resolution = timeline.Second
	expect(t, "a coarse clock", *compareWith(run, history).WithinNormal, true)
	expect(t, "a named run", *compareWith(run, history[:1], history...).WithinNormal, true)

	d = compareWith(plant(t, "2", "a 0-60"), plantNights(t, "a 0-5", "a 0-10", "a 0-30", "a 0-70", "a 0-90"))
	expect(t, "an erratic job", fmt.Sprint(d.WithinNormal, d.RunsNeeded), "<nil> 0")
}

func TestAnUnlikeBaselineIsWarnedOf(t *testing.T) {
	run, other := plant(t, "2", "a 0-20"), plantNights(t, "a 0-10")
	other[0].Environment = "test"
	expect(t, "environment", strings.Contains(compareWith(run, other).Warnings[0], "another environment"), true)
	other[0].Name = "other"
	d := compareWith(run, other)
	expect(t, "job", fmt.Sprint(strings.Contains(d.Warnings[0], "another job"), " ", blameOf(d)), "true a slower 10")
	other[0].Tasks = nil
	expect(t, "no tasks", blameOf(compareWith(run, other)), "remainder 10000")
	expect(t, "no baseline", compareWith(run, nil).Warnings, []string{"there is no run to compare it with"})
}

func TestUsualPicksTheLatestGoodRunsOfTheJob(t *testing.T) {
	var all []*timeline.Header
	for day := 1; day <= 30; day++ {
		all = append(all, &daysAgo(plant(t, fmt.Sprint(day), "a 0-10"), day).Header)
	}
	all[2].State, all[3].Environment, all[4].State = timeline.Failed, "test", timeline.Unknown
	all[5].State, all[5].End = timeline.Unknown, timeline.NoTime
	ends := func(run *timeline.Header) string {
		usual := profile.Usual(run, append(all, all...))
		return fmt.Sprint(len(usual), " ", usual[0].ID, " ", usual[len(usual)-1].ID)
	}
	expect(t, "before", ends(all[1]), "20 25 5")
	expect(t, "few before", ends(all[27]), "2 30 29")
	expect(t, "none before", ends(all[29]), "20 29 10")
}
