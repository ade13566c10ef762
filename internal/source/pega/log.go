package pega

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc64"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"makespan/internal/phrase"
	"makespan/internal/source"
	"makespan/internal/timeline"
)

// These bound memory, whatever the log holds.
const (
	maxGroups = 20_000 // of each kind
	maxName   = 250
)

// Filter chooses entries. The zero value chooses all.
type Filter struct {
	// Flow matches in any case.
	Flow         string
	Since, Until time.Time
}

// Log tallies the entries of one or more files.
type Log struct {
	filter      Filter
	files       []string
	openings    map[uint64]string // the file that begins with each entry
	alerts      groups[string, AlertCount]
	flows       groups[string, Flow]
	stages      groups[stageKey, Stage]
	named       groups[[2]string, NamedStage]
	queries     groups[queryKey, Query]
	composes    groups[[2]string, Compose]
	failures    groups[[2]string, Failure]
	otherFlows  groups[string, struct{}]
	first, last timeline.Instant
	flowless    int
	faults      faults
	statement   statement // reused, for its buffers
}

// NewLog returns an empty log.
func NewLog(filter Filter) *Log {
	return &Log{filter: filter, openings: map[uint64]string{}, first: timeline.NoTime, last: timeline.NoTime}
}

// Files names what has been read.
func (l *Log) Files() []string { return l.files }

// groups is a map that stops growing.
type groups[K comparable, V any] map[K]*V

// at returns the key's group or, once there are too many, one that is thrown away.
func (g *groups[K, V]) at(key K, f *faults) *V {
	if *g == nil {
		*g = groups[K, V]{}
	}
	group := (*g)[key]
	if group == nil {
		if group = new(V); len(*g) < maxGroups {
			(*g)[key] = group
		} else {
			f.add(tooVaried)
		}
	}
	return group
}

func (l *Log) read(ctx context.Context, in *source.Input) error {
	parse, zone, entries := split, cmp.Or(in.Zone, time.UTC), 0
	_, wrapped := layoutOf(in)
	if wrapped {
		parse = unwrap
	}
	l.files = append(l.files, in.Name)
	err := scan(ctx, in, wrapped, func(text []byte, line int, cut bool) {
		l.faults.file, l.faults.line = in.Name, line
		e, ok := parse(text)
		if !ok {
			l.faults.add(unreadable)
			return
		}
		if e.dropStray() {
			l.faults.add(unreadable)
		}
		if cut {
			l.faults.add(overLong)
		}
		if entries++; entries == 1 {
			l.noteOpening(in.Name, text)
		}
		l.add(e, e.at(zone))
	})
	if err == nil && entries == 0 {
		return errors.New("it looks like a Pega alert log, but no entry can be read; expected format version 4 to 8, as text or as one JSON object a line")
	}
	return err
}

// noteOpening catches a log beside its own copy, which would double every count.
func (l *Log) noteOpening(file string, text []byte) {
	sum := crc64.Checksum(text, crc64.MakeTable(crc64.ECMA))
	if other, seen := l.openings[sum]; seen {
		l.faults.copies = append(l.faults.copies, fmt.Sprintf("%s begins with the same entry as %s; what they share is counted twice", file, other))
	}
	l.openings[sum] = file
}

func (l *Log) add(e entry, at timeline.Instant) {
	since, until := timeline.At(l.filter.Since), timeline.At(l.filter.Until)
	switch windowed := since.Known() || until.Known(); {
	case !at.Known() && windowed:
		l.faults.add(unplaced)
		return
	case !at.Known() && e.stamp != "":
		l.faults.add(undated)
	case at < since || (until.Known() && at >= until):
		return
	}
	var chosen bool
	switch e.id {
	case "PEGA0062":
		chosen = l.addSlowFlow(e)
	case "PEGA0005", "PEGA0042":
		chosen = l.addQuery(e)
	case "PEGA0072":
		chosen = l.addFailure(e)
	case "PEGA0078":
		chosen = l.addCompose(e)
	default:
		chosen = l.filter.Flow == "" || strings.EqualFold(l.filter.Flow, string(captured(flowNamed, e.message)))
	}
	if chosen {
		count := l.alerts.at(e.id, &l.faults)
		count.Alert, count.Entries = e.id, count.Entries+1
		l.first, l.last = timeline.Earlier(l.first, at), max(l.last, at)
	}
}

func (l *Log) chooses(flow string) bool {
	if l.filter.Flow == "" || strings.EqualFold(l.filter.Flow, flow) {
		return true
	}
	if flow != "" {
		l.otherFlows.at(flow, new(faults))
	}
	return false
}

// misworded notes an entry whose message says too little, and reports whether it is still counted.
func (l *Log) misworded() bool {
	l.faults.add(unknownWording)
	return l.filter.Flow == ""
}

// name copies a name out of the scanner's buffer.
func (l *Log) name(text []byte) string {
	if !utf8.Valid(text) {
		l.faults.add(notUTF8)
	}
	name := strings.ToValidUTF8(string(text), "\uFFFD")
	if len(name) > maxName {
		return strings.ToValidUTF8(name[:maxName/2]+"…"+name[len(name)-maxName/2:], "")
	}
	return name
}

func (l *Log) nothingChosen() error {
	const most = 10
	message := "no entry of the alert log matches the selection"
	if names := slices.Sorted(maps.Keys(l.otherFlows)); len(names) > most {
		message += "; its flows include " + phrase.List(names[:most])
	} else if len(names) > 0 {
		message += "; choose --job from " + phrase.List(names)
	}
	if count := l.faults.seen[unplaced].count; count > 0 {
		message += "; entries with no known time: " + phrase.Number(count)
	}
	return errors.New(phrase.OneLine(message))
}
