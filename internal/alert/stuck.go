package alert

import (
	"cmp"
	"fmt"
	"slices"

	"makespan/internal/history"
	"makespan/internal/notify"
	"makespan/internal/phrase"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// judgeStuck goes by when a run's source was last seen, since nothing is known of it after that.
func (p *pass) judgeStuck(unfinished []*history.Record) {
	for _, r := range unfinished {
		sight, rules := p.sight(r.Source), p.rules(Stuck, r.Job)
		if r.State != timeline.Running || !r.Start.Known() || !sight.isUp() || len(rules) == 0 {
			continue
		}
		h := p.habitOf(r.Job)
		expected, known := p.length(h, &r.Header)
		live, seen := p.Sources[r.Source].ShowsRunning, sight.Seen
		if !live {
			seen = max(seen.Add(-h.lag), r.Horizon())
		}
		rules = slices.DeleteFunc(rules, func(rule *Rule) bool {
			limit := cmp.Or(timeline.Millis(rule.For.Milliseconds()), max(expected.Stuck, expected.Usual+leastStuck))
			// In a file or a log table, a run of long ago that has no end was only never closed.
			return (rule.For == 0 && !known) || seen.Sub(r.Start) <= limit || (!live && p.now.Sub(r.Start) > limit+news)
		})
		p.raise(event{
			job: r.Job, trouble: stuckRun + r.ID, key: fmt.Sprint(r.Start), at: seen,
			excuse: func(rule *Rule) string { return passedOver(&r.Header, rule) },
			describe: func(bool) notify.Alert {
				a := about(&r.Header, "profile")
				a.Title = fmt.Sprintf("%s looks stuck: still running after %s", phrase.Job(r.Job), phrase.Duration(seen.Sub(r.Start)))
				if known {
					a.Details = []string{fmt.Sprintf("It usually takes %s, and seldom over %s.", phrase.Duration(expected.Usual), phrase.Duration(expected.High))}
				}
				p.addWhereItIs(&a, r, seen)
				return a
			},
		}, rules)
	}
}

// addWhereItIs names the components that an unfinished run is in, the longest first.
func (p *pass) addWhereItIs(a *notify.Alert, record *history.Record, at timeline.Instant) {
	for _, run := range p.Load(record) {
		run.Seen = max(run.Seen, at)
		for _, c := range profile.Summarise(run, profile.Options{}).Running {
			if name := componentOf(run.Job, c.Job, c.Name); a.Component == "" {
				a.Component = name
				a.Details = append(a.Details, fmt.Sprintf("It has been in %s for %s.", phrase.ShortenName(name, 80), phrase.Duration(c.Total/timeline.Millis(c.Executions))))
			}
		}
	}
}
