// Package timelinetest builds runs for tests, and finds the real samples that some tests read.
package timelinetest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespan/internal/timeline"
)

// Epoch is when built runs start: 2025-03-01 02:00 UTC.
const Epoch timeline.Instant = 1_740_794_400_000

// Scheduler has the traits that analyses act on.
var Scheduler = timeline.Scheduler{Name: "test", Handover: 100, LockNoun: "lock"}

// Sample returns the path of a real sample, and skips the test where the samples, which are not ours to ship, are absent.
func Sample(t testing.TB, path string) string {
	t.Helper()
	folder := os.Getenv("MAKESPAN_SAMPLES")
	if folder == "" {
		t.Skip("MAKESPAN_SAMPLES does not name the folder of real samples")
	}
	return filepath.Join(folder, path)
}

// Run builds a validated, successful run. Each task is written "name start-end", in milliseconds from Epoch, then any of
// in=PARENT, after=A|B, any, lock=NAME, kind=KIND, state=STATE, ready=MS, revision=R, server=S, group=G and message=WORD.
// A name is its own component unless it ends in #N. Ids follow the order given.
func Run(t testing.TB, id string, tasks ...string) *timeline.Run {
	t.Helper()
	run := timeline.NewRun(Scheduler)
	run.ID, run.Name, run.State, run.Start = id, "job", timeline.Succeeded, Epoch
	var labeller timeline.Labeller
	index := map[string]int32{}
	for i, text := range tasks {
		index[strings.Fields(text)[0]] = int32(i)
	}
	instant := func(text string) timeline.Instant {
		if millis, err := strconv.ParseInt(text, 10, 64); err == nil {
			return Epoch + timeline.Instant(millis)
		}
		return timeline.NoTime
	}
	find := func(name string) int32 {
		at, ok := index[name]
		if !ok {
			t.Fatalf("there is no task %q", name)
		}
		return at
	}
	for i, text := range tasks {
		fields := strings.Fields(text)
		task := timeline.NewTask()
		name, _, _ := strings.Cut(fields[0], "#")
		start, end, _ := strings.Cut(fields[1], "-")
		task.ID, task.Name, task.Start, task.End, task.State = timeline.TaskID(i+1), labeller.Of(name), instant(start), instant(end), timeline.Succeeded
		for _, field := range fields[2:] {
			key, value, _ := strings.Cut(field, "=")
			ok := true
			switch key {
			case "in":
				task.Parent = find(value)
			case "after":
				run.HasDependencies = true
				for on := range strings.SplitSeq(value, "|") {
					run.Dependencies = append(run.Dependencies, timeline.Dependency{Task: int32(i), On: find(on)})
				}
			case "any":
				task.NeedsAny = true
			case "lock":
				task.Lock = labeller.Of(value)
			case "revision":
				task.Revision = labeller.Of(value)
			case "server":
				task.Server = labeller.Of(value)
			case "group":
				task.Group = labeller.Of(value)
			case "ready":
				task.Ready = instant(value)
			case "message":
				run.SetMessage(i, value)
			case "kind":
				task.Kind, ok = timeline.ParseKind(value)
			case "state":
				task.State, ok = timeline.ParseState(value)
			default:
				ok = false
			}
			if !ok {
				t.Fatalf("cannot read %q", field)
			}
		}
		run.Tasks = append(run.Tasks, task)
	}
	run.Labels = labeller.Labels()
	if err := run.Validate(); err != nil {
		t.Fatal(err)
	}
	return run
}

// Unruly draws a run, not yet validated, with every fault that a reader can pass on: cycles, ends before starts,
// missing times and tasks outside their parents or the run.
func Unruly(t *rapid.T) *timeline.Run {
	run := timeline.NewRun(Scheduler)
	scale := rapid.SampledFrom([]int64{1, 50, 500}).Draw(t, "scale")
	instant := func(label string) timeline.Instant {
		if n := rapid.Int64Range(-4, 40).Draw(t, label); n >= 0 {
			return Epoch + timeline.Instant(n*scale)
		}
		return timeline.NoTime
	}
	state := func() timeline.State { return timeline.State(rapid.IntRange(0, int(timeline.Lost)).Draw(t, "state")) }
	run.ID, run.Name, run.State, run.Start, run.End = "1", "job", state(), instant("run start"), instant("run end")
	run.Scheduler.NumbersOnQueueing = rapid.Bool().Draw(t, "numbered")
	var labeller timeline.Labeller
	count := rapid.Int32Range(0, 40).Draw(t, "tasks")
	for i := range count {
		task := timeline.NewTask()
		task.ID, task.Start, task.End, task.Ready, task.State = timeline.TaskID(i), instant("start"), instant("end"), instant("ready"), state()
		task.Name = labeller.Of(fmt.Sprint("c", rapid.IntRange(0, 7).Draw(t, "name")))
		task.Kind = timeline.Kind(rapid.IntRange(0, int(timeline.Loop)).Draw(t, "kind"))
		task.Parent = max(timeline.None, rapid.Int32Range(-count, count-1).Draw(t, "parent"))
		task.NeedsAny = rapid.Bool().Draw(t, "any")
		task.Lock = labeller.OfKnown(rapid.SampledFrom([]string{"", "", "x", "y"}).Draw(t, "lock"))
		run.Tasks = append(run.Tasks, task)
	}
	if run.HasDependencies = count > 0 && rapid.Bool().Draw(t, "recorded"); run.HasDependencies {
		for range rapid.IntRange(0, 60).Draw(t, "dependencies") {
			task := rapid.Int32Range(0, count-1)
			run.Dependencies = append(run.Dependencies, timeline.Dependency{Task: task.Draw(t, "task"), On: task.Draw(t, "on")})
		}
	}
	run.Labels = labeller.Labels()
	return run
}

// Check tests a property on 300 cases drawn from a fixed seed, unless -rapid.seed or -rapid.checks say otherwise.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if setting := flag.Lookup(name); setting.Value.String() == setting.DefValue {
			if err := setting.Value.Set(value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}
