package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"makespan/internal/phrase"
)

const (
	mostKinds     = 16 // more than there are, so that none is hidden
	mostErrors    = 5
	mostJobs      = 15
	mostRecovered = 5
)

// digest sums up alerts that are too many to tell in full. Only recovered counts those that are Resolved.
type digest struct {
	kinds       []group // the most severe first, and then the rarest
	errors      []group // the one that most jobs had first
	jobs        []group
	recovered   []Alert
	troubles    int
	first, last time.Time
}

// group is alerts that have something in common, oldest first.
type group []*Alert

// groupBy leaves out alerts whose key is empty.
func groupBy[K comparable](alerts group, keyOf func(*Alert) K) []group {
	var groups []group
	var empty K
	places := map[K]int{}
	for _, alert := range alerts {
		key := keyOf(alert)
		if key == empty {
			continue
		}
		if _, seen := places[key]; !seen {
			places[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], alert)
	}
	return groups
}

func (g group) worst() *Alert {
	return slices.MinFunc(g, func(a, b *Alert) int { return a.rank() - b.rank() })
}

func (g group) byJob() []group {
	return groupBy(g, func(a *Alert) [4]string {
		if oneLine(a.Job) == "" {
			return [4]string{}
		}
		return [4]string{a.Source, a.Project, a.Environment, a.Job}
	})
}

func (a *Alert) kind() string { return cmp.Or(oneLine(a.When), "other") }

func digestOf(alerts []Alert) digest {
	var d digest
	var troubles group
	for i, alert := range alerts {
		if alert.Resolved {
			d.recovered = append(d.recovered, alert)
		} else {
			troubles = append(troubles, &alerts[i])
		}
		if !alert.At.IsZero() && (d.first.IsZero() || alert.At.Before(d.first)) {
			d.first = alert.At
		}
		if alert.At.After(d.last) {
			d.last = alert.At
		}
	}
	d.troubles, d.jobs = len(troubles), troubles.byJob()
	d.kinds = groupBy(troubles, (*Alert).kind)
	slices.SortStableFunc(d.kinds, func(a, b group) int { return cmp.Or(a.worst().rank()-b.worst().rank(), len(a)-len(b)) })
	d.errors = groupBy(troubles, func(a *Alert) string { return oneLine(a.Error) })
	jobsWith := map[*Alert]int{}
	for _, same := range d.errors {
		jobsWith[same[0]] = len(same.byJob())
	}
	slices.SortStableFunc(d.errors, func(a, b group) int { return jobsWith[b[0]] - jobsWith[a[0]] })
	return d
}

func firstOf[T any](items []T, most int) []T { return items[:min(len(items), most)] }

func (d digest) title() string {
	var kinds, parts []string
	for _, kind := range d.kinds {
		kinds = append(kinds, fmt.Sprintf("%s %s", phrase.Number(len(kind)), cut(kind[0].kind(), 40)))
	}
	if d.troubles > 0 {
		parts = append(parts, phrase.Count(d.troubles, "alert")+": "+strings.Join(kinds, ", "))
	}
	if len(d.recovered) > 0 {
		parts = append(parts, phrase.Number(len(d.recovered))+" recovered")
	}
	return cut(strings.Join(parts, "; "), longestTitle)
}

func (d digest) passages(s squeeze) []passage {
	passages := []passage{{heading: d.title()}}
	for _, kind := range firstOf(d.kinds, mostKinds) {
		passages[0].lines = append(passages[0].lines, kindLine(kind, s))
	}
	passages = appendList(passages, "Commonest errors", firstOf(d.errors, mostErrors), func(same group) string {
		who := phrase.Count(len(same), "alert")
		if jobs := len(same.byJob()); jobs > 0 {
			who = phrase.Count(jobs, "job")
		}
		return who + ": " + cutMiddle(oneLine(same[0].Error), 300/int(s))
	})
	passages = appendList(passages, "First jobs", firstOf(d.jobs, mostJobs), func(job group) string {
		a := job.worst()
		place := slices.DeleteFunc([]string{a.Source, a.Project, a.Environment}, func(name string) bool { return name == "" })
		return fmt.Sprintf("%s (%s): %s", s.line(a.Job, 100), s.line(strings.Join(place, "/"), 80), s.line(a.kind(), 40))
	})
	passages = appendList(passages, "Recovered", firstOf(d.recovered, mostRecovered), func(a Alert) string { return a.heading(s) })
	return append(passages, d.footer())
}

func appendList[T any](passages []passage, heading string, items []T, line func(T) string) []passage {
	if len(items) == 0 {
		return passages
	}
	list := passage{heading: heading}
	for _, item := range items {
		list.lines = append(list.lines, line(item))
	}
	return append(passages, list)
}

// kindLine names the kind's most severe alert, which may be in no other part of the digest.
func kindLine(kind group, s squeeze) string {
	counts := make([]int, len(Severities))
	for _, alert := range kind {
		counts[alert.rank()]++
	}
	var shares []string
	for rank, n := range counts {
		if n == len(kind) {
			shares = append(shares, Severities[rank])
		} else if n > 0 {
			shares = append(shares, fmt.Sprintf("%s %s", phrase.Number(n), Severities[rank]))
		}
	}
	lead := ": "
	if len(kind) > 1 {
		lead = ", such as: "
	}
	name := cut(kind[0].kind(), max(16, 40/int(s)))
	return fmt.Sprintf("%s %s (%s)%s%s", phrase.Number(len(kind)), name, strings.Join(shares, ", "), lead, kind.worst().heading(s))
}

func (d digest) footer() passage {
	var lines []string
	if first, last := clock(d.first), clock(d.last); first != last {
		lines = append(lines, "When: "+first+" to "+last)
	} else if first != "" {
		lines = append(lines, "When: "+first)
	}
	var omitted []string
	omit := func(n int, noun string) {
		if n > 0 {
			omitted = append(omitted, phrase.Count(n, noun))
		}
	}
	omit(len(d.kinds)-mostKinds, "more kind")
	omit(len(d.errors)-mostErrors, "more error")
	omit(len(d.jobs)-mostJobs, "more job")
	omit(len(d.recovered)-mostRecovered, "more recovered alert")
	omitted = append(omitted, "each alert's details")
	return passage{lines: append(lines, "Left out: "+strings.Join(omitted, ", "), "Command: "+listCommand)}
}
