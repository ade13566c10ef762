package alert

import (
	"cmp"
	"fmt"
	"slices"

	"makespan/internal/alert/learn"
	"makespan/internal/notify"
	"makespan/internal/phrase"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

const (
	// noticeable is the least difference in length that is worth anyone's time, and leastStuck the least overrun.
	noticeable = timeline.Minute
	leastStuck = 10 * timeline.Minute
	// mostExplained bounds the work of a storm, whose digest has no room for explanations anyway.
	mostExplained = 10
	comparedRuns  = 10
)

// judgeLength tells of a run that went well, but took unusually long or did unusually little.
func (p *pass) judgeLength(run endedRun) {
	slow, short := p.rules(Slow, run.Job), p.rules(Short, run.Job)
	if !run.pastRun.is(wentWell) || len(slow)+len(short) == 0 {
		return
	}
	expected, known := p.length(run.habit, &run.Header)
	extra := run.Elapsed() - expected.Usual
	e := event{job: run.Job, key: fmt.Sprint(run.Key, run.End), at: run.End, excuse: func(rule *Rule) string { return passedOver(&run.Header, rule) }}
	unusual := func(word string) func(bool) notify.Alert {
		return func(told bool) notify.Alert { return p.describeLength(run, word, expected, told) }
	}
	if e.trouble = slowRun; known && (Expectation{expected}).Slow(run.Elapsed()) {
		e.describe = unusual("slow")
		p.raise(e, slow)
	} else {
		p.settle(ending{job: run.Job, trouble: slowRun, at: run.End, title: "is no longer slow"})
	}
	if len(short) == 0 {
		return
	}
	e.trouble = shortRun
	switch emptied := p.emptied(run); {
	case len(emptied) > 0:
		e.fingerprint, e.describe = "rows", func(bool) notify.Alert { return describeEmptied(run, emptied) }
		p.raise(e, short)
	// Finishing early is good news, until it suggests that work was left out.
	case known && run.Elapsed() < min(expected.Low, expected.Usual/2) && -extra >= noticeable:
		e.describe = unusual("unusually short")
		p.raise(e, short)
	default:
		p.settle(ending{job: run.Job, trouble: shortRun, at: run.End, title: "is no longer short"})
	}
}

func (p *pass) describeLength(run endedRun, word string, expected learn.Length, told bool) notify.Alert {
	a := about(&run.Header, "diff")
	a.Title = fmt.Sprintf("%s was %s: %s, against the usual %s", phrase.Job(run.Job), word, phrase.Duration(run.Elapsed()), phrase.Duration(expected.Usual))
	a.Details = []string{fmt.Sprintf("From %s, such a run takes %s to %s.", phrase.Count(expected.Runs, "earlier run"), phrase.Duration(expected.Low), phrase.Duration(expected.High))}
	if !told || p.explained >= mostExplained {
		return a
	}
	p.explained++
	loaded, usual := p.Load(run.Record), p.Usual(&run.Header, comparedRuns)
	if len(loaded) == 0 || len(usual) == 0 {
		return a
	}
	slices.Reverse(usual)
	difference := profile.Compare(loaded[0], usual, nil, profile.Options{})
	for _, c := range difference.Components {
		if c.Name == "" || phrase.Fraction(c.Extra, difference.Extra) < 0.1 || len(a.Details) > namedComponents {
			continue
		}
		name := componentOf(run.Job, c.Job, c.Name)
		a.Component = cmp.Or(a.Component, name)
		a.Details = append(a.Details, fmt.Sprintf("%s: %s (%s).", phrase.ShortenName(name, 80), phrase.Signed(c.Extra), c.Words()))
	}
	return a
}
