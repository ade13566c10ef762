package pega

import (
	"fmt"

	"makespan/internal/phrase"
)

type fault int

const (
	unreadable fault = iota
	overLong
	unknownWording
	undated
	unplaced
	notUTF8
	tooVaried
)

var faultTexts = [...]string{
	unreadable:     "left out what is not a whole entry of format version 4 to 8",
	overLong:       fmt.Sprintf("read only the first %d MB of an entry", maxEntry>>20),
	unknownWording: "left a message out of the rankings, as its wording is not known",
	undated:        "could not read an entry's time; if its zone is not GMT, name it with --timezone",
	unplaced:       "left out an entry with no known time; if its zone is not GMT, name it with --timezone",
	notUTF8:        "a name is not UTF-8; name its code page, as in --encoding windows-1252",
	tooVaried:      "rankings are incomplete, as only " + phrase.Number(maxGroups) + " groups of a kind are kept; narrow --since and --until",
}

// faults counts what went wrong. It never quotes the log.
type faults struct {
	file string // where the scan is
	line int
	seen [len(faultTexts)]struct {
		count int
		first string
	}
	copies []string
}

func (f *faults) add(kind fault) {
	seen := &f.seen[kind]
	if seen.count++; seen.count == 1 {
		seen.first = fmt.Sprintf("%s, line %d", f.file, f.line)
	}
}

func (f *faults) warnings() []string {
	warnings := []string{}
	for kind, seen := range f.seen {
		if seen.count > 0 {
			warnings = append(warnings, fmt.Sprintf("%s (%s, first in %s)", faultTexts[kind], phrase.Count(seen.count, "time"), seen.first))
		}
	}
	return append(warnings, f.copies...)
}
