//go:build linux

package cli_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

const stillOpen = math.MaxInt64

// A planEpoch is a plan, and when a server may have gone by it.
type planEpoch struct {
	clusterPlan
	from, to int64
}

type attemptKey struct {
	job, label  string
	run, number int
}

// An attemptSpan is an attempt as the store has it, or as its command stamped it.
type attemptSpan struct {
	attemptKey
	server, state        string
	admitted, start, end int64
}

func (k attemptKey) task() string {
	name, _, _ := strings.Cut(k.label, "[")
	return name
}

// attempts also fails the test if an outcome that it has seen has changed.
func (c *cluster) attempts() (all []attemptSpan) {
	var a attemptSpan
	c.each(fmt.Sprintf(`SELECT r.job, a.label, r.number, a.number, a.server, a.state, a.start_ms, coalesce(a.end_ms, %d)
		FROM makespan_attempt a JOIN makespan_batch_run r ON r.id = a.run ORDER BY a.id`, stillOpen),
		[]any{&a.job, &a.label, &a.run, &a.number, &a.server, &a.state, &a.start, &a.end}, func() {
			a.admitted = a.start
			if was, seen := c.outcomes[a.attemptKey]; seen && was != a {
				c.Errorf("%v became %v", was, a)
			} else if a.end != stillOpen {
				c.outcomes[a.attemptKey] = a
			}
			all = append(all, a)
		})
	return all
}

// clusterEvidence is three accounts of what ran: the attempts, the history and the commands' own.
type clusterEvidence struct {
	epochs   []planEpoch
	attempts []attemptSpan
	history  map[attemptKey][]string
	stamps   string
}

// check stops the servers, and holds what they did to the invariants.
func (c *cluster) check() {
	c.stop(slices.DeleteFunc(slices.Clone(c.servers), (*clusterServer).hasExited)...)
	c.awaitNoCommands()
	e := clusterEvidence{c.epochs, c.attempts(), map[attemptKey][]string{}, c.read("stamps")}
	var a attemptSpan
	c.each("SELECT job, component, run, coalesce(attempt, 1), server, state FROM task_detail WHERE server <> ''",
		[]any{&a.job, &a.label, &a.run, &a.number, &a.server, &a.state}, func() {
			e.history[a.attemptKey] = append(e.history[a.attemptKey], a.server+" "+a.state)
		})
	for _, breach := range e.breaches() {
		c.Error(breach)
	}
	for _, s := range c.servers {
		if strings.Contains(c.read(s.log), "DATA RACE") {
			c.Error(s.log, " has a data race")
		}
	}
}

func (e clusterEvidence) breaches() (found []string) {
	stored, stamped := map[attemptKey]attemptSpan{}, map[attemptKey]attemptSpan{}
	breach := func(what string, about any) { found = append(found, fmt.Sprint(what, ": ", about)) }
	for _, a := range e.attempts {
		if _, twice := stored[a.attemptKey]; twice || a.end == stillOpen || !slices.Equal(e.history[a.attemptKey], []string{a.server + " " + a.state}) {
			breach("not one outcome", fmt.Sprint(a, e.history[a.attemptKey]))
		}
		stored[a.attemptKey] = a
	}
	if len(e.history) != len(stored) {
		breach("not one outcome", e.history)
	}
	for line := range strings.Lines(e.stamps) {
		var kind string
		var a attemptSpan
		_, err := fmt.Sscan(line, &kind, &a.job, &a.run, &a.label, &a.number, &a.server, &a.start)
		switch begun, twice := stamped[a.attemptKey]; {
		case err != nil || stored[a.attemptKey].server != a.server:
			breach("ran unrecorded", line)
		case kind == "overlap":
			breach("overlapped its original", line)
		case kind == "start" && twice:
			breach("ran twice", line)
		case kind == "start":
			a.admitted, a.end = stored[a.attemptKey].start, a.start
			stamped[a.attemptKey] = a
		case kind == "end":
			begun.end, begun.state = a.start, "succeeded"
			stamped[a.attemptKey] = begun
		}
	}
	var commands []attemptSpan
	for _, a := range e.attempts {
		command, ran := stamped[a.attemptKey]
		if ran {
			commands = append(commands, command)
		}
		if a.state == "succeeded" && command.state != a.state {
			breach("succeeded without finishing", a)
		}
		previous := a.attemptKey
		previous.number--
		if p, ok := stored[previous]; a.number > 1 && (!ok || p.state == "succeeded" || p.end > a.start) {
			breach("retried without cause", a)
		}
	}
	for _, spans := range [][]attemptSpan{e.attempts, commands} {
		for _, a := range spans {
			// While an edit is being taken up, either plan may hold.
			fault := "outside every plan"
			for _, epoch := range e.epochs {
				if fault != "" && epoch.from <= a.admitted && a.admitted <= epoch.to {
					fault = epoch.objection(a, spans)
				}
			}
			if fault != "" {
				breach(fault, a)
			}
		}
	}
	return found
}

