package pega

import (
	"bytes"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// entry is the little of an alert that is looked at. Its slices are into the scanner's buffer.
type entry struct {
	id                string
	stamp             string // empty for a bare message
	observed, message []byte
}

// messageField is the index of the last field, by format version.
var messageField = map[string]int{"4": 21, "5": 27, "6": 29, "7": 31, "8": 36}

// split stops at the message, in which * is not escaped.
func split(text []byte) (e entry, ok bool) {
	if !opensEntry(text) {
		return e, false
	}
	head := bytes.SplitN(text, []byte("*"), 5)
	last, known := messageField[string(head[1])]
	if !known || len(head) < 5 {
		return e, false
	}
	rest := head[4]
	for range last - 4 {
		if _, rest, ok = bytes.Cut(rest, []byte("*")); !ok {
			return e, false
		}
	}
	return entry{id: string(head[2]), stamp: string(head[0]), observed: head[3], message: bytes.TrimSuffix(rest, []byte("*"))}, true
}

// dropStray cuts off later entries whose start was damaged, so that their fields are not taken for this message.
func (e *entry) dropStray() bool {
	at := bytes.Index(e.message, []byte("*PEGA0"))
	if at < 0 {
		return false
	}
	if lineEnd := bytes.LastIndexAny(e.message[:at], "\r\n"); lineEnd >= 0 {
		at = lineEnd
	}
	e.message = bytes.TrimSuffix(bytes.TrimSpace(e.message[:at]), []byte("*"))
	return true
}

// unwrap reads a cloud log's line, or a bare message beside its alert id.
func unwrap(text []byte) (e entry, ok bool) {
	var inner []byte
	var field func(d *jx.Decoder, key []byte) error
	field = func(d *jx.Decoder, key []byte) (err error) {
		switch kind := d.Next(); {
		case string(key) == "log" && kind == jx.Object:
			return d.ObjBytes(field)
		case string(key) == "alert" && kind == jx.String:
			e.id, err = d.Str()
		case string(key) == "message" && kind == jx.String:
			if e.message, err = d.StrAppend(nil); opensEntry(bytes.TrimSpace(e.message)) {
				inner = bytes.TrimSpace(e.message)
			}
		default:
			return d.Skip()
		}
		return err
	}
	if d := jx.DecodeBytes(text); d.ObjBytes(field) != nil || !source.AtEnd(d) {
		return e, false
	}
	if inner != nil {
		return split(inner)
	}
	return e, len(e.id) == len("PEGA0000") && strings.HasPrefix(e.id, "PEGA") && e.message != nil
}

// at is unknown when the time's zone is an abbreviation that the given zone does not use: IST is three zones.
func (e entry) at(zone *time.Location) timeline.Instant {
	if e.stamp == "" {
		return timeline.NoTime
	}
	stamp := e.stamp[:10] + " " + e.stamp[11:]
	if bare, ok := strings.CutSuffix(stamp, " GMT"); ok {
		stamp, zone = bare, time.UTC
	}
	for _, suffix := range []string{"", " Z07:00", " Z0700", "Z07:00", " GMTZ07:00", " MST"} {
		t, err := time.ParseInLocation(time.DateTime+suffix, stamp, zone)
		if err == nil && (suffix != " MST" || t.Location() == zone || t.Location() == time.UTC) {
			return timeline.At(t)
		}
	}
	return timeline.NoTime
}
