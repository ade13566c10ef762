package airflow

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// notMapped is the map index of an ordinary task.
const notMapped = -1

type runKey struct{ dag, id string }

// An instance is one try of one task. Its duration is not read: on SQLite, Airflow computes it wrongly.
type instance struct {
	run                                   runKey
	task, state, pool, operator, hostname string
	scheduled, queued, start, end         timeline.Instant
	mapIndex, priority, version           int32
	created                               [36]byte // its id in API v2, which rises with time
	try, slots                            int16
}

// A page is one reply of the taskInstances or tries call.
type page struct {
	instances []*instance
	total     int // over all pages; 0 when not given
	// unusable counts the entries left out, and firstFault says which was the first and why.
	unusable   int
	firstFault string
	// dated is set when entries have a logical date, as those of tries do not.
	dated bool
}

// short reports whether there are further pages.
func (p *page) short() bool { return len(p.instances)+p.unusable < p.total }

var errNotInstances = errors.New(`it holds a value that has no list of "task_instances"; expected only Airflow taskInstances replies`)

// decodePages reads one reply, several in a row, or an array of them. Times without a zone are in the one given.
func decodePages(replies []byte, zone *time.Location) (pages []*page, err error) {
	x := instanceDecoder{zone: zone}
	reply := func(d *jx.Decoder) error {
		pages = append(pages, &page{})
		return x.page(d, pages[len(pages)-1])
	}
	d := jx.DecodeBytes(replies)
	for err == nil && d.Next() != jx.Invalid {
		if d.Next() == jx.Array {
			err = d.Arr(reply)
		} else {
			err = reply(d)
		}
	}
	if err != nil || !source.AtEnd(d) {
		return nil, cmp.Or(source.JSONFault(replies, 0), errNotInstances)
	}
	return pages, nil
}

type instanceDecoder struct {
	zone  *time.Location
	texts timeline.Labeller
	fault string // the first in the current entry
}

func (x *instanceDecoder) page(d *jx.Decoder, p *page) error {
	listed := false
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "task_instances":
			listed = true
			return d.Arr(func(d *jx.Decoder) error { return x.entry(d, p) })
		case "total_entries":
			total, err := x.number(d, key, 0)
			p.total = int(total)
			return err
		}
		return d.Skip()
	})
	if err == nil && !listed {
		return errNotInstances
	}
	return err
}

func (x *instanceDecoder) entry(d *jx.Decoder, p *page) (err error) {
	none := timeline.NoTime
	t := &instance{mapIndex: notMapped, scheduled: none, queued: none, start: none, end: none}
	x.fault = ""
	if d.Next() == jx.Object {
		err = x.fields(d, t, p)
	} else {
		x.fault, err = "it is not an object", d.Skip()
	}
	switch {
	case x.fault != "":
	case t.task == "":
		x.fault = "it has no task_id"
	case t.run.dag == "":
		x.fault = "it has no dag_id"
	case t.run.id == "":
		x.fault = "it has no dag_run_id"
	default:
		p.instances = append(p.instances, t)
		return err
	}
	if p.unusable++; p.unusable == 1 {
		p.firstFault = fmt.Sprintf("entry %d", len(p.instances)+1)
		if t.task != "" {
			p.firstFault += fmt.Sprintf(" (%.80q)", t.task)
		}
		p.firstFault += ": " + x.fault
	}
	return err
}

