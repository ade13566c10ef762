package capacity

import (
	"cmp"
	"slices"
	"sort"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// splitIntoDays cuts a history at the hour when fewest runs are under way or waiting, so that no night is cut in two.
func splitIntoDays(e *simulate.Estate) (days [][]*timeline.Run) {
	runs := e.Runs
	if simulate.DueOf(runs[len(runs)-1]).Sub(simulate.DueOf(runs[0])) < timeline.Day-timeline.Hour {
		return [][]*timeline.Run{runs}
	}
	var crossing [24]int
	for _, run := range runs {
		due := simulate.DueOf(run)
		for at := due; at <= min(run.Horizon(), due.Add(timeline.Day)); at = at.Add(timeline.Hour) {
			crossing[e.Present.TimeOfDay(at)/60] += len(run.Tasks)
		}
	}
	// Of equally quiet hours, the one nearest to noon is the least likely to be inside a night.
	quiet := 12
	for away := 1; away <= 12; away++ {
		for _, hour := range []int{12 - away, (12 + away) % 24} {
			if crossing[hour] < crossing[quiet] {
				quiet = hour
			}
		}
	}
	for len(runs) > 0 {
		due := simulate.DueOf(runs[0])
		ahead := (simulate.TimeOfDay(quiet*60)-e.Present.TimeOfDay(due)+simulate.MinutesInDay-1)%simulate.MinutesInDay + 1
		cut := due.Add(timeline.Millis(ahead) * timeline.Minute)
		count := sort.Search(len(runs), func(i int) bool { return simulate.DueOf(runs[i]) >= cut })
		days, runs = append(days, runs[:count]), runs[count:]
	}
	return days
}

// representativeDay picks a bad day that is not the freak: of those with a late start, the one at the upper quartile
// of lateness, and otherwise of work. Late starts are in the order that they were due.
func representativeDay(days [][]*timeline.Run, late []simulate.LateStart) int {
	type day struct {
		index      int
		late, work timeline.Millis
	}
	list, anyLate := make([]day, len(days)), len(late) > 0
	for i, runs := range days {
		list[i].index = i
		for _, run := range runs {
			list[i].work += simulate.WorkOf(run)
		}
		for ; len(late) > 0 && late[0].Due <= simulate.DueOf(runs[len(runs)-1]); late = late[1:] {
			list[i].late += late[0].Late
		}
	}
	list = slices.DeleteFunc(list, func(d day) bool { return anyLate && d.late == 0 })
	slices.SortStableFunc(list, func(a, b day) int { return cmp.Or(cmp.Compare(a.late, b.late), cmp.Compare(a.work, b.work)) })
	return list[len(list)*3/4].index
}
