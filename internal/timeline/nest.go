package timeline

// Nest sets each task's Parent from parents, which holds the id of each task's parent or NoID.
// A row that repeats another in every field is dropped, as counting it would double its work.
// It must be called before dependencies are added, since it can move tasks. If it did, it returns their old indexes.
func (r *Run) Nest(parents []TaskID) (kept []int32) {
	index := r.IndexByID()
	if index.Repeats > 0 {
		parents, kept = r.dropCopies(index, parents)
		index = r.IndexByID()
		r.warnCount(index.Repeats, "an id already used by another task; children were given to the first")
	}
	orphans := 0
	for i, id := range parents {
		if id == NoID {
			continue
		}
		if r.Tasks[i].Parent = index.Find(id); r.Tasks[i].Parent == None {
			orphans++
		}
	}
	r.warnCount(orphans, "a parent that is missing; counted as top-level")
	return kept
}

func (r *Run) dropCopies(index IDIndex, parents []TaskID) (_ []TaskID, were []int32) {
	kept, keptParents, messages := make([]Task, 0, len(r.Tasks)), make([]TaskID, 0, len(parents)), r.Messages
	r.Messages = nil
	for i, task := range r.Tasks {
		if first := index.Find(task.ID); first != None && int(first) != i && task == r.Tasks[first] && parents[i] == parents[first] {
			continue
		}
		r.SetMessage(len(kept), messages[int32(i)])
		kept, keptParents, were = append(kept, task), append(keptParents, parents[i]), append(were, int32(i))
	}
	r.warnCount(len(r.Tasks)-len(kept), "a duplicate id and the same details as another; counted once")
	r.Tasks = kept
	return keptParents, were
}

// IDIndex finds tasks by id.
type IDIndex struct {
	dense  []int32 // index+1 by id, for the usual ids of 1 to n
	sparse map[TaskID]int32
	// Repeats counts the tasks whose id an earlier one has.
	Repeats int
}

// IndexByID indexes the run's tasks.
func (r *Run) IndexByID() IDIndex {
	index := IDIndex{dense: make([]int32, len(r.Tasks)+1)}
	for i := range r.Tasks {
		switch id := r.Tasks[i].ID; {
		case id == NoID:
		case index.Find(id) != None:
			index.Repeats++
		case id >= 0 && id < TaskID(len(index.dense)):
			index.dense[id] = int32(i + 1)
		default:
			if index.sparse == nil {
				index.sparse = make(map[TaskID]int32, len(r.Tasks)-i)
			}
			index.sparse[id] = int32(i + 1)
		}
	}
	return index
}

// Find returns the index of the first task with an id, or None.
func (x IDIndex) Find(id TaskID) int32 {
	if id >= 0 && id < TaskID(len(x.dense)) {
		return x.dense[id] - 1
	}
	return x.sparse[id] - 1
}
