package sink

import (
	"context"
	"fmt"
	"os"

	"github.com/parquet-go/parquet-go"

	"makespan/internal/record"
)

// rowGroupSize bounds memory, since a group is held until it is whole.
const rowGroupSize = 32 << 20

type parquetFormat struct{ fields []record.Field }

func (p parquetFormat) appendRow(data []byte, row record.Row) ([]byte, error) {
	if err := checkRow(p.fields, row, checkForParquet); err != nil {
		return nil, err
	}
	return appendFramed(data, row), nil
}

func checkForParquet(f *record.Field, v record.Value) error {
	fits := !f.Kind.IsTime() || v.Kind == f.Kind
	if f.Kind == record.Decimal && f.Precision > 0 {
		_, _, fits = digitsOf(v.Text)
	}
	if !fits && v.Kind != record.Null {
		return fmt.Errorf("a Parquet %s cannot hold %q", f.Kind, v.Text)
	}
	return checkText(f, v)
}

func (p parquetFormat) write(ctx context.Context, to *os.File, parts partList) error {
	shapes, err := survey(ctx, p.fields, parts)
	if err != nil {
		return err
	}
	var s shredder
	root, columns := s.plan(shapes)
	writer := parquet.NewWriter(to, parquet.NewSchema("record", root), parquet.Compression(&parquet.Snappy))
	rows, held := make([]parquet.Row, 1), 0
	if err := parts.eachRow(ctx, func(row record.Row, size int) error {
		if err := s.shred(columns, row, 0, 0, 0); err != nil {
			return err
		}
		rows[0] = s.take(rows[0][:0])
		if _, err := writer.WriteRows(rows); err != nil {
			return err
		}
		if held += size; held < rowGroupSize {
			return nil
		}
		held = 0
		return writer.Flush()
	}); err != nil {
		return err
	}
	return writer.Close()
}

// A shredder spreads a nested row over Parquet's flat columns.
type shredder struct{ leaves [][]parquet.Value }

// A parquetColumn is a leaf, or a list with items. It covers the leaves from first to before end.
type parquetColumn struct {
	name       string
	convert    converter
	items      []parquetColumn
	first, end int
}

// orderedGroup keeps the order of fields, which parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (s *shredder) plan(shapes []shape) (parquet.Node, []parquetColumn) {
	group, columns := orderedGroup{Group: parquet.Group{}}, make([]parquetColumn, len(shapes))
	for i := range shapes {
		var node parquet.Node
		c := parquetColumn{name: shapes[i].Name, first: len(s.leaves)}
		if shapes[i].Kind == record.List {
			node, c.items = s.plan(shapes[i].items)
			node = parquet.List(node)
		} else {
			node, c.convert = parquetType(&shapes[i])
			s.leaves = append(s.leaves, nil)
		}
		c.end = len(s.leaves)
		columns[i], group.Group[c.name] = c, parquet.Optional(node)
		group.fields = append(group.fields, parquet.Group{c.name: group.Group[c.name]}.Fields()...)
	}
	return group, columns
}

// shred adds a row that is within depth lists. Each list has two levels of definition: not NULL, and not empty.
func (s *shredder) shred(columns []parquetColumn, row record.Row, repetition, definition, depth int) error {
	for i, v := range row {
		switch c := &columns[i]; {
		case v.Kind == record.Null:
			s.addAbsent(c, repetition, definition)
		case c.convert != nil:
			value, err := c.convert(v.Text)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			s.leaves[c.first] = append(s.leaves[c.first], value.Level(repetition, definition+1, c.first))
		case len(v.Rows()) == 0:
			s.addAbsent(c, repetition, definition+1)
		default:
			repeats := repetition
			for _, item := range v.Rows() {
				if err := s.shred(c.items, item, repeats, definition+2, depth+1); err != nil {
					return err
				}
				repeats = depth + 1
			}
		}
	}
	return nil
}

func (s *shredder) addAbsent(c *parquetColumn, repetition, definition int) {
	for leaf := c.first; leaf < c.end; leaf++ {
		s.leaves[leaf] = append(s.leaves[leaf], parquet.NullValue().Level(repetition, definition, leaf))
	}
}

func (s *shredder) take(row parquet.Row) parquet.Row {
	for i, values := range s.leaves {
		row, s.leaves[i] = append(row, values...), values[:0]
	}
	return row
}
