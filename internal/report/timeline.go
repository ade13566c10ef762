package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"

	"github.com/klauspost/compress/gzip"

	"makespan/internal/phrase"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

type timelineFigure struct {
	Label string
	// Data is gzipped JSON in base64. Figures of one Group pan and zoom together.
	Data, Group string
	HasPath     bool
}

// What a bar is, as draw.js knows them.
const (
	barFailed = 1 << iota
	barRunning
	barCritical
	barCounted // in parallelism
	barFolded
)

// bars are a timeline's, each after its parent, and siblings in the order that they start. Columns compress well.
type bars struct {
	Zero  int64           `json:"zero"`
	Span  timeline.Millis `json:"span"`
	Zone  string          `json:"zone"` // set where the axis shows the clock, and not the time elapsed
	Names []string        `json:"names"`
	// Start counts from the bar before, and Up is how far back the parent is, or 0.
	Start  []timeline.Millis `json:"start"`
	Length []timeline.Millis `json:"length"`
	Up     []int             `json:"up"`
	Name   []int             `json:"name"`
	Flags  []int             `json:"flags"`
	// Path has for each stretch its length, and its bar or -1 for a wait.
	Path  [][2]int64     `json:"path"`
	Notes map[int]string `json:"notes"`
	Links map[int]string `json:"links"`

	names map[string]int
	last  timeline.Instant
}

func newBars(zero timeline.Instant, span timeline.Millis) *bars {
	return &bars{Zero: int64(zero), Span: max(span, 1), last: zero, names: map[string]int{}, Notes: map[int]string{}, Links: map[int]string{}}
}

func (b *bars) nameOf(name string) int {
	index, known := b.names[name]
	if !known {
		index, b.Names = len(b.Names), append(b.Names, phrase.ShortenName(name, 200))
		b.names[name] = index
	}
	return index
}

func (b *bars) add(parent, name int, from, to timeline.Instant, flags int) int {
	index := len(b.Up)
	b.Start, b.Length, b.last = append(b.Start, from.Sub(b.last)), append(b.Length, max(0, to.Sub(from))), from
	if parent < 0 {
		parent = index
	}
	b.Up, b.Name, b.Flags = append(b.Up, index-parent), append(b.Name, name), append(b.Flags, flags)
	return index
}

func flagsOf(state timeline.State) int {
	switch {
	case state.Faulty():
		return barFailed
	case state == timeline.Running:
		return barRunning
	}
	return 0
}

// mostNotes bounds the messages that a timeline carries.
const mostNotes = 2000

// addTasks adds the tasks of a run that ran, and returns the bar of each.
func (b *bars) addTasks(under int, run *timeline.Run) []int {
	tree, barOf, names := run.Tree(), make([]int, len(run.Tasks)), map[timeline.Component]int{}
	// A parent is drawn around its children, whatever its own times say.
	from, to := make([]timeline.Instant, len(run.Tasks)), make([]timeline.Instant, len(run.Tasks))
	for _, i := range slices.Backward(tree.TopDown()) {
		from[i], to[i] = run.Tasks[i].Start, run.EndOf(i)
		for _, child := range tree.Children(i) {
			from[i], to[i] = timeline.Earlier(from[i], from[child]), max(to[i], to[child])
		}
	}
	var stack []int32
	push := func(parent int32) {
		stack = append(stack, tree.Children(parent)...)
		slices.SortFunc(stack[len(stack)-len(tree.Children(parent)):], func(x, y int32) int {
			return cmp.Or(cmp.Compare(from[y], from[x]), cmp.Compare(to[y], to[x]), cmp.Compare(y, x))
		})
	}
	for push(timeline.None); len(stack) > 0; {
		i := stack[len(stack)-1]
		t, parent := &run.Tasks[i], under
		if stack = stack[:len(stack)-1]; !from[i].Known() {
			continue
		}
		name, known := names[t.Component()]
		if !known {
			text := run.Labels.Text(t.Name)
			if job := run.Labels.Text(t.Job); job != "" && job != run.Name {
				text += " · " + job
			}
			name = b.nameOf(text)
			names[t.Component()] = name
		}
		if t.Parent != timeline.None {
			parent = barOf[t.Parent]
		}
		flags := flagsOf(t.State)
		if tree.IsLeaf(i) && profile.WorkOf(run, tree, i) > 0 {
			flags |= barCounted
		}
		if barOf[i] = b.add(parent, name, from[i], to[i], flags); run.Messages[i] != "" && len(b.Notes) < mostNotes {
			b.Notes[barOf[i]] = phrase.Shorten(run.Messages[i], 300)
		}
		push(i)
	}
	return barOf
}

