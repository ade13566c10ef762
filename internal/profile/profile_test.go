package profile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"makespan/internal/profile"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func explain(run *timeline.Run, others ...*timeline.Run) *profile.Profile {
	return profile.Explain(run, others, profile.Options{})
}

func pathOf(p *profile.Profile) string { return strings.Join(p.CriticalPath.Tasks, " ") }

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(profile.Iterator{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func bearingOf(p *profile.Profile, name string) profile.Bearing {
	for _, c := range p.Longest {
		if c.Name == name {
			return *c.Bearing
		}
	}
	return profile.Bearing{OnPath: -1}
}

func TestSampling(t *testing.T) {
	for end, want := range map[int64]int64{924_000: 925, 10_000: 101, 10_001: 11, 0: 1, 3_000_000_000_000: 3_000_000_001} {
		p := profile.Summarise(timelinetest.Run(t, "1", fmt.Sprintf("a 0-%d", end)), profile.Options{})
		expect(t, fmt.Sprint("samples in ", end), p.Parallelism.Samples, want)
	}
	var crowd []string
	for i := range 20 {
		crowd = append(crowd, fmt.Sprintf("a#%d 0-1000", i))
	}
	expect(t, "crowd", profile.Summarise(timelinetest.Run(t, "1", crowd...), profile.Options{}).Parallelism,
		profile.Parallelism{Interval: 100, Samples: 11, Histogram: [17]int64{0: 1, 16: 10}, SampledMean: 18.182, Mean: 20, Peak: 20})
}

func TestOtherRunsRuleOutACoincidence(t *testing.T) {
	run := timelinetest.Run(t, "1", "cause 0-5000", "chance 0-5020", "next 5030-9000")
	peer := timelinetest.Run(t, "2", "cause 0-5000", "chance 0-8000", "next 5010-9000")
	peer.Environment = "TEST"
	expect(t, "alone", pathOf(explain(run)), "2 3")
	expect(t, "with a peer", pathOf(explain(run, peer)), "1 3")

	edited := timelinetest.Run(t, "3", "cause 0-5000 revision=2", "chance 0-8000 revision=2", "next 5010-9000 revision=2")
	expect(t, "with an edited peer", fmt.Sprint(pathOf(explain(run, edited)), " ", explain(run, edited).CriticalPath.RunsCompared), "2 3 0")
	peer.Name = "another job"
	expect(t, "with another job", pathOf(explain(run, peer)), "2 3")
}

func TestAWaitForAThreadNamesWhatHeldIt(t *testing.T) {
	run := timelinetest.Run(t, "1", "hog 0-4000", "left 0-3000", "call 0-9000", "starved 3010-9000 in=call", "bystander 5000-6000")
	p := explain(run)
	expect(t, "causes", p.CriticalPath.Causes, profile.Causes{Thread: 3010})
	expect(t, "limit", p.CriticalPath.ThreadLimit, 2)
	expect(t, "hog", bearingOf(p, "hog"), profile.Bearing{HeldThread: 3010})
	expect(t, "bystander", bearingOf(p, "bystander"), profile.Bearing{})

	run.Threads = 8
	expect(t, "with threads to spare", explain(run).CriticalPath.Causes, profile.Causes{Unexplained: 3010})
}

func TestTaskNumbersShowThatASiblingOnlyFreedAThread(t *testing.T) {
	run := timelinetest.Run(t, "1", "first 0-1000", "x 1005-4000", "passed 4005-9000", "y 1005-5000")
	expect(t, "unnumbered", pathOf(explain(run)), "1 2 3")
	run.Scheduler.NumbersOnQueueing = true
	expect(t, "numbered", pathOf(explain(run)), "1 3")
}

func TestLockWaitsNameTheirHolder(t *testing.T) {
	run := timelinetest.Run(t, "1", "call 0-9000 lock=sales", "write 6010-9000 in=call")
	holder := timelinetest.Run(t, "2", "call 0-6000 lock=sales", "write 0-6000 in=call")
	p := explain(run, holder)
	expect(t, "holders", p.Waits.Holders, []profile.Holder{{Run: "2", Job: "job", Blocked: profile.Blocked{Waited: 6000, Idle: 6000}}})
	expect(t, "idle", p.Waits.Idle, profile.Causes{Lock: 6000, Handover: 10})
	expect(t, "path", p.CriticalPath.Causes, profile.Causes{Lock: 6000, Handover: 10})

	unheld := profile.Causes{PossibleLock: 6010}
	expect(t, "alone", explain(run).Waits.Idle, unheld)
	expect(t, "another lock", explain(run, timelinetest.Run(t, "2", "call 0-6000 lock=stock", "write 0-6000 in=call")).Waits.Idle, unheld)
	expect(t, "no exclusion", explain(run, timelinetest.Run(t, "2", "call 0-8000 lock=sales", "write 0-8000 in=call")).Waits.Idle, unheld)
	holder.Project = "elsewhere"
	expect(t, "another project", explain(run, holder).Waits.Idle, unheld)
}

func TestALockHeldWithinTheRun(t *testing.T) {
	p := explain(timelinetest.Run(t, "1", "one 0-4000 lock=sales", "holder 5-4000 in=one", "two 0-9000 lock=sales", "write 4005-9000 in=two"))
	expect(t, "holder", bearingOf(p, "holder"), profile.Bearing{HeldLock: 3995})
}

func TestAQueuedRunNamesTheOneAhead(t *testing.T) {
	ahead, run := timelinetest.Run(t, "1", "a 0-60000"), timelinetest.Run(t, "2", "a 60020-90000")
	run.Queued, run.Start = timelinetest.Epoch+10_000, timelinetest.Epoch+60_010
	p := explain(run, ahead)
	expect(t, "queue", fmt.Sprint(p.QueuedFor, " ", p.Waits.QueuedBehind), "50010 1")
}

func TestRecordedDependenciesDecideThePath(t *testing.T) {
	p := explain(timelinetest.Run(t, "1", "a 0-1000", "b 0-3000", "unrelated 0-3500", "all 4000-5000 after=a|b ready=3000"))
	expect(t, "all", pathOf(p), "2 4")
	expect(t, "chain", *p.CriticalPath.LongestChain, timeline.Millis(4000))
	expect(t, "causes", p.CriticalPath.Causes, profile.Causes{Queue: 1000})

	p = explain(timelinetest.Run(t, "1", "broke 0-500 state=failed", "a 0-1000", "b 0-3000", "any 4000-9000 after=broke|a|b any"))
	expect(t, "any", pathOf(p), "2 4")
	expect(t, "chain", *p.CriticalPath.LongestChain, timeline.Millis(6000))
}

func TestIterators(t *testing.T) {
	p := explain(timelinetest.Run(t, "1",
		"each 0-6000 kind=iterator", "l#1 0-1000 in=each kind=loop", "l#2 1000-2000 in=each kind=loop", "l#3 2000-6000 in=each kind=loop",
		"all 6000-8000 kind=iterator", "m#1 6000-8000 in=all kind=loop", "m#2 6000-8000 in=all kind=loop",
		"none 8000-8001 kind=iterator"))
	expect(t, "iterators", p.Iterators, []profile.Iterator{
		{Job: "job", Name: "each", Executions: 1, Loops: 3, Mode: "serial", AtOnce: 1, Total: 6000, Median: 1000, Longest: 4000, Unevenness: 2},
		{Job: "job", Name: "all", Executions: 1, Loops: 2, Mode: "concurrent", AtOnce: 2, Total: 2000, Median: 2000, Longest: 2000, Unevenness: 1},
		{Job: "job", Name: "none", Executions: 1, Mode: "unknown", Total: 1},
	})
}

func TestADeepRunNeedsNoStack(t *testing.T) {
	const depth = 200_000
	run := timeline.NewRun(timelinetest.Scheduler)
	for i := range timeline.Instant(depth) {
		task := timeline.NewTask()
		task.ID, task.Parent, task.Start, task.End, task.State = timeline.TaskID(i), int32(i-1), timelinetest.Epoch+i, timelinetest.Epoch+3*depth-i, timeline.Failed
		run.Tasks = append(run.Tasks, task)
	}
	if err := run.Validate(); err != nil {
		t.Fatal(err)
	}
	p := explain(run)
	expect(t, "path and failure", pathOf(p)+" "+p.Failures[0].Task, "199999 199999")
}

func TestACallThatNeverGotItsLockIsWaiting(t *testing.T) {
	run := timelinetest.Run(t, "1", "sales 0-8000 kind=call state=cancelled")
	p := explain(run, timelinetest.Run(t, "2", "sales 0-9000 lock=Sales", "write 0-9000 in=sales"))
	expect(t, "work and locks", fmt.Sprint(p.Work, p.Waits.Locks, p.CriticalPath.Lock), "0 [{Sales {8000 8000}}] 8000")
	expect(t, "alone", explain(run).Waits.Idle, profile.Causes{PossibleLock: 8000})
}

func TestARunOfLockedLeavesWaitsBeforeItsFirst(t *testing.T) {
	p := explain(timelinetest.Run(t, "1", "write 9000-9500 lock=sales"), timelinetest.Run(t, "2", "write 0-9000 lock=sales"))
	expect(t, "idle and path", fmt.Sprint(p.Waits.Idle.Lock, p.CriticalPath.Lock), "9000 9000")
}

func TestAFanOutThroughFewThreadsIsContested(t *testing.T) {
	run := timelinetest.Run(t, "1", "a 0-1000", "b 0-1001", "c 1002-2000", "d 1003-2001")
	run.Threads = 2
	expect(t, "at the limit", explain(run).CriticalPath.Contested, timeline.Millis(1001))
	run.Threads = 4
	expect(t, "below it", explain(run).CriticalPath.Contested, timeline.Millis(0))
}

func TestThePathOfARunningRunEndsInWhatIsRunning(t *testing.T) {
	p := explain(timelinetest.Run(t, "1", "long 0- state=running", "a 0-5000", "b 5000-9000"))
	expect(t, "path", pathOf(p), "1")
}

func TestAMillisecondOfOverlapIsStillOneAfterAnother(t *testing.T) {
	p := explain(timelinetest.Run(t, "1", "each 0-9000 kind=iterator", "l#1 0-5001 in=each kind=loop", "l#2 5000-9000 in=each kind=loop"))
	expect(t, "path and mode", pathOf(p)+" "+p.Iterators[0].Mode, "2 3 serial")
}
