package pega

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/go-faster/jx"
)

// metrics is the JSON of a PEGA0062 entry.
type metrics struct {
	stages              []stageMetrics
	start, end, records int64
}

type stageMetrics struct {
	id, name, class, flow []byte
	in, out, errors       int64
	// recorded may include other stages. Own is the estimate without them, and floor the least that it can be.
	recorded, own, floor time.Duration
}

func parseMetrics(text []byte) (m metrics, ok bool) {
	err := jx.DecodeBytes(text).ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "stageMetrics":
			return d.Arr(func(d *jx.Decoder) error {
				m.stages = append(m.stages, stageMetrics{})
				return d.ObjBytes(m.stages[len(m.stages)-1].field)
			})
		case "recordsProcessed":
			return count(d, &m.records)
		case "timer":
			return d.ObjBytes(func(d *jx.Decoder, key []byte) error {
				switch string(key) {
				case "startTime":
					return count(d, &m.start)
				case "endTime":
					return count(d, &m.end)
				}
				return d.Skip()
			})
		}
		return d.Skip()
	})
	return m, err == nil && len(m.stages) > 0
}

func (s *stageMetrics) field(d *jx.Decoder, key []byte) error {
	switch string(key) {
	case "stageId":
		return word(d, &s.id)
	case "stageName":
		return word(d, &s.name)
	case "dataFlowKeys":
		return d.ObjBytes(func(d *jx.Decoder, key []byte) error {
			switch string(key) {
			case "className":
				return word(d, &s.class)
			case "name":
				return word(d, &s.flow)
			}
			return d.Skip()
		})
	case "recordsIn":
		return count(d, &s.in)
	case "recordsOut":
		return count(d, &s.out)
	case "errorsCount":
		return count(d, &s.errors)
	case "executionTime":
		return count(d, (*int64)(&s.recorded))
	}
	return d.Skip()
}

func word(d *jx.Decoder, into *[]byte) (err error) {
	if d.Next() == jx.Null {
		return d.Null()
	}
	*into, err = d.StrBytes()
	return err
}

func count(d *jx.Decoder, into *int64) error {
	if d.Next() == jx.Null {
		return d.Null()
	}
	n, err := d.Int64()
	*into = max(n, 0)
	return err
}

// elapsed is in milliseconds. The entry's sentence gives only the time per record.
func (m metrics) elapsed(perRecord float64) float64 {
	if m.start > 0 && m.end > m.start {
		return float64(m.end - m.start)
	}
	return perRecord * float64(max(m.records, 1))
}

type timing int

const (
	adding      timing = iota // the stages' times fit in the elapsed time
	nesting                   // one spans it, and includes those that it feeds
	overlapping               // they exceed it in some other way
)

// apportion sets each stage's own time.
func (m metrics) apportion(elapsed float64) timing {
	slices.SortStableFunc(m.stages, func(a, b stageMetrics) int { return cmp.Compare(a.recorded, b.recorded) })
	var sum time.Duration
	for i := range m.stages {
		s := &m.stages[i]
		s.own, s.floor = s.recorded, s.recorded
		sum += s.recorded
	}
	const slack = 0.05
	longest := millis(m.stages[len(m.stages)-1].recorded)
	if millis(sum) <= elapsed*(1+slack) {
		return adding
	}
	kind := nesting
	if longest < elapsed*(1-slack) || longest > elapsed*(1+slack) {
		kind = overlapping
	}
	// The log does not say which stage feeds which. In a straight flow it is the next shortest; in any flow, a stage
	// can include no more than all the shorter ones.
	var next, shorter time.Duration
	for i := range m.stages {
		s := &m.stages[i]
		s.floor = max(0, s.recorded-shorter)
		if shorter += s.recorded; kind == overlapping {
			s.floor = 0
		} else if !s.isSecondary() {
			s.own, next = s.recorded-next, s.recorded
		}
	}
	return kind
}

// isSecondary reports whether the stage is the side input of a Compose or Merge, which is numbered.
func (s *stageMetrics) isSecondary() bool {
	number, ok := bytes.CutPrefix(s.id, []byte("Source"))
	return ok && len(number) > 0
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