func (p *page) addTimeline(label, group string, b *bars) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	_, _ = json.NewEncoder(zipped).Encode(b), zipped.Close() // A buffer takes everything.
	p.web.add(block{Timeline: &timelineFigure{label, base64.RawURLEncoding.EncodeToString(packed.Bytes()), group, len(b.Path) > 0}})
}

func (p *page) runTimeline(explained *profile.Profile) {
	if !p.HTML {
		return
	}
	remark := "from " + phrase.Clock(explained.Start, p.Zone)
	if explained.CriticalPath.Inferred {
		remark += "; the critical path is inferred"
	}
	p.heading("Timeline", remark)
	b := newBars(explained.Start, explained.Elapsed)
	barOf := b.addTasks(-1, explained.Run)
	for stretch := range explained.Path {
		bar := -1
		if stretch.Task != timeline.None {
			bar = barOf[stretch.Task]
			b.Flags[bar] |= barCritical
		}
		b.Path = append(b.Path, [2]int64{int64(stretch.To.Sub(stretch.From)), int64(bar)})
	}
	p.addTimeline("Timeline of the run", "", b)
}

// beforeAndAfter draws two runs on one scale.
func (p *page) beforeAndAfter(before *timeline.Run, first string, after *timeline.Run, second string) {
	if !p.HTML || before == nil || after == nil || !before.Start.Known() || !after.Start.Known() || len(before.Tasks)+len(after.Tasks) == 0 {
		return
	}
	for i, run := range []*timeline.Run{before, after} {
		title, remark := []string{first, second}[i], "run "+run.ID+", "+phrase.Duration(run.Elapsed())
		if run.Threads > 0 {
			remark += " on " + phrase.Count(run.Threads, "thread")
		}
		p.heading(title, remark)
		b := newBars(run.Start, max(before.Elapsed(), after.Elapsed()))
		b.addTasks(-1, run)
		p.addTimeline("Timeline: "+title, "pair", b)
	}
}

// nightTimeline draws runs under their sources, and their tasks under the servers that ran them.
func (p *page) nightTimeline(runs []*timeline.Run, since, until timeline.Instant, link func(*timeline.Header) string) {
	if !p.HTML {
		return
	}
	type placed struct {
		name     string
		from, to timeline.Instant
		flags    int
	}
	sources, servers := map[string][]*timeline.Run{}, map[string][]placed{}
	for _, run := range runs {
		if !run.Start.Known() {
			continue
		}
		sources[run.Source] = append(sources[run.Source], run)
		tree := run.Tree()
		for i, t := range run.Tasks {
			if server := run.Labels.Text(t.Server); server != "" && t.Start.Known() && tree.IsLeaf(int32(i)) {
				servers[server] = append(servers[server], placed{run.Labels.Text(t.Name) + " · " + run.Name, t.Start, run.EndOf(int32(i)), flagsOf(t.State)})
			}
		}
	}
	b := newBars(since, until.Sub(since))
	b.Zone = p.Zone.String()
	for _, source := range slices.Sorted(maps.Keys(sources)) {
		group := b.add(-1, b.nameOf("Jobs of "+source), since, until, 0)
		for _, run := range slices.SortedStableFunc(slices.Values(sources[source]), func(x, y *timeline.Run) int { return cmp.Compare(x.Start, y.Start) }) {
			kind := barFolded
			if len(run.Tasks) == 0 {
				kind = barCounted
			}
			bar := b.add(group, b.nameOf(phrase.Job(run.Job)), run.Start, run.Horizon(), flagsOf(run.State)|kind)
			if b.addTasks(bar, run); link != nil {
				b.Links[bar] = link(&run.Header)
			}
		}
	}
	for _, server := range slices.Sorted(maps.Keys(servers)) {
		group := b.add(-1, b.nameOf("Server "+server), since, until, 0)
		for _, t := range slices.SortedStableFunc(slices.Values(servers[server]), func(x, y placed) int { return cmp.Compare(x.from, y.from) }) {
			b.add(group, b.nameOf(t.name), t.from, t.to, t.flags)
		}
	}
	p.heading("Timeline", "times are in "+b.Zone)
	p.addTimeline("Timeline of the night", "", b)
}
