package alert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"makespan/internal/notify"
	"makespan/internal/phrase"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// judgeOutcome tells of a failure, or of the recovery from one.
func (p *pass) judgeOutcome(run endedRun) {
	if run.pastRun.is(wentWell) {
		p.settle(ending{job: run.Job, trouble: lateFinish, at: run.End, title: "has finished"})
		p.recover(run)
	}
	if !run.pastRun.is(wentWrong | failedInside) {
		return
	}
	e := event{job: run.Job, trouble: failedRun, key: fmt.Sprint(run.Key, run.End), at: run.End}
	if run.pastRun.is(failedInside) {
		e.trouble = failedComponent
	}
	cause := profile.Failure{Message: run.Message}
	if len(run.failures) > 0 {
		cause = run.failures[0]
	}
	inARow, since := run.streak(wentWrong | failedInside)
	e.fingerprint = cause.Job + "\n" + cause.Name + "\n" + unchanging(cause.Message)
	e.excuse = func(rule *Rule) string {
		if inARow < rule.InARow {
			return fmt.Sprintf("failure %d in a row, and the rule waits for %d", inARow, rule.InARow)
		}
		return passedOver(&run.Header, rule)
	}
	e.describe = func(bool) notify.Alert {
		a := run.describeFailure(cause)
		if inARow > 1 {
			a.Details = append(a.Details, fmt.Sprintf("That is %d runs in a row, since %s.", inARow, phrase.Clock(since, p.Zone)))
		}
		return a
	}
	p.raise(e, p.rules(Failed, run.Job))

	// A failure can come to light after the success that followed it.
	if latest := slices.MaxFunc(run.habit.runs, byEnd); latest.ended() > run.End && latest.is(wentWell) && !run.followed {
		p.settle(p.recovery(run.Job, latest.ended(), notify.Alert{}))
	}
}

func byEnd(a, b pastRun) int { return cmp.Compare(a.ended(), b.ended()) }

func passedOver(run *timeline.Header, rule *Rule) string {
	if run.Trigger == timeline.Manual && !rule.ByHand {
		return "the run was started by hand"
	}
	if run.Trigger == timeline.Parent {
		return "the run is a task of a batch job, which is alerted on instead"
	}
	return ""
}

// streak counts the runs with one of the flags, up to and with this one, since the last that went well.
// A failure by hand, as in trying a cure, counts only towards another by hand.
func (run endedRun) streak(flags byte) (count int, since timeline.Instant) {
	for _, r := range slices.Backward(append(slices.Clip(run.habit.before(run.pastRun.Start)), run.pastRun)) {
		switch {
		case r.is(flags) && (!r.is(byHand) || run.pastRun.is(byHand)):
			count, since = count+1, r.ended()
		case r.is(wentWell) && !r.is(flags) && r != run.pastRun:
			return count, since
		}
	}
	return count, since
}

// changing matches what differs each time that the same error is written: times, lengths of time, and ids.
var changing = regexp.MustCompile(`[\w.:-]*(?:(?:\d[\w.:-]*){4}|\d\.\d)[\w.:-]*|\b\d+ ?(?:ms|s|seconds?|minutes?)\b`)

func unchanging(message string) string { return changing.ReplaceAllString(message, "#") }

func (run endedRun) describeFailure(cause profile.Failure) notify.Alert {
	a := about(&run.Header, "profile")
	a.Component, a.Error = componentOf(run.Job, cause.Job, cause.Name), phrase.Shorten(cause.Message, 600)
	switch name := phrase.Job(run.Job); {
	case run.pastRun.is(failedInside):
		a.Title = name + " succeeded, but a component failed"
	case run.State == timeline.Lost:
		a.Title = name + " was lost"
	default:
		a.Title = name + " failed"
	}
	if a.Component != "" {
		a.Title += ": " + phrase.ShortenName(a.Component, 80)
	}
	if run.Start.Known() {
		a.Details = append(a.Details, "It ran for "+phrase.Duration(run.Elapsed())+".")
	}
	var others []string
	for _, f := range run.failures {
		if name := componentOf(run.Job, f.Job, f.Name); name != a.Component && name != "" && len(others) <= namedComponents && !slices.Contains(others, name) {
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		a.Details = append(a.Details, "Also failed: "+some(others)+".")
	}
	return a
}

func (p *pass) recovery(job timeline.Job, at timeline.Instant, a notify.Alert) ending {
	return ending{job: job, trouble: failedRun, at: at, title: "has recovered", alert: a, tell: func(channel string) *Rule {
		return notifying(p.rules(Recovered, job), channel)
	}}
}

func notifying(rules []*Rule, channel string) *Rule {
	if i := slices.IndexFunc(rules, func(rule *Rule) bool { return slices.Contains(rule.Notify, channel) }); i >= 0 {
		return rules[i]
	}
	return nil
}

// recover is for any run that went well, since people mend a failure and then run the job by hand.
func (p *pass) recover(run endedRun) {
	failures, since := run.streak(wentWrong)
	if failures == 0 && !p.troubled[run.jobKey()] {
		return
	}
	e := p.recovery(run.Job, run.End, about(&run.Header, "profile"))
	if failures > 0 {
		e.alert.Details = []string{fmt.Sprintf("It succeeded after %s, the first at %s.", phrase.Count(failures, "failed run"), phrase.Clock(since, p.Zone))}
	}
	told := p.settle(e)
	// A channel that hears of failures hears only of recoveries from those that it was told.
	for _, rule := range p.rules(Recovered, run.Job) {
		for _, channel := range rule.Notify {
			if failures > 0 && !p.TracksIncidents[channel] && notifying(p.rules(Failed, run.Job), channel) == nil {
				p.tellEnding(e, channel)
			}
		}
	}
	if !run.pastRun.is(failedInside) {
		tell := e.tell
		e.trouble, e.title, e.alert.Details = failedComponent, "has run with no failed component", nil
		e.tell = func(channel string) *Rule {
			if slices.Contains(told, channel) {
				return nil
			}
			return tell(channel)
		}
		p.settle(e)
	}
}

// componentOf leaves out the job where it is the run's own.
func componentOf(run timeline.Job, job, name string) string {
	if name == "" {
		return ""
	}
	return strings.TrimPrefix(job+" / ", run.Name+" / ") + name
}
