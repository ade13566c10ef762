package batch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"makespan/internal/history"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// MostItems bounds a task's for_each.
const MostItems = 1_000_000

// longestItem keeps an item within what an environment variable and a task's name can hold.
const longestItem = 4096

func itemsIn(text string, shares bool) (items []string, err error) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) == "" {
			continue
		}
		switch items = append(items, line); {
		case len(items) > MostItems:
			return nil, fmt.Errorf("it listed over %s items", phrase.Number(MostItems))
		case !shares:
			err = cmp.Or(err, CheckItem(line))
		case history.Storable(line) != line: // A share may be longer than an item, but the store must still take it.
			return nil, fmt.Errorf("%q is not a share of a flow", phrase.Shorten(line, 40))
		}
	}
	return items, err
}

// CheckItem refuses an item that would not reach a command as it is, or that the command could take for none.
func CheckItem(item string) error {
	if strings.TrimSpace(item) == "" {
		return errors.New("an item is empty")
	}
	if len(item) > longestItem || !utf8.ValidString(item) || strings.Contains(item, "\x00") {
		return fmt.Errorf("the item %q is not UTF-8 text of up to %d bytes", phrase.Shorten(item, 40), longestItem)
	}
	return nil
}

func shareName(item string) string {
	name, _, _ := strings.Cut(item, ":")
	return name
}

// A loop is what an iterator's row holds as its item.
type loop struct {
	// Role is that of its items. They are Items, unless it Lists them.
	Role       string
	Items      []string
	Lists      bool
	Concurrent bool
	// Done are those that succeeded in the run that this one restarts.
	Done []string
	// Usual is how long items have taken.
	Usual map[string]timeline.Millis
}

func (t *task) loop() (l loop) {
	_ = json.Unmarshal([]byte(t.item), &l) // We wrote it.
	return l
}

// addChildren gives an iterator more tasks to wait for.
func (b *books) addChildren(parent *task, role string, items []string, l loop) {
	done := map[string]int{}
	for _, each := range l.Done {
		done[each]++
	}
	var tasks, edges []any
	var previous int64
	r := b.run(parent.run)
	for _, each := range items {
		t := *parent
		t.id, t.parent, t.role, t.item, t.state, t.ready, t.needs, t.spare = b.newID(), parent.id, role, each, ready, b.now, 0, 0
		t.ignored, t.needsAny = false, false
		if t.usual = l.Usual[t.label()]; l.Concurrent && role != lister {
			t.remaining += t.usual - parent.usual
		}
		if done[each]--; done[each] >= 0 && role != lister {
			t.state, t.end = kept, b.now
		} else {
			parent.needs++
			r.tasks++
			r.unsettled++
			if !l.Concurrent && previous != 0 {
				t.state, t.ready, t.needs = blocked, timeline.NoTime, 1
				edges = append(edges, previous, t.id, timeline.OnEnd.String())
			}
			previous = t.id
		}
		tasks = append(tasks, t.values()...)
	}
	b.insert(tasks, edges)
	parent.state, b.stirred = looping, true
	if b.update(parent); parent.needs == 0 {
		b.settle(parent, timeline.Succeeded)
	}
}

func loopState(t *task, r *run) timeline.State {
	switch {
	case t.spare >= 0:
		return timeline.Succeeded
	case r.cancelled != "":
		return timeline.Cancelled
	}
	return timeline.Failed
}
