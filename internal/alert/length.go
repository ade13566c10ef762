package alert

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"makespan/internal/alert/learn"
	"makespan/internal/history"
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

// Rows are judged against every run of the last eight days, so that a day which always has none is no news.
const (
	rowDays        = 8 * timeline.Day
	fewestWithRows = 7
)

type emptiedComponent struct {
	name  string
	least int64
}

// emptied returns the components that had rows in each usual run and have none now. Tasks are read only when the run's
// total is below all of late.
func (p *pass) emptied(run endedRun) (emptied []emptiedComponent) {
	compared, oldest := 0, run.Start
	for _, r := range slices.Backward(run.habit.before(run.Start)) {
		if compared >= fewestWithRows && run.Start.Sub(r.Start) > rowDays {
			break
		}
		if !r.is(wentWell) || (r.is(byHand) && !run.pastRun.is(byHand)) {
			continue
		}
		if r.rows <= run.pastRun.rows {
			return nil
		}
		compared, oldest = compared+1, r.Start
	}
	if run.pastRun.rows == 0 || compared < fewestWithRows || run.Start.Sub(oldest) < rowDays-timeline.Day-timeline.Hour*2 {
		return nil
	}
	loaded := p.Load(run.Record)
	if len(loaded) == 0 {
		return nil
	}
	least := map[string]int64{}
	for name, rows := range rowsByComponent(loaded[0]) {
		if rows == 0 {
			least[name] = math.MaxInt64
		}
	}
	if len(least) == 0 {
		return nil
	}
	for _, usual := range p.Usual(&run.Header, comparedRuns) {
		if usual.Trigger == timeline.Manual && run.Trigger != timeline.Manual {
			continue
		}
		rows := rowsByComponent(usual)
		for name := range least {
			least[name] = min(least[name], rows[name])
		}
	}
	for name, rows := range least {
		if rows > 0 && rows < math.MaxInt64 {
			emptied = append(emptied, emptiedComponent{name, rows})
		}
	}
	slices.SortFunc(emptied, func(a, b emptiedComponent) int {
		return cmp.Or(cmp.Compare(b.least, a.least), cmp.Compare(a.name, b.name))
	})
	return emptied
}

func rowsByComponent(run *timeline.Run) map[string]int64 {
	rows, tree := map[string]int64{}, run.Tree()
	for i, t := range run.Tasks {
		if t.Rows != timeline.NoRows && tree.IsLeaf(int32(i)) {
			rows[componentOf(run.Job, cmp.Or(run.Labels.Text(t.Job), run.Name), run.Labels.Text(t.Name))] += t.Rows
		}
	}
	return rows
}

func describeEmptied(run endedRun, emptied []emptiedComponent) notify.Alert {
	a := about(&run.Header, "diff")
	a.Component = emptied[0].name
	a.Title = fmt.Sprintf("%s succeeded, but with no rows in %s", phrase.Job(run.Job), phrase.ShortenName(a.Component, 80))
	for _, c := range emptied[:min(len(emptied), namedComponents)] {
		a.Details = append(a.Details, fmt.Sprintf("%s: no rows, where each recent run had %s or more.", phrase.ShortenName(c.name, 80), phrase.Number(c.least)))
	}
	if more := len(emptied) - namedComponents; more > 0 {
		a.Details = append(a.Details, "So had "+phrase.Count(more, "other component")+".")
	}
	return a
}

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