func (p plannedPost) threadsAt(at int64) int {
	clock := time.UnixMilli(at).UTC().Format("15:04")
	for _, w := range p.Schedule {
		if after, before := w.From <= clock, clock < w.To; (after && before) || (w.To < w.From && (after || before)) {
			return w.Threads
		}
	}
	return 0
}

// objection says why the plan would not have let an attempt start.
func (p clusterPlan) objection(a attemptSpan, all []attemptSpan) string {
	job, post := p.Jobs[a.job], p.Servers[a.server]
	task, onServer, inRun, met := job.Tasks[a.task()], 1, 1, map[string]bool{}
	for _, b := range all {
		sameRun := b.job == a.job && b.run == a.run
		if sameRun && slices.Contains(task.After, b.task()) {
			if b.end > a.start {
				return "before a dependency"
			}
			met[b.task()] = met[b.task()] || b.state == "succeeded"
		}
		if b.attemptKey == a.attemptKey || b.admitted > a.admitted || b.end <= a.start {
			continue
		}
		if b.server == a.server {
			onServer++
		}
		if sameRun {
			inRun++
		}
	}
	switch threads := post.threadsAt(a.admitted); {
	case slices.ContainsFunc(task.After, func(name string) bool { return !met[name] }):
		return "before a dependency"
	case !slices.Contains(post.Groups, cmp.Or(task.Group, "default")):
		return "outside its group"
	case threads == 0:
		return "outside a window"
	case onServer > threads:
		return "over the thread limit"
	case job.Concurrency > 0 && inRun > job.Concurrency:
		return "over the concurrency limit"
	case a.number > task.Retries+1:
		return "over its retries"
	}
	return ""
}

func TestTheBatchCheckerSeesEachBreach(t *testing.T) {
	const sound = "start j 1 x 1 a 11\nend j 1 x 1 a 19\nstart j 1 y 1 a 12\nend j 1 y 1 a 18\nstart j 1 z 1 a 21\nend j 1 z 1 a 29\n"
	for want, spoil := range map[string]func(*clusterEvidence, *clusterPlan){
		"":                      func(*clusterEvidence, *clusterPlan) {},
		"over the thread limit": func(_ *clusterEvidence, p *clusterPlan) { p.Servers["a"] = allDayPost(1) },
		"over the concurrency limit": func(_ *clusterEvidence, p *clusterPlan) {
			p.Jobs["j"] = plannedJob{Concurrency: 1, Tasks: p.Jobs["j"].Tasks}
		},
		"outside a window":            func(_ *clusterEvidence, p *clusterPlan) { p.Servers["a"].Schedule[1].To = "23:00" },
		"outside its group":           func(_ *clusterEvidence, p *clusterPlan) { p.Servers["a"].Groups[0] = "other" },
		"before a dependency":         func(e *clusterEvidence, _ *clusterPlan) { e.stamps = strings.Replace(sound, "a 19", "a 22", 1) },
		"not one outcome":             func(e *clusterEvidence, _ *clusterPlan) { e.attempts[2].state = "lost" },
		"ran twice":                   func(e *clusterEvidence, _ *clusterPlan) { e.stamps += "start j 1 z 1 a 30\n" },
		"ran unrecorded":              func(e *clusterEvidence, _ *clusterPlan) { e.stamps += "start j 1 z 2 a 30\n" },
		"overlapped its original":     func(e *clusterEvidence, _ *clusterPlan) { e.stamps += "overlap j 1 z 1 a 30\n" },
		"succeeded without finishing": func(e *clusterEvidence, _ *clusterPlan) { e.stamps = strings.TrimSuffix(sound, "end j 1 z 1 a 29\n") },
	} {
		plan := clusterPlan{Servers: map[string]plannedPost{"a": allDayPost(2)}, Jobs: map[string]plannedJob{"j": {Tasks: plannedTasks{"z": {After: []string{"x"}}}}}}
		e := clusterEvidence{epochs: []planEpoch{{plan, 0, stillOpen}}, history: map[attemptKey][]string{}, stamps: sound}
		for i, start := range []int64{10, 10, 20} {
			key := attemptKey{"j", "xyz"[i : i+1], 1, 1}
			e.attempts, e.history[key] = append(e.attempts, attemptSpan{key, "a", "succeeded", start, start, start + 10}), []string{"a succeeded"}
		}
		spoil(&e, &plan)
		if got := strings.Join(e.breaches(), "\n"); !strings.HasPrefix(got, want) || (want == "" && got != "") {
			t.Errorf("wanted %q, and got %q", want, got)
		}
	}
}
