package alert

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"makespan/internal/notify"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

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
