package matillion

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-faster/jx"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// A part is as much of one run as one chunk holds.
type part struct {
	texts    [textFields]string
	numbers  [numberFields]int64
	envelope bool // it has the keys of the API's reply to an action or a fault
	tasks    []timeline.Task
	parents  []timeline.TaskID
	labels   timeline.Labels
	messages map[int]string
}

// A run's text fields.
const (
	runID = iota
	runType
	runGroup
	runProject
	runVersion
	runJob
	runEnvironment
	runState
	runMessage
	textFields
)

// A run's times.
const (
	runQueued = iota
	runStart
	runEnd
	numberFields
)

// decoder keeps its buffers from run to run.
type decoder struct {
	options  source.Options
	labeller timeline.Labeller
	tasks    []timeline.Task
	parents  []timeline.TaskID
	// loose is set once a value was null or quoted where Matillion never writes it so. Checking for that takes time.
	loose bool
}

// fieldError is a field with a value of the wrong type.
type fieldError struct{ key, want string }

func (e fieldError) Error() string {
	return fmt.Sprintf("the field %q is not %s; expected Matillion ETL task history", e.key, e.want)
}

func (x *decoder) chunk(c *chunk) ([]*part, error) {
	var parts []*part
	var endsInTasks bool
	run := func(d *jx.Decoder) (err error) {
		p := &part{}
		parts = append(parts, p)
		endsInTasks, err = x.run(d, p)
		return err
	}
	d := jx.DecodeBytes(c.text)
	var err error
	for err == nil && d.Next() != jx.Invalid {
		if d.Next() == jx.Array {
			err = d.Arr(run)
		} else {
			err = run(d)
		}
	}
	if err == nil && source.AtEnd(d) && (endsInTasks || !c.endsInRun) {
		return parts, nil
	}
	if !x.loose {
		x.loose = true
		return x.chunk(c)
	}
	if fault := source.JSONFault(c.text, c.offset); fault != nil {
		return nil, fault
	}
	if field := (fieldError{}); errors.As(err, &field) {
		return nil, field
	}
	return nil, errNotARun
}

// run reports whether the last key was that of the tasks.
func (x *decoder) run(d *jx.Decoder, p *part) (endsInTasks bool, err error) {
	x.tasks, x.parents = x.tasks[:0], x.parents[:0]
	err = d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		endsInTasks = string(key) == "tasks"
		if endsInTasks && d.Next() != jx.Null {
			if d.Next() != jx.Array {
				return fieldError{"tasks", "an array"}
			}
			return d.Arr(func(d *jx.Decoder) error { return x.task(d, p) })
		}
		if field, ok := runTexts[string(key)]; ok {
			value, err := text(d, key)
			p.texts[field] = string(value)
			return err
		}
		if field, ok := runNumbers[string(key)]; ok {
			p.numbers[field], err = number(d, key)
			return err
		}
		p.envelope = p.envelope || string(key) == "success"
		return d.Skip()
	})
	p.tasks, p.parents, p.labels = slices.Clone(x.tasks), slices.Clone(x.parents), x.labeller.Take()
	return endsInTasks, err
}

var (
	runTexts = map[string]int{
		"id": runID, "type": runType, "groupName": runGroup, "projectName": runProject, "versionName": runVersion,
		"jobName": runJob, "environmentName": runEnvironment, "state": runState, "message": runMessage, "msg": runMessage,
	}
	runNumbers = map[string]int{"enqueuedTime": runQueued, "startTime": runStart, "endTime": runEnd}
)

func (x *decoder) task(d *jx.Decoder, p *part) error {
	task, parent := timeline.NewTask(), timeline.NoID
	var message jx.Raw
	err := d.ObjBytes(func(d *jx.Decoder, key []byte) (err error) {
		var n int64
		var value []byte
		switch string(key) {
		case "taskID":
			n, err = x.number(d, key)
			task.ID = taskID(n)
		case "parentID":
			n, err = x.number(d, key)
			parent = taskID(n)
		case "startTime":
			n, err = x.number(d, key)
			task.Start = instant(n)
		case "endTime":
			n, err = x.number(d, key)
			task.End = instant(n)
		case "rowCount":
			n, err = x.number(d, key)
			task.Rows = max(n, timeline.NoRows)
		case "type":
			value, err = x.text(d, key)
			task.Type, task.Kind = x.labeller.OfBytes(value), kindOf(string(value))
		case "jobName":
			value, err = x.text(d, key)
			task.Job = x.labeller.OfBytes(value)
		case "jobRevision":
			if value, err = text(d, key); len(value) > 0 {
				task.Revision = x.labeller.OfBytes(value)
			}
		case "componentName":
			value, err = x.text(d, key)
			task.Name = x.labeller.OfBytes(value)
		case "state":
			value, err = x.text(d, key)
			task.State = stateOf(string(value))
		case "message":
			message, err = d.Raw()
		default:
			err = d.Skip()
		}
		return err
	})
	if err != nil {
		return err
	}
	// A loop's message is its variables.
	if x.options.KeepsMessage(task.State) && task.Kind != timeline.Loop && message.Type() == jx.String {
		if p.messages == nil {
			p.messages = map[int]string{}
		}
		p.messages[len(x.tasks)], err = jx.DecodeBytes(message).Str()
	}
	x.tasks, x.parents = append(x.tasks, task), append(x.parents, parent)
	return err
}

func (x *decoder) text(d *jx.Decoder, key []byte) ([]byte, error) {
	if x.loose {
		return text(d, key)
	}
	return d.StrBytes()
}

func (x *decoder) number(d *jx.Decoder, key []byte) (int64, error) {
	if x.loose {
		return number(d, key)
	}
	return d.Int64()
}

// text reads a string, a number as it is written, or null.
func text(d *jx.Decoder, key []byte) ([]byte, error) {
	switch d.Next() {
	case jx.String:
		return d.StrBytes()
	case jx.Number:
		written, err := d.Raw()
		return bytes.TrimSuffix(written, []byte(".0")), err
	case jx.Null:
		return nil, d.Null()
	default:
		return nil, fieldError{string(key), "text"}
	}
}

// number reads a whole number, which other tools may have quoted or given a decimal point.
// Null is -1, which is how Matillion writes that there is none.
func number(d *jx.Decoder, key []byte) (int64, error) {
	written, err := text(d, key)
	if err == nil && len(written) == 0 {
		return -1, nil
	}
	if n, parseErr := strconv.ParseFloat(string(written), 64); err == nil && parseErr == nil && n == float64(int64(n)) {
		return int64(n), nil
	}
	return 0, fieldError{string(key), "a whole number"}
}
