package tasktable

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strings"

	"makespan/internal/table"
	"makespan/internal/timeline"
)

// MaxDependencies is the most dependencies in one run. A name that many tasks share stands for all of them.
const MaxDependencies = 50_000_000

// references finds the tasks that a cell refers to: by id, or else by name.
type references struct {
	run      *timeline.Run
	labeller *timeline.Labeller
	byID     timeline.IDIndex
	byName   map[timeline.Label][]int32
	one      [1]int32
}

func (r *references) find(text string) []int32 {
	if r.one[0] = r.byID.Find(r.labeller.KnownID(text)); r.one[0] != timeline.None {
		return r.one[:]
	}
	if r.byName == nil {
		r.byName = make(map[timeline.Label][]int32, len(r.run.Tasks))
		for i := range r.run.Tasks {
			r.byName[r.run.Tasks[i].Name] = append(r.byName[r.run.Tasks[i].Name], int32(i))
		}
	}
	return r.byName[r.labeller.Known(text)]
}

// link resolves the parents and dependencies of a run whose first task is the table's row from.
func (b *builder) link(run *timeline.Run, from int) error {
	rowOf := func(task int) int { return from + task }
	if b.has(ID) && !b.has(Scheduler) && run.IndexByID().Repeats > 0 {
		rows, err := b.latestRows(run)
		if err != nil {
			return err
		}
		rowOf = func(task int) int { return from + rows[task] }
	}
	if b.nested() {
		parents := make([]timeline.TaskID, len(run.Tasks))
		for i := range parents {
			parents[i] = b.parents[rowOf(i)]
		}
		if err := b.parentsAsIDs(run, parents); err != nil {
			return err
		}
		if kept, before := run.Nest(parents), rowOf; kept != nil {
			rowOf = func(task int) int { return before(int(kept[task])) }
		}
	}
	if !run.HasDependencies || !b.has(DependsOn) {
		return nil
	}
	return b.addDependencies(run, func(task int) string { return b.needs[rowOf(task)] })
}

// latestRows keeps one row of an execution that a log lists at each change of its state, and returns their old indexes.
func (b *builder) latestRows(run *timeline.Run) (rows []int, err error) {
	var kept []timeline.Task
	latest, reused := map[timeline.TaskID]int{}, 0
	for i, task := range run.Tasks {
		at, seen := latest[task.ID]
		if seen && task.ID != timeline.NoID && task.Name == kept[at].Name && task.Attempt == kept[at].Attempt &&
			(task.Start == kept[at].Start || !task.End.Known() || !kept[at].End.Known()) {
			if task.End > kept[at].End || (task.End == kept[at].End && task.Start > kept[at].Start) {
				kept[at], rows[at] = task, i
			}
			continue
		}
		if seen && task.ID != timeline.NoID && task.Attempt == kept[at].Attempt {
			reused++
		}
		latest[task.ID], kept, rows = len(kept), append(kept, task), append(rows, i)
	}
	if !b.has(Run) && 3*reused > len(kept) {
		return nil, errors.New("its task ids repeat, so it seems to hold several runs; export the run's id, or name it as in --column run=HEADER")
	}
	if dropped := len(run.Tasks) - len(kept); dropped > 0 {
		run.Warn("%d of the run's rows repeat a task with the same id, as a copy or in another state; only the latest was used", dropped)
	}
	messages := run.Messages
	run.Tasks, run.Messages = kept, nil
	for i, row := range rows {
		run.SetMessage(i, messages[int32(row)])
	}
	return rows, nil
}

// parentsAsIDs replaces parents that are given by name, and those that are a placeholder for none.
func (b *builder) parentsAsIDs(run *timeline.Run, parents []timeline.TaskID) error {
	refs := references{run: run, labeller: &b.labeller, byID: run.IndexByID()}
	for i, id := range parents {
		if id == timeline.NoID || refs.byID.Find(id) != timeline.None {
			continue
		}
		text := run.Labels.ID(id)
		switch found := refs.find(text); {
		case len(found) > 1:
			return fmt.Errorf("the parent %q is the name of %d tasks in one run; add an id column, and give parents by id", text, len(found))
		case len(found) == 1:
			parent := &run.Tasks[found[0]]
			if parent.ID == timeline.NoID {
				parent.ID = id
			}
			parents[i] = parent.ID
		case text == "0" || text == "-1" || table.IsMissing(text):
			parents[i] = timeline.NoID
		}
	}
	return nil
}

func (b *builder) addDependencies(run *timeline.Run, cellOf func(task int) string) error {
	refs := references{run: run, labeller: &b.labeller, byID: run.IndexByID()}
	unknown, example := 0, ""
	for i := range run.Tasks {
		for text := range splitReferences(cellOf(i)) {
			found, condition := refs.find(text), timeline.OnSuccess
			if colon := strings.LastIndexByte(text, ':'); len(found) == 0 && colon >= 0 {
				var ok bool
				if condition, ok = b.condition(text[colon+1:]); ok {
					found = refs.find(text[:colon])
				}
			}
			if len(found) == 0 && !table.IsMissing(text) {
				unknown, example = unknown+1, cmp.Or(example, text)
			}
			for _, on := range found {
				if int(on) != i || len(found) == 1 {
					run.Dependencies = append(run.Dependencies, timeline.Dependency{Task: int32(i), On: on, Condition: condition})
				}
			}
			if len(run.Dependencies) > MaxDependencies {
				return fmt.Errorf("a run has more than the limit of %d million dependencies; refer to tasks by id", MaxDependencies/1_000_000)
			}
		}
	}
	switch {
	case unknown > len(run.Dependencies):
		run.Dependencies, run.HasDependencies = nil, false
		run.Warn("most dependencies name no task of the run, such as %.40q, so they are inferred instead; join ids or names with |", example)
	case unknown > 0:
		run.Warn("%d of the dependencies name no task of the run, such as %.40q, and were ignored", unknown, example)
	}
	return nil
}

func (b *builder) condition(word string) (timeline.Condition, bool) {
	if condition, ok := timeline.ParseCondition(word); ok || b.dialect.Condition == nil {
		return condition, ok
	}
	return b.dialect.Condition(word)
}

// splitReferences yields the parts of a cell between bars. A bar within a part is written \|.
func splitReferences(cell string) iter.Seq[string] {
	return func(yield func(string) bool) {
		pending := ""
		for part := range strings.SplitSeq(cell, "|") {
			if escaped, ok := strings.CutSuffix(part, `\`); ok {
				pending += escaped + "|"
				continue
			}
			if part, pending = wholeID(strings.TrimSpace(pending+part)), ""; part != "" && !yield(part) {
				return
			}
		}
	}
}
