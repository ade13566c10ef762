package dispatch

// Heap yields items by their keys, the lowest first, and those with equal keys by their items.
// It is not generic over a comparison, as container/heap is, because calling one would halve the simulator's speed.
type Heap []Entry

// Entry is an item with its key.
type Entry struct {
	Key  int64
	Item int32
}

func (e Entry) before(other Entry) bool {
	return e.Key < other.Key || (e.Key == other.Key && e.Item < other.Item)
}

// Push adds an entry.
func (h *Heap) Push(e Entry) {
	*h = append(*h, e)
	entries, at := *h, len(*h)-1
	for ; at > 0 && e.before(entries[(at-1)/2]); at = (at - 1) / 2 {
		entries[at] = entries[(at-1)/2]
	}
	entries[at] = e
}

// Pop removes the first entry, of which there must be one.
func (h *Heap) Pop() Entry {
	entries := *h
	first, last := entries[0], entries[len(entries)-1]
	entries = entries[:len(entries)-1]
	*h = entries
	at := 0
	for child := 1; child < len(entries); child = 2*at + 1 {
		if child+1 < len(entries) && entries[child+1].before(entries[child]) {
			child++
		}
		if !entries[child].before(last) {
			break
		}
		entries[at], at = entries[child], child
	}
	if len(entries) > 0 {
		entries[at] = last
	}
	return first
}
