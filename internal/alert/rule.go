// Package alert decides what is worth telling, records it in the store, and sees that each channel is told once.
package alert

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// Kind is what a rule watches for.
type Kind string

// The kinds of rule.
const (
	Failed     Kind = "failed"
	Recovered  Kind = "recovered"
	Late       Kind = "late"
	Missed     Kind = "missed"
	Stuck      Kind = "stuck"
	Slow       Kind = "slow"
	Short      Kind = "short"
	SourceDown Kind = "source-down"
)

// Kinds lists them all.
var Kinds = []Kind{Failed, Recovered, Late, Missed, Stuck, Slow, Short, SourceDown}

// Rule says which events go to which channels.
type Rule struct {
	Name string
	When Kind
	Scope
	Notify   []string
	Severity string
	// ByHand includes runs that a person started.
	ByHand bool
	// Repeat is how long the same trouble goes untold.
	Repeat time.Duration
	// InARow is how many failures it takes.
	InARow int
	// For is how long a source must be down, or a run under way. For Stuck, 0 leaves that to the job's history.
	For time.Duration
	// By is the deadline on the clock of Zone. Without Days, the job's history says on which it holds.
	By   simulate.TimeOfDay
	Days Weekdays
	Zone *time.Location
}

// NewRule returns a rule with the defaults of its kind.
func NewRule(kind Kind, channels []string) Rule {
	rule := Rule{Name: string(kind), When: kind, Notify: channels, Severity: "error", Repeat: 24 * time.Hour, InARow: 1, Zone: time.UTC}
	switch kind {
	case Slow, Short:
		rule.Severity = "warning"
	case Recovered:
		rule.Severity = "info"
	}
	return rule
}

// DefaultRules are every kind that needs no setting.
func DefaultRules(channels []string) (rules []Rule) {
	for _, kind := range Kinds {
		if kind != Late {
			rules = append(rules, NewRule(kind, channels))
		}
	}
	return rules
}

// Scope chooses jobs.
type Scope struct{ Source, Project, Environment, Job Pattern }

// Has reports whether a job is in the scope.
func (s *Scope) Has(job timeline.Job) bool {
	return s.Source.Matches(job.Source) && s.Project.Matches(job.Project) && s.Environment.Matches(job.Environment) &&
		(s.Job.Matches(job.Name) || (job.ID != "" && s.Job.Matches(job.ID)))
}

// Pattern matches names in any case. Its zero value matches all.
type Pattern struct {
	// names are those written with no wildcard.
	names    []string
	wildcard *regexp.Regexp
}

// NewPattern matches any of the texts, in which * stands for any characters and ? for one.
func NewPattern(texts ...string) (p Pattern) {
	var wildcards []string
	for _, text := range texts {
		if strings.ContainsAny(text, "*?") {
			wildcards = append(wildcards, strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(text, "\uFFFD"))))
		} else if text != "" {
			p.names = append(p.names, text)
		}
	}
	if len(wildcards) > 0 {
		p.wildcard = regexp.MustCompile("(?is)^(?:" + strings.Join(wildcards, "|") + ")$")
	}
	return p
}

// Matches reports whether a name fits the pattern.
func (p Pattern) Matches(name string) bool {
	if p.wildcard == nil {
		return len(p.names) == 0 || p.spells(name)
	}
	return p.spells(name) || p.wildcard.MatchString(name)
}

func (p Pattern) spells(name string) bool {
	return slices.ContainsFunc(p.names, func(own string) bool { return strings.EqualFold(own, name) })
}

// Weekdays are days of the week. None stands for all.
type Weekdays []time.Weekday

func (w Weekdays) has(day time.Weekday) bool { return len(w) == 0 || slices.Contains(w, day) }

// Hours are a part of some days. One that crosses midnight belongs to the day on which it begins.
type Hours struct {
	simulate.Shift
	Days Weekdays
}

// OffHours are when a source is expected not to answer.
type OffHours struct {
	Hours []Hours
	Zone  *time.Location
}

// Cover reports whether the source is expected to be off at an instant.
func (o OffHours) Cover(at timeline.Instant) bool {
	return slices.ContainsFunc(o.Hours, func(h Hours) bool {
		local := at.Time().In(o.Zone)
		minute, day := simulate.TimeOfDay(local.Hour()*60+local.Minute()), local.Weekday()
		if minute < h.From {
			day = (day + 6) % 7
		}
		return h.Covers(minute) && h.Days.has(day)
	})
}
