package tasktable

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"makespan/internal/table"
)

// Header is what a dialect is recognised by.
type Header struct {
	Cells []string
	// Head is how the file begins, when it is text.
	Head []byte
}

// Has reports whether the header has any of the names, in any case and with any punctuation.
func (h Header) Has(names ...string) bool { return reduce(h.Cells).has(names...) }

// Spells reports whether the header has a name with that very punctuation.
func (h Header) Spells(name string) bool {
	return slices.ContainsFunc(h.Cells, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) })
}

// reduced is a header whose names are plain.
type reduced []string

func reduce(cells []string) reduced {
	header := make(reduced, len(cells))
	for i, cell := range cells {
		header[i] = plain(cell)
	}
	return header
}

func (h reduced) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(h, plain(name)) })
}

const absent = -1

// A layout says where in a row each column is.
type layout struct {
	at            [columnCount]int
	durationUnit  time.Duration
	dateAt        [columnCount]int  // for a time of day, the column+1 of its date
	countsRetries bool              // the attempt column counts from 0
	utc           [columnCount]bool // the header says that the column's times are in UTC
	repeated      []Column          // those whose header occurs twice
	missing       []string          // headers that the user named and that do not occur
}

func (l *layout) has(c Column) bool { return l.at[c] != absent }

// newLayout gives each header to one column: first as the user said, then by the dialect's names, then by the usual ones.
func newLayout(header reduced, dialect *Dialect, chosen map[Column]string) *layout {
	l := &layout{}
	for c := range l.at {
		l.at[c] = absent
	}
	taken := make([]bool, len(header))
	for c, name := range chosen {
		if l.at[c] = header.chosen(name); l.has(c) {
			taken[l.at[c]] = true
		} else if name != "" {
			l.missing = append(l.missing, name)
		}
	}
	for _, namesOf := range []func(Column) string{func(c Column) string { return dialect.Headers[c] }, func(c Column) string { return headers[c] }} {
		for c := range columnCount {
			if _, said := chosen[c]; !said && !l.has(c) && dialect.Headers[c] != Never {
				l.claim(c, header, namesOf(c), taken)
			}
		}
	}
	l.fallBack(header, dialect, chosen, taken)
	for c, at := range l.at {
		l.utc[c] = at != absent && strings.HasSuffix(header[at], "utc")
	}
	l.countsRetries = l.has(Attempt) && strings.Contains(header[l.at[Attempt]], "retr")
	if l.has(Duration) {
		l.durationUnit = unitIn(header[l.at[Duration]])
	}
	return l
}

// fallBack finds what a table has under less usual headers, or in two columns.
func (l *layout) fallBack(header reduced, dialect *Dialect, chosen map[Column]string, taken []bool) {
	move := func(to, from Column) { l.at[to], l.at[from] = l.at[from], absent }
	if !l.has(Start) && l.has(RunStart) {
		if move(Start, RunStart); !l.has(End) {
			move(End, RunEnd)
		}
	}
	if _, said := chosen[State]; !said && !l.has(State) {
		for at, name := range header {
			if !taken[at] && (strings.HasSuffix(name, "status") || strings.HasSuffix(name, "state")) && !l.has(State) {
				l.at[State] = at
			}
		}
	}
	for c, names := range map[Column]string{Start: "startdate rundate date", End: "enddate startdate rundate date"} {
		for name := range strings.FieldsSeq(names) {
			if at := slices.Index(header, name); l.dateAt[c] == 0 && at != l.at[c] {
				l.dateAt[c] = at + 1
			}
		}
	}
	// In Airflow's own tables, a job is one attempt of one task.
	if header.has("dag_id") {
		l.at[JobID] = absent
	}
	// A table of jobs, or of tasks that only have ids, still names what ran.
	switch {
	case l.has(Task):
	case l.has(ID) && dialect.FromID != nil:
		l.at[Task] = l.at[ID]
	case l.has(ID) && header[l.at[ID]] == "taskid":
		move(Task, ID)
	case l.has(Job):
		if l.at[Task] = l.at[Job]; !l.has(Run) && !l.has(RunDue) && !dialect.KeyedByID {
			l.at[Job], l.at[JobID] = absent, absent
		}
	}
}

// chosen finds a header by its name or, failing that, by its number from 1.
func (h reduced) chosen(name string) int {
	at := slices.Index(h, plain(name))
	if number, err := strconv.Atoi(name); at < 0 && err == nil && number >= 1 && number <= len(h) {
		return number - 1
	}
	if name == "" {
		return absent
	}
	return at
}

func (l *layout) claim(c Column, header reduced, names string, taken []bool) {
	for name := range strings.FieldsSeq(names) {
		name = plain(name)
		for at, written := range header {
			if suffix, ok := strings.CutPrefix(written, name); taken[at] || !ok || !fitsSuffix(c, suffix) {
				continue
			}
			if l.at[c], taken[at] = at, true; slices.Contains(header[at+1:], written) {
				l.repeated = append(l.repeated, c)
			}
			return
		}
	}
}

// fitsSuffix accepts a zone or a unit after a column's name.
func fitsSuffix(c Column, suffix string) bool {
	switch c {
	case Start, End, Ready, RunDue, RunQueued, RunStart, RunEnd:
		return slices.Contains([]string{"", "utc", "local", "ms", "epoch"}, suffix)
	case Duration:
		return suffix == "" || table.Unit(strings.TrimPrefix(suffix, "in")) != 0
	}
	return suffix == ""
}

// unitIn returns the unit that a header ends with, as in duration_ms, or 0.
func unitIn(header string) time.Duration {
	for name := range strings.FieldsSeq(headers[Duration] + " time") {
		if suffix, ok := strings.CutPrefix(header, plain(name)); ok && table.Unit(strings.TrimPrefix(suffix, "in")) != 0 {
			return table.Unit(strings.TrimPrefix(suffix, "in"))
		}
	}
	// One letter could be the end of any word.
	for length := min(len(header), len("milliseconds")); length >= 3; length-- {
		if unit := table.Unit(header[len(header)-length:]); unit != 0 {
			return unit
		}
	}
	return 0
}

// lacks names the columns that every task table needs and this one has not.
func (l *layout) lacks() (names []string) {
	for _, c := range []Column{Task, Start} {
		if !l.has(c) {
			names = append(names, c.String())
		}
	}
	if !l.has(End) && !l.has(Duration) {
		names = append(names, "end (or duration)")
	}
	return names
}

// score rates a header by the columns that it has, and above all by having every needed one.
func (l *layout) score() int {
	score := 0
	if len(l.lacks()) == 0 {
		score = 100
	}
	for c := range columnCount {
		if l.has(c) {
			score++
		}
	}
	return score
}
