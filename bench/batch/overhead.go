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
)

const (
	hops, width, waiting, threads = 200, 2000, 100_000, 8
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
			fmt.Fprintf(&text, "      t%d: {run: ':', after: t%d%s}\n", i, i-1, map[bool]string{true: ", group: b"}[job == "relay" && i%2 == 1])
		}
	}
	for job, items := range map[string]int{"wide": width, "huge": waiting + width} {
		fmt.Fprintf(&text, "  %s: {tasks: {t: {run: ':', for_each: {run: seq %d}, concurrent: true}}}\n", job, items)
	}
	return text.String()
}

func overhead() {
	fmt.Println("| Runner | A hop | A hop between servers | Tasks a second | With 100,000 waiting | Idle, of a core |\n|---|--:|--:|--:|--:|--:|")
	psql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
	for _, store := range [][2]string{{"SQLite", "makespan.db"}, {"PostgreSQL, fsync " + psql("SHOW fsync"), *postgres}} {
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
		fmt.Printf("| %s | %.1f ms | %.1f ms | %.0f | %.0f | %.1f%% |\n", store[0], 1000*hop, 1000*relay, 1/wide, 1/huge, 100*(cpu(a.Process.Pid)-before)/idleFor.Seconds())
		a.stop()
		b.stop()
	}
	fmt.Printf("| GNU make, which records nothing | %.1f ms | | %.0f | | |\n", 1000*median(func() float64 { return underMake(hops, true) }), 1/median(func() float64 { return underMake(width, false) }))
}

// cpu returns the seconds that a process has used.
func cpu(pid int) float64 {
	fields := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))))
	return float64(must(strconv.Atoi(fields[13]))+must(strconv.Atoi(fields[14]))) / 100
}

// underMake returns the seconds for each task. The semicolon makes it start a shell, as a server does.
func underMake(tasks int, chained bool) float64 {
	var rules strings.Builder
	for i := range tasks {
		fmt.Fprintf(&rules, "all: t%d\nt%[1]d: %s\n\t@:;\n", i, map[bool]string{true: fmt.Sprint("t", i-1)}[chained && i > 0])
	}
	command := exec.Command("make", "-r", "-f", "-", fmt.Sprint("-j", threads))
	command.Dir, command.Stdin = root, strings.NewReader(rules.String())
	began := time.Now()
	must(command.Output())
	return time.Since(began).Seconds() / float64(tasks)
}
