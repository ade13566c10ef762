package timeline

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
type Labeller struct {
	labels Labels
	known  map[string]Label
	// recent answers most look-ups without hashing the whole text, which is a tenth of the time of reading.
	recent *[1024]Label
}

// Of returns the label of text.
func (l *Labeller) Of(text string) Label { return labelOf(l, text) }

// OfBytes is Of without a copy of text that was seen before.
func (l *Labeller) OfBytes(text []byte) Label { return labelOf(l, text) }

func labelOf[T string | []byte](l *Labeller, text T) Label {
	if l.known == nil {
		l.known, l.recent = map[string]Label{}, new([1024]Label)
	}
	slot := &l.recent[0]
	if n := len(text); n > 0 {
		slot = &l.recent[(n*127+int(text[0])*61+int(text[n/2])*31+int(text[n*3/4])*7+int(text[n-1]))%len(l.recent)]
	}
	if *slot != NoLabel && int(*slot) <= len(l.labels) && l.labels[*slot-1] == string(text) {
		return *slot
	}
	label, ok := l.known[string(text)]
	if !ok {
		// The text is copied, since it is often a small part of a large buffer.
		l.labels = append(l.labels, string(append([]byte(nil), text...)))
		label = Label(len(l.labels))
		l.known[l.labels[label-1]] = label
	}
	*slot = label
	return label
}

// Known returns the label that text already has, or NoLabel.
func (l *Labeller) Known(text string) Label { return l.known[text] }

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
	l.labels = make(Labels, 0, min(len(labels), 1024))
	clear(l.known)
	return labels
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
