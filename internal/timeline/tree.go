package timeline

// Tree is the nesting of a validated run's tasks, by index.
type Tree struct {
	offsets  []int32 // the children of task i are children[offsets[i+1]:offsets[i+2]]
	children []int32
}

// Tree indexes the run's nesting.
func (r *Run) Tree() Tree {
	offsets := make([]int32, len(r.Tasks)+3)
	for i := range r.Tasks {
		offsets[r.Tasks[i].Parent+3]++
	}
	for i := 1; i < len(offsets); i++ {
		offsets[i] += offsets[i-1]
	}
	children := make([]int32, len(r.Tasks))
	for i := range r.Tasks {
		next := &offsets[r.Tasks[i].Parent+2]
		children[*next] = int32(i)
		*next++
	}
	return Tree{offsets, children}
}

// Children returns a task's children in the run's order; those of None are the top-level tasks.
func (t Tree) Children(task int32) []int32 { return t.children[t.offsets[task+1]:t.offsets[task+2]] }

// IsLeaf reports whether a task has no children.
func (t Tree) IsLeaf(task int32) bool { return t.offsets[task+1] == t.offsets[task+2] }

// TopDown returns every task, each after its parent.
func (t Tree) TopDown() []int32 {
	order := append(make([]int32, 0, len(t.children)), t.Children(None)...)
	for i := 0; i < len(order); i++ {
		order = append(order, t.Children(order[i])...)
	}
	return order
}
