//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"makespan/bench/figures"
)

const (
	hops, width, waiting, threads = 200, 2000, 100_000, 8
	longestHop                    = 60 * time.Millisecond
	idleFor                       = 10 * time.Second
)

func median(measure func() float64) float64 {
	return slices.Sorted(slices.Values([]float64{measure(), measure(), measure()}))[1]
}

func overheadJobs() string {
	var text strings.Builder
	fmt.Fprintf(&text, "servers:\n  a: {groups: [default], schedule: [threads: %d]}\n  b: {groups: [b], schedule: [threads: 1]}\njobs:\n", threads)
	for _, job := range []string{"chain", "relay"} {
		fmt.Fprintf(&text, "  %s:\n    tasks:\n      t0: {run: ':'}\n", job)
		for i := 1; i < hops; i++ {
			group := "default"
			if job == "relay" && i%2 == 1 {
				group = "b"
			}
			fmt.Fprintf(&text, "      t%d: {run: ':', after: t%d, group: %s}\n", i, i-1, group)
		}
	}
	for job, items := range map[string]int{"wide": width, "huge": waiting + width} {
		fmt.Fprintf(&text, "  %s: {tasks: {t: {run: ':', for_each: {run: seq %d}, concurrent: true}}}\n", job, items)
	}
	return text.String()
}

func overhead() {
	figures.Section("Batch servers")
	makeHop, makeWide := median(func() float64 { return underMake(hops, true) }), median(func() float64 { return underMake(width, false) })
	psql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
	if durable := psql("SELECT current_setting('fsync') || ' ' || current_setting('synchronous_commit')"); durable != "on on" {
		panic("fsync and synchronous_commit are " + durable + ", so tasks would not be recorded durably")
	}
	for _, store := range [][2]string{{"SQLite", "makespan.db"}, {"PostgreSQL", *postgres}} {
		s, events := newSite(fmt.Sprintf("store: %q\n%s", store[1], overheadJobs())), make(chan event, 1<<20)
		a := s.start("batch server a -v", events)
		<-a.remarks
		b := s.start("batch server b -v", events)
		<-b.remarks
		// From a job's first task to its count-th, as the store recorded them.
		seconds := func(job string, count int) float64 {
			s.run("batch start " + job)
			var times []time.Time
			for e := range events {
				if e.Task == "" && e.State != "running" {
					break
				}
				if e.State != "succeeded" || strings.HasSuffix(e.Task, "(list)") {
					continue
				}
				if times = append(times, e.At); len(times) == count && job == "huge" {
					s.run("batch cancel huge")
				}
			}
			return slices.MaxFunc(times[:count], time.Time.Compare).Sub(slices.MinFunc(times, time.Time.Compare)).Seconds() / float64(count-1)
		}
		hop, relay := median(func() float64 { return seconds("chain", hops) }), median(func() float64 { return seconds("relay", hops) })
		wide, huge := median(func() float64 { return seconds("wide", width) }), median(func() float64 { return seconds("huge", width) })
		before := cpu(a.Process.Pid)
		time.Sleep(idleFor)
		idle := 100 * (cpu(a.Process.Pid) - before) / idleFor.Seconds()
		for _, row := range []figures.Row{
			{
				Case: "a dependency hop", Ours: figures.Time(length(hop)), Beside: "GNU make: " + figures.Time(length(makeHop)),
				TimesAsFast: makeHop / hop, Targets: []figures.Target{figures.Within(longestHop, length(hop))},
			},
			{Case: "a hop between servers", Ours: figures.Time(length(relay)), Targets: []figures.Target{figures.Within(longestHop, length(relay))}},
			{
				Case: "tasks a second", Ours: fmt.Sprintf("%.0f", 1/wide), Beside: fmt.Sprintf("GNU make: %.0f", 1/makeWide),
				TimesAsFast: makeWide / wide, Targets: []figures.Target{{Text: "300", Met: 1/wide >= 300}},
			},
			{Case: "with 100,000 waiting", Ours: fmt.Sprintf("%.0f", 1/huge), Targets: []figures.Target{{Text: "within 10% of that", Met: wide/huge >= 0.9}}},
			{Case: "idle, of a core", Ours: fmt.Sprintf("%.1f%%", idle), Targets: []figures.Target{{Text: "2%", Met: idle < 2}}},
		} {
			row.Case = store[0] + ": " + row.Case
			row.Print()
		}
		a.stop()
		b.stop()
	}
}

func length(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// cpu returns the seconds that a process has used.
func cpu(pid int) float64 {
	fields := strings.Fields(string(figures.Must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))))
	return float64(figures.Must(strconv.Atoi(fields[13]))+figures.Must(strconv.Atoi(fields[14]))) / 100
}

// underMake returns the seconds for each task. The semicolon makes it start a shell, as a server does.
func underMake(tasks int, chained bool) float64 {
	var rules strings.Builder
	for i := range tasks {
		if fmt.Fprintf(&rules, "all: t%d\nt%[1]d:\n\t@:;\n", i); chained && i > 0 {
			fmt.Fprintf(&rules, "t%d: t%d\n", i, i-1)
		}
	}
	command := exec.Command("make", "-r", "-f", "-", fmt.Sprint("-j", threads))
	command.Dir, command.Stdin = root, strings.NewReader(rules.String())
	began := time.Now()
	figures.Must(command.Output())
	return time.Since(began).Seconds() / float64(tasks)
}
