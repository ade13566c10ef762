package timeline

// Link sets each task's Parent from parents, which holds the id of each task's parent or NoID.
// A row that repeats another in every field is dropped, as counting it would double its work.
// It must be called before dependencies are added, since it can move tasks.
func (r *Run) Link(parents []TaskID) {
	index := r.indexByID()
	if index.repeats > 0 {
		parents = r.dropCopies(index, parents)
		index = r.indexByID()
		r.warnCount(index.repeats, "an id already used by another task; children were given to the first")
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
}

func (r *Run) dropCopies(index IDIndex, parents []TaskID) []TaskID {
	kept, keptParents, messages := make([]Task, 0, len(r.Tasks)), make([]TaskID, 0, len(parents)), r.Messages
	r.Messages = nil
	for i, task := range r.Tasks {
		if first := index.Find(task.ID); first != None && int(first) != i && task == r.Tasks[first] && parents[i] == parents[first] {
			continue
		}
		r.SetMessage(len(kept), messages[int32(i)])
		kept, keptParents = append(kept, task), append(keptParents, parents[i])
	}
	r.warnCount(len(r.Tasks)-len(kept), "a duplicate id and the same details as another; counted once")
	r.Tasks = kept
	return keptParents
}

// IDIndex finds tasks by id.
type IDIndex struct {
	dense   []int32 // index+1 by id, for the usual ids of 1 to n
	sparse  map[TaskID]int32
	repeats int
}

func (r *Run) indexByID() IDIndex {
	index := IDIndex{dense: make([]int32, len(r.Tasks)+1), sparse: map[TaskID]int32{}}
	for i := range r.Tasks {
		switch id := r.Tasks[i].ID; {
		case id == NoID:
		case index.Find(id) != None:
			index.repeats++
		case id >= 0 && id < TaskID(len(index.dense)):
			index.dense[id] = int32(i + 1)
		default:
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
