package advice

import (
	"cmp"
	"fmt"
	"slices"

	"makespan/internal/profile"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

const (
	// Executions are many from manyExecutions, and small up to a mean of smallExecution.
	manyExecutions = 10
	smallExecution = 30 * timeline.Second
	// Under longTask, a task's time is mostly overhead that neither a warehouse nor a split removes.
	longTask = 10 * timeline.Second
	// splitParts is how many parts a long task is priced in, threads allowing.
	splitParts = 4

	halfIsAssumed = "Half is an assumption, not a measurement."
)

// smallExecutions puts the merged work in the last execution's place, so that it loses any parallelism that it had.
func (s *subject) smallExecutions() (list []candidate) {
	for _, c := range s.longest {
		if c.Executions < manyExecutions || c.Total > smallExecution*timeline.Millis(c.Executions) || len(list) == 2 {
			continue
		}
		leaves := s.executionsOf(c)
		if len(leaves) == 0 || s.run.Tasks[leaves[0]].Kind == timeline.Validation {
			continue
		}
		merged, last := s.among(leaves), slices.MaxFunc(leaves, s.byStart)
		list = append(list, candidate{
			Advice: Advice{
				Rule: "batch-executions", Assumption: "if one execution did it all in half the total time",
				Evidence: fmt.Sprintf("%s ran %d times, for %d ms on average and %s of the work.",
					s.title(c.Job, c.Name), c.Executions, c.Total/timeline.Millis(c.Executions), percent(c.Total, s.p.Work)),
				Change: s.words.BatchExecutions,
				Caveat: halfIsAssumed + " It needs executions that differ only in their data, and do not feed each other.",
			},
			bound: c.Total / 2,
			scenario: simulate.Scenario{Work: func(run *timeline.Run, leaf int32, took timeline.Millis) timeline.Millis {
				switch {
				case !merged(run, leaf):
					return took
				case leaf == last:
					return c.Total / 2
				}
				return 0
			}},
		})
	}
	return list
}

func (s *subject) heavyValidation() []candidate {
	if s.p.Validation*100 < s.p.Work*15 || s.words.LessValidation == "" {
		return nil
	}
	leaves := s.leaves(func(t *timeline.Task) bool { return t.Kind == timeline.Validation })
	return []candidate{{
		Advice: Advice{
			Rule: "heavy-validation", Assumption: "if validation took half the time",
			Evidence: fmt.Sprintf("Validation is %s of the work, in %d tasks, more of it in %s than in any other job.",
				percent(s.p.Validation, s.p.Work), len(leaves), s.busiestJob(leaves)),
			Change: s.words.LessValidation, Caveat: halfIsAssumed + " It means about half as many components.",
		},
		bound: s.p.Validation / 2, scenario: s.faster(leaves, 2),
	}}
}

// busiestJob names the job with the most of some leaves' work.
func (s *subject) busiestJob(leaves []int32) string {
	totals, busiest := map[timeline.Label]timeline.Millis{}, &s.run.Tasks[leaves[0]]
	for _, leaf := range leaves {
		t := &s.run.Tasks[leaf]
		if totals[t.Job] += s.work[leaf]; totals[t.Job] > totals[busiest.Job] {
			busiest = t
		}
	}
	return `"` + s.jobOf(busiest) + `"`
}

// biggerWarehouse needs queries that stand out. Any run would be faster on more hardware, which is no advice.
func (s *subject) biggerWarehouse() []candidate {
	queries := s.leaves(func(t *timeline.Task) bool { return slices.Contains(s.words.WarehouseTypes, s.run.Labels.Text(t.Type)) })
	if len(queries) == 0 {
		return nil
	}
	slices.SortStableFunc(queries, func(a, b int32) int { return cmp.Compare(s.work[b], s.work[a]) })
	least := max(longTask, 3*s.work[queries[len(queries)/2]])
	heavy := slices.DeleteFunc(queries, func(query int32) bool { return s.work[query] < least })
	if len(heavy) == 0 {
		return nil
	}
	return []candidate{{
		Advice: Advice{
			Rule: "bigger-warehouse", Assumption: "if the long queries took half the time",
			Evidence: fmt.Sprintf("Long queries make up %s of the work: %s.", percent(s.workOf(heavy), s.p.Work), s.titlesOf(heavy)),
			Change:   s.words.BiggerWarehouse,
			Caveat:   halfIsAssumed + " Only queries that are short of compute or memory gain, and a larger size costs more.",
		},
		least: 0.1, bound: s.workOf(heavy) / 2, scenario: s.faster(heavy, 2),
	}}
}

// standsOut reports whether a component of the critical path, with a total time, has twice the mean work of the
// others and is not already spread over threads.
func (s *subject) standsOut(onPath profile.Component, total timeline.Millis) bool {
	if s.p.Components == 1 {
		return 2*onPath.Total > total && total >= longTask
	}
	othersMean := (s.p.Work - total) / timeline.Millis(s.p.Components-1)
	return 2*onPath.Total > total && total >= 2*othersMean
}

// dominantComponents takes those that fill a quarter of the run and stand out.
func (s *subject) dominantComponents() (list []candidate) {
	for _, c := range s.onPath {
		if 4*c.Total < s.p.Elapsed {
			break
		}
		leaves := s.executionsOf(c)
		total := s.workOf(leaves)
		if !s.standsOut(c, total) {
			continue
		}
		if split, ok := s.oneLongTask(c, leaves); ok {
			list = append(list, split)
			continue
		}
		list = append(list, candidate{
			Advice: Advice{
				Rule: "longest-component", Assumption: "if it took half the time",
				Evidence: fmt.Sprintf("%s is on the critical path for %s.", s.title(c.Job, c.Name), s.ofRun(c.Total)),
				Change:   s.words.FasterComponent, Caveat: halfIsAssumed + " History does not show why it is slow.",
			},
			least: 0.1, bound: total / 2, scenario: s.faster(leaves, 2),
		})
	}
	return list
}

func (s *subject) oneLongTask(c profile.Component, leaves []int32) (candidate, bool) {
	parts := splitParts
	if s.p.Threads > 0 {
		parts = min(parts, s.p.Threads)
	}
	if len(leaves) != 1 || parts < 2 || c.Total < longTask || 5*c.Total < 4*max(s.p.Elapsed, s.p.Work) || s.words.SplitTask == "" {
		return candidate{}, false
	}
	return candidate{
		Advice: Advice{
			Rule: "one-long-task", Assumption: fmt.Sprintf("if it were %d equal parts, each with a free thread", parts),
			Evidence: fmt.Sprintf("One task, %s, is %s, so more threads alone cannot help.", s.title(c.Job, c.Name), s.ofRun(c.Total)),
			Change:   s.words.SplitTask,
			Caveat:   "The parts must be independent, and what they read and write must keep up with all of them at once.",
		},
		bound: c.Total, scenario: s.faster(leaves, parts),
	}, true
}