func (x *instanceDecoder) fields(d *jx.Decoder, t *instance, p *page) error {
	var executionDate string
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		var n int32
		switch string(key) {
		case "dag_id":
			t.run.dag, err = x.text(d, key)
		case "dag_run_id":
			t.run.id, err = x.text(d, key)
		case "id":
			var id []byte
			if d.Next() != jx.String {
				return d.Skip()
			}
			id, err = d.StrBytes()
			copy(t.created[:], id)
		case "task_id":
			t.task, err = x.text(d, key)
		case "state":
			t.state, err = x.text(d, key)
		case "pool":
			t.pool, err = x.text(d, key)
		case "operator":
			t.operator, err = x.text(d, key)
		case "hostname":
			t.hostname, err = x.text(d, key)
		case "scheduled_when":
			t.scheduled, err = x.instant(d, key)
		case "queued_when":
			t.queued, err = x.instant(d, key)
		case "start_date":
			t.start, err = x.instant(d, key)
		case "end_date":
			t.end, err = x.instant(d, key)
		case "map_index":
			t.mapIndex, err = x.number(d, key, notMapped)
		case "priority_weight":
			t.priority, err = x.number(d, key, 0)
		case "try_number":
			n, err = x.number(d, key, 0)
			t.try = int16(min(max(n, 0), math.MaxInt16))
		case "pool_slots":
			n, err = x.number(d, key, 0)
			t.slots = int16(min(max(n, 0), math.MaxInt16))
		case "dag_version":
			t.version, err = x.version(d)
		case "execution_date":
			p.dated = true
			executionDate, err = x.text(d, key)
		case "logical_date":
			p.dated, err = true, d.Skip()
		default:
			err = d.Skip()
		}
		return err
	})
	// Before Airflow 2.3 only the date told one run from another.
	t.run.id = cmp.Or(t.run.id, executionDate)
	return err
}

func (x *instanceDecoder) version(d *jx.Decoder) (version int32, err error) {
	if d.Next() != jx.Object {
		return 0, d.Skip()
	}
	err = d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		if string(key) != "version_number" {
			return d.Skip()
		}
		version, err = x.number(d, key, 0)
		return err
	})
	return version, err
}

func (x *instanceDecoder) refuse(key []byte, want string) {
	x.fault = cmp.Or(x.fault, fmt.Sprintf("its %s is not %s", key, want))
}

// scalar reads a string, or a number as it is written. Null is empty.
func (x *instanceDecoder) scalar(d *jx.Decoder, key []byte) ([]byte, error) {
	switch d.Next() {
	case jx.String:
		return d.StrBytes()
	case jx.Number:
		written, err := d.Raw()
		return bytes.TrimSpace(written), err
	case jx.Null:
		return nil, d.Null()
	default:
		x.refuse(key, "text or a number")
		return nil, d.Skip()
	}
}

// text shares one copy of each distinct string.
func (x *instanceDecoder) text(d *jx.Decoder, key []byte) (string, error) {
	written, err := x.scalar(d, key)
	label := x.texts.OfBytes(written)
	return x.texts.Labels().Text(label), err
}

// number saturates, since priorities can be as large as a DAG's author likes.
func (x *instanceDecoder) number(d *jx.Decoder, key []byte, absent int32) (int32, error) {
	written, err := x.scalar(d, key)
	if len(written) == 0 {
		return absent, err
	}
	n, parseErr := strconv.ParseFloat(string(written), 64)
	if parseErr != nil || n != math.Trunc(n) {
		x.refuse(key, "a whole number")
		return absent, err
	}
	return int32(min(max(n, math.MinInt32), math.MaxInt32)), err
}

func (x *instanceDecoder) instant(d *jx.Decoder, key []byte) (timeline.Instant, error) {
	written, err := x.scalar(d, key)
	at, ok := parseInstant(written, x.zone)
	if !ok {
		x.refuse(key, "a time like 2025-03-01T02:00:00Z")
	}
	return at, err
}

// parseInstant also takes the forms in which Python prints a time. Empty text is no time.
func parseInstant(written []byte, zone *time.Location) (at timeline.Instant, ok bool) {
	var t time.Time
	if len(written) == 0 || t.UnmarshalText(written) == nil {
		return timeline.At(t), true
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(string(written), " ", "T", 1), cmp.Or(zone, time.UTC)); err == nil {
			return timeline.At(t), true
		}
	}
	return timeline.NoTime, false
}
