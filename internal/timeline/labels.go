package timeline

import (
	"hash/maphash"
	"slices"
	"strings"
)

// Label stands for a piece of text in a run's Labels, which keeps tasks small and free of pointers.
type Label int32

// NoLabel is text that is not known. Empty text has a label of its own.
const NoLabel Label = 0

// Labels holds the distinct texts of one run: that of label n is at n-1.
type Labels []string

// Text returns the label's text, which is empty for NoLabel.
func (l Labels) Text(label Label) string {
	if label == NoLabel {
		return ""
	}
	return l[label-1]
}

// Labeller gives equal texts equal labels. The zero value is ready to use.
// It is on every reader's hot path, where its own table is much faster than a map.
type Labeller struct {
	labels Labels
	slots  []slot // open addressing; a power of two in length, and at most half full
	texts  strings.Builder
}

type slot struct {
	hash  uint32
	label Label
}

var seed = maphash.MakeSeed()

// Of returns the label of text.
func (l *Labeller) Of(text string) Label { return labelOf(l, text, uint32(maphash.String(seed, text))) }

// OfBytes is Of without a copy of text that was seen before.
func (l *Labeller) OfBytes(text []byte) Label {
	return labelOf(l, text, uint32(maphash.Bytes(seed, text)))
}

// Known returns the label that text already has, or NoLabel.
func (l *Labeller) Known(text string) Label {
	if len(l.slots) == 0 {
		return NoLabel
	}
	return slotOf(l, text, uint32(maphash.String(seed, text))).label
}

func slotOf[T string | []byte](l *Labeller, text T, hash uint32) *slot {
	for at, mask := hash, uint32(len(l.slots)-1); ; at++ {
		if s := &l.slots[at&mask]; s.label == NoLabel || (s.hash == hash && l.labels[s.label-1] == string(text)) {
			return s
		}
	}
}

func labelOf[T string | []byte](l *Labeller, text T, hash uint32) Label {
	if 2*len(l.labels) >= len(l.slots) {
		l.grow()
	}
	s := slotOf(l, text, hash)
	if s.label == NoLabel {
		// Texts are copied, since they are often small parts of large buffers, and side by side to save allocations.
		if l.texts.Cap()-l.texts.Len() < len(text) {
			l.texts = strings.Builder{}
			l.texts.Grow(max(len(text), min(8*len(l.slots), 64<<10)))
		}
		from := l.texts.Len()
		l.texts.WriteString(string(text))
		l.labels = append(l.labels, l.texts.String()[from:])
		*s = slot{hash, Label(len(l.labels))}
	}
	return s.label
}

func (l *Labeller) grow() {
	old := l.slots
	l.slots = make([]slot, max(16, 4*len(old)))
	l.labels = slices.Grow(l.labels, len(l.slots)/2-len(l.labels))
	for _, s := range old {
		if at, mask := s.hash, uint32(len(l.slots)-1); s.label != NoLabel {
			for l.slots[at&mask].label != NoLabel {
				at++
			}
			l.slots[at&mask] = s
		}
	}
}

// OfKnown is Of for fields where empty text means unknown.
func (l *Labeller) OfKnown(text string) Label {
	if text == "" {
		return NoLabel
	}
	return l.Of(text)
}

// Labels returns the texts so far.
func (l *Labeller) Labels() Labels { return l.labels }

// Take returns the texts and empties the labeller for another run.
func (l *Labeller) Take() Labels {
	labels := l.labels
	if len(l.slots) > 4096 {
		*l = Labeller{}
		return labels
	}
	clear(l.slots)
	l.labels = labels[:0]
	return slices.Clone(labels)
}

// Merge adds another run's texts, and returns the new label of each of its labels, for Task.Relabel.
func (l *Labeller) Merge(other Labels) []Label {
	mapping := make([]Label, len(other)+1)
	for i, text := range other {
		mapping[i+1] = l.Of(text)
	}
	return mapping
}

// Localiser gives runs that share one large set of labels a small set each.
type Localiser struct {
	all     Labels
	mapping []Label
	used    []Label
}

// NewLocaliser prepares for runs whose tasks refer to all.
func NewLocaliser(all Labels) *Localiser {
	return &Localiser{all: all, mapping: make([]Label, len(all)+1)}
}

// Localise relabels a run's tasks, in a time that depends on the run alone.
func (l *Localiser) Localise(run *Run) {
	for i := range run.Tasks {
		task := &run.Tasks[i]
		for _, label := range [...]Label{task.Job, task.Name, task.Type, task.Revision, task.Server, task.Group, task.Lock, task.ID.label()} {
			if label != NoLabel && l.mapping[label] == NoLabel {
				l.used = append(l.used, label)
				l.mapping[label] = Label(len(l.used))
			}
		}
		task.Relabel(l.mapping)
	}
	run.Labels = make(Labels, len(l.used))
	for i, label := range l.used {
		run.Labels[i], l.mapping[label] = l.all.Text(label), NoLabel
	}
	l.used = l.used[:0]
}
