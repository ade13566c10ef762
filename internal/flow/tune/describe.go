package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"makespan/internal/flow"
	"makespan/internal/record"
	"makespan/internal/sqldb"
)

const alias = "s"

// A relation is a table or a query, with its database.
type relation struct {
	*sqldb.Relation
	database *sqldb.Database
	title    string
}

func (r *relation) selecting(fields ...int) string {
	return "SELECT " + r.Selected(alias, fields...) + " FROM " + r.From + " AS " + alias
}

// An origin is the column that a field of the record comes from. A formula's field has none.
type origin struct {
	relation *relation
	field    int
}

// A shape is the record's fields at some step.
type shape struct {
	fields  []record.Field
	origins []origin
	lists   map[string]*secondary
}

func (s *shape) set(name string, o origin) {
	if i := record.Index(s.fields, name); i >= 0 {
		s.origins[i] = o
	} else {
		s.fields, s.origins = append(s.fields, record.Field{Name: name}), append(s.origins, o)
	}
}

func (s *shape) add(prefix string, r *relation, fields []int) {
	for i, f := range r.Fields {
		if (len(fields) == 0 || slices.Contains(fields, i)) && record.Index(s.fields, prefix+f.Name) < 0 {
			s.set(prefix+f.Name, origin{r, i})
		}
	}
}

func (s *shape) convert(c *flow.Convert) {
	if list := s.lists[strings.ToLower(c.Unpack)]; list != nil {
		s.add(c.Prefix, list.relation, list.selected)
	}
	for _, a := range c.Set {
		var o origin
		if i := record.Index(s.fields, strings.TrimSpace(a.Formula)); i >= 0 {
			o = s.origins[i]
		}
		s.set(a.Field, o)
	}
}

func (t *tuner) relationOf(ctx context.Context, table flow.Table, title string) (*relation, error) {
	r := &relation{database: table.Database, title: cmp.Or(table.Name, title)}
	if err := t.link.use(ctx, r.database, t.link.left(), func(ctx context.Context, c *sqldb.Conn) (err error) {
		r.Relation, err = c.Describe(ctx, table.Name, table.Query)
		return err
	}); err != nil {
		return nil, fmt.Errorf("%s: %w", r.title, err)
	}
	return r, nil
}

// describe follows the steps, to learn where each lookup's keys come from.
func (t *tuner) describe(ctx context.Context) error {
	r, err := t.relationOf(ctx, t.flow.Source.Table, "the source")
	if err != nil {
		return err
	}
	t.source = &source{relation: r}
	now, recounted := &shape{lists: map[string]*secondary{}}, 0
	now.add("", r, nil)
	for i, step := range t.flow.Steps {
		if step.Convert != nil {
			now.convert(step.Convert)
		}
		if step.Join != nil {
			s, err := t.secondaryOf(ctx, i+1, step.Join, now)
			if err != nil {
				return fmt.Errorf("step %d: %w", i+1, err)
			}
			if recounted > 0 {
				s.note("Step %d may change how many records come here; the prediction takes one for each row of the source.", recounted)
			}
			t.secondaries, t.Lookups = append(t.secondaries, s), append(t.Lookups, s.Lookup)
			if step.Join.As != "" {
				now.lists[strings.ToLower(step.Join.As)] = s
				continue
			}
			now.add(step.Join.Prefix, s.relation, s.selected)
		}
		if step.Convert == nil || step.Convert.Unpack != "" {
			recounted = i + 1
		}
	}
	return nil
}

func (t *tuner) secondaryOf(ctx context.Context, step int, j *flow.Join, now *shape) (*secondary, error) {
	r, err := t.relationOf(ctx, j.Table, cmp.Or(j.As, fmt.Sprintf("the query of step %d", step)))
	if err != nil {
		return nil, err
	}
	s := &secondary{
		Lookup:   &Lookup{Table: r.title, Step: step, Causes: []Cause{}, Timings: []Timing{}, Notes: []string{}},
		relation: r, link: t.link, load: t.Options.Load, before: cmp.Or(j.BatchSize, t.Before.BatchSize), unicode: true,
	}
	for _, name := range j.Columns {
		i, err := flow.FieldNamed(r.Fields, name)
		if err != nil {
			return nil, err
		}
		s.selected = append(s.selected, i)
	}
	for _, m := range j.Match {
		column, field, err := m.Find(r.Fields, now.fields)
		if err != nil {
			return nil, err
		}
		s.matched, s.origins, s.Columns = append(s.matched, column), append(s.origins, now.origins[field]), append(s.Columns, r.Fields[column].Name)
	}
	return s, nil
}
