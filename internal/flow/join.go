package flow

import (
	"cmp"
	"context"
	"slices"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

func (p *pipeline) addJoin(ctx context.Context, c connections, j *Join, batchSize int) error {
	conn, err := c.to(ctx, j.Database, sqldb.Any)
	if err != nil {
		return err
	}
	secondary, err := conn.Describe(ctx, j.Name, j.Query)
	if err != nil {
		return j.Database.Explain(err)
	}
	l := &lookup{database: j.Database, secondary: secondary, way: j.Lookup, mostKeys: batchSize}
	var columns []int
	for _, m := range j.Match {
		column, field, err := m.Find(secondary.Fields, p.fields)
		if err != nil {
			return err
		}
		columns, l.fields = append(columns, column), append(l.fields, field)
	}
	taken, err := keptFields(secondary.Fields, j.Columns, nil)
	if err != nil {
		return err
	}
	if j.As == "" && len(j.Columns) == 0 {
		// As with USING, a column that is matched with its namesake is there already.
		taken = slices.DeleteFunc(taken, func(column int) bool {
			at := slices.Index(columns, column)
			return at >= 0 && p.fields[l.fields[at]].Name == j.Prefix+secondary.Fields[column].Name
		})
	}
	l.prepare(pick(nil, p.fields, l.fields), columns, taken)
	if !slices.Contains(pick(nil, p.sourced, l.fields), -1) {
		l.sourced = pick(nil, p.sourced, l.fields)
	}
	if err := l.chooseWay(ctx, c); err != nil {
		return j.Database.Explain(err)
	}
	fields := pick(nil, secondary.Fields, taken)
	if j.As != "" {
		p.add("compose "+j.As, l.compose).lookup = l
		return p.addField(record.Field{Name: j.As, Kind: record.List, Fields: fields}, "name the list otherwise with as")
	}
	p.add("merge "+cmp.Or(j.Name, "query"), func(b *batch, rows []record.Row, _ func(record.Row, error)) ([]record.Row, error) {
		return l.merge(b, rows, j.Outer)
	}).lookup = l
	for _, f := range fields {
		f.Name = j.Prefix + f.Name
		err = cmp.Or(err, p.addField(f, "give the merge a prefix, or list the columns to take"))
	}
	return err
}

func (l *lookup) compose(b *batch, rows []record.Row, _ func(record.Row, error)) ([]record.Row, error) {
	matches, err := l.find(b, rows)
	if err != nil {
		return nil, err
	}
	var room slab
	composed := make([]record.Row, len(rows))
	for i, row := range rows {
		composed[i] = room.joined(row, record.Row{record.ListOf(&matches[i])})
	}
	return composed, nil
}

func (l *lookup) merge(b *batch, rows []record.Row, outer bool) ([]record.Row, error) {
	matches, err := l.find(b, rows)
	if err != nil {
		return nil, err
	}
	var room slab
	merged, none := make([]record.Row, 0, len(rows)), []record.Row{make(record.Row, l.width)}
	for i, row := range rows {
		if outer && len(matches[i]) == 0 {
			matches[i] = none
		}
		for _, match := range matches[i] {
			merged = append(merged, room.joined(row, match))
			if err := b.hold(merged[len(merged)-1]); err != nil {
				return nil, err
			}
		}
	}
	return merged, nil
}
