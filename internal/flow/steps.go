package flow

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"makespan/internal/flow/formula"
	"makespan/internal/record"
)

// A pipeline is stages, and the fields that come out of them.
type pipeline struct {
	stages []stage
	fields []record.Field
	// sourced has, for each field, its index in the source; -1 for one that a step made.
	sourced []int
}

// add appends a stage, whose name is made unique, since the history knows it by that.
func (p *pipeline) add(name string, apply applier) *stage {
	unique := name
	for n := 2; slices.ContainsFunc(p.stages, func(s stage) bool { return s.name == unique }); n++ {
		unique = fmt.Sprintf("%s (%d)", name, n)
	}
	p.stages = append(p.stages, stage{name: unique, in: p.fields, apply: apply})
	return &p.stages[len(p.stages)-1]
}

func (p *pipeline) addField(f record.Field, remedy string) error {
	if record.Index(p.fields, f.Name) >= 0 {
		return fmt.Errorf("the record already has a field called %s; %s", f.Name, remedy)
	}
	p.fields, p.sourced = append(slices.Clip(p.fields), f), append(slices.Clip(p.sourced), -1)
	return nil
}

func newPipeline(ctx context.Context, c connections, f *Flow, source []record.Field) (*pipeline, error) {
	p := &pipeline{fields: source}
	for i := range source {
		p.sourced = append(p.sourced, i)
	}
	for i, step := range f.Steps {
		var err error
		switch {
		case step.Join != nil:
			err = p.addJoin(ctx, c, step.Join, cmp.Or(step.Join.BatchSize, f.BatchSize))
		case step.Convert != nil:
			err = p.addConvert(step.Convert)
		default:
			err = p.addFilter(step.Filter)
		}
		if err != nil {
			return nil, fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return p, nil
}

func (p *pipeline) addFilter(text string) error {
	condition, err := formula.CompileCondition(text, p.fields)
	p.add("filter", func(_ *batch, rows []record.Row, reject func(record.Row, error)) ([]record.Row, error) {
		kept := make([]record.Row, 0, len(rows))
		for _, row := range rows {
			if holds, err := condition.Holds(row); err != nil {
				reject(row, err)
			} else if holds {
				kept = append(kept, row)
			}
		}
		return kept, nil
	})
	return err
}

func (p *pipeline) addConvert(c *Convert) error {
	if c.Unpack != "" {
		if err := p.addUnpack(c.Unpack, c.Prefix); err != nil {
			return err
		}
	}
	if len(c.Set)+len(c.Keep)+len(c.Drop) == 0 {
		return nil
	}
	fields, sourced := slices.Clone(p.fields), slices.Clone(p.sourced)
	formulas, targets := make([]*formula.Formula, len(c.Set)), make([]int, len(c.Set))
	for i, assignment := range c.Set {
		var err error
		if formulas[i], err = formula.Compile(assignment.Formula, slices.Clone(fields)); err != nil {
			return fmt.Errorf("%s: %w", assignment.Field, err)
		}
		if targets[i] = record.Index(fields, assignment.Field); targets[i] < 0 {
			targets[i], fields, sourced = len(fields), append(fields, record.Field{}), append(sourced, -1)
		}
		fields[targets[i]], sourced[targets[i]] = formulas[i].Field(), -1
		fields[targets[i]].Name = assignment.Field
	}
	kept, err := keptFields(fields, c.Keep, c.Drop)
	if err != nil {
		return err
	}
	p.add("convert", func(b *batch, rows []record.Row, reject func(record.Row, error)) ([]record.Row, error) {
		var room slab
		converted, working := make([]record.Row, 0, len(rows)), make(record.Row, len(fields))
	nextRow:
		for _, row := range rows {
			copy(working, row)
			for i, f := range formulas {
				value, err := f.Value(working)
				if working[targets[i]] = value; err != nil {
					reject(row, fmt.Errorf("%s: %w", c.Set[i].Field, err))
					continue nextRow
				}
			}
			converted = append(converted, pick(room.row(len(kept))[:0], working, kept))
			if err := b.hold(converted[len(converted)-1]); err != nil {
				return nil, err
			}
		}
		return converted, nil
	})
	p.fields, p.sourced = pick(nil, fields, kept), pick(nil, sourced, kept)
	return nil
}

// pick appends the items at some indexes.
func pick[S ~[]T, T any](to, from S, indexes []int) S {
	for _, i := range indexes {
		to = append(to, from[i])
	}
	return to
}

func fieldsNamed(fields []record.Field, names []string) (indexes []int, err error) {
	for _, name := range names {
		i, err := FieldNamed(fields, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(indexes, i) {
			indexes = append(indexes, i)
		}
	}
	return indexes, nil
}

// keptFields returns the indexes of those to keep or, if none is named, of all but those to drop.
func keptFields(fields []record.Field, keep, drop []string) (kept []int, err error) {
	if len(keep) > 0 {
		return fieldsNamed(fields, keep)
	}
	dropped, err := fieldsNamed(fields, drop)
	for i := range fields {
		if !slices.Contains(dropped, i) {
			kept = append(kept, i)
		}
	}
	return kept, err
}

func (p *pipeline) addUnpack(name, prefix string) error {
	list, err := FieldNamed(p.fields, name)
	if err != nil {
		return err
	}
	items := p.fields[list]
	if items.Kind != record.List {
		return fmt.Errorf("%s is not a list, so it cannot be unpacked", name)
	}
	others, _ := keptFields(p.fields, nil, []string{items.Name})
	p.add("unpack "+items.Name, func(b *batch, rows []record.Row, _ func(record.Row, error)) (unpacked []record.Row, err error) {
		var room slab
		var rest record.Row
		for _, row := range rows {
			rest = pick(rest[:0], row, others)
			for _, item := range row[list].Rows() {
				unpacked = append(unpacked, room.joined(rest, item))
				if err := b.hold(unpacked[len(unpacked)-1]); err != nil {
					return nil, err
				}
			}
		}
		return unpacked, nil
	})
	p.fields, p.sourced = pick(nil, p.fields, others), pick(nil, p.sourced, others)
	for _, f := range items.Fields {
		f.Name = prefix + f.Name
		err = cmp.Or(err, p.addField(f, "give the list's fields a prefix"))
	}
	return err
}
