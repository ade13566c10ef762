package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"makespan/internal/phrase"
	"makespan/internal/record"
)

// The most rows that are read from the source, counted in it, and read from a secondary for its keys.
const (
	mostSampled  = 200_000
	mostCounted  = 1_000_000
	mostBorrowed = 5_000
)

type source struct {
	*relation
	// rows is 0 when that is not known.
	rows int
}

// sample reads the keys, unsorted, as a flow that reads its source from the top would meet them.
func (t *tuner) sample(ctx context.Context) error {
	var fields []int
	for _, s := range t.secondaries {
		for _, o := range s.origins {
			if o.relation == t.source.relation && !slices.Contains(fields, o.field) {
				fields = append(fields, o.field)
			}
		}
	}
	var rows []record.Row
	whole := false
	if len(fields) > 0 {
		var err error
		if rows, whole, err = t.firstRows(ctx, t.source.relation, fields, mostSampled); err != nil {
			return err
		}
	}
	if t.SourceRows = (&Figure{float64(len(rows)), Measured}); !whole {
		t.SourceRows = t.countSource(ctx, len(rows))
	}
	if t.SourceRows != nil {
		t.source.rows = int(t.SourceRows.Value)
	}
	for _, s := range t.secondaries {
		if slices.ContainsFunc(s.origins, func(o origin) bool { return o.relation != t.source.relation }) {
			if err := t.borrowKeys(ctx, s); err != nil {
				return err
			}
			continue
		}
		s.records, s.whole, s.KeysFrom = make([]record.Row, len(rows)), whole, "the source"
		for i, row := range rows {
			for _, o := range s.origins {
				s.records[i] = append(s.records[i], row[slices.Index(fields, o.field)])
			}
		}
		if !whole {
			s.KeysFrom = fmt.Sprintf("the source's first %s rows", phrase.Number(len(rows)))
		}
	}
	return nil
}

// firstRows makes do with the rows that came in time.
func (t *tuner) firstRows(ctx context.Context, r *relation, fields []int, most int) (rows []record.Row, whole bool, err error) {
	err = t.link.each(ctx, r.database, t.link.left()/3, r.Dialect.Limit(r.selecting(fields...), most), func(row record.Row) { rows = append(rows, slices.Clone(row)) })
	if err != nil && (!errors.Is(err, errTime) || len(rows) == 0) {
		return nil, false, fmt.Errorf("reading keys from %s: %w", r.title, err)
	}
	return rows, err == nil && len(rows) < most, nil
}

func (t *tuner) countSource(ctx context.Context, seen int) *Figure {
	r := t.source.relation
	if rows, _ := t.link.ask(ctx, r.database, "SELECT COUNT(*) FROM ("+r.Dialect.Limit("SELECT 1 AS one FROM "+r.From+" AS s", mostCounted)+") AS c"); len(rows) > 0 {
		if seen = int(numberOf(rows[0][0].Text)); seen < mostCounted {
			return &Figure{float64(seen), Measured}
		}
	}
	// An estimate below what was seen is plainly wrong.
	if estimate := r.estimateRows(ctx, t.link); estimate > 0 && estimate >= float64(seen) {
		return &Figure{estimate, Estimated}
	}
	t.warn("The source has at least %s rows and no estimate to believe, so no time is predicted.", phrase.Number(seen))
	return nil
}

// borrowKeys finds stand-ins for keys that exist only once earlier steps have run.
func (t *tuner) borrowKeys(ctx context.Context, s *secondary) (err error) {
	from, fields := s.origins[0].relation, []int{}
	for _, o := range s.origins {
		if fields = append(fields, o.field); o.relation == nil || o.relation != from {
			from, fields = s.relation, s.matched
			break
		}
	}
	s.records, _, err = t.firstRows(ctx, from, fields, mostBorrowed)
	s.borrowed, s.KeysFrom = true, fmt.Sprintf("the first %s of %s", phrase.Count(len(s.records), "row"), from.title)
	s.note("An earlier step makes its keys, so those in %s stand in for them. Real keys may cost more, and lose the index at another length.", s.KeysFrom)
	return err
}

// distinct returns the keys that would be sent for some records, in their order. NULL matches nothing and is left out.
func distinct(records []record.Row) (keys []record.Row) {
	seen := make(map[string]bool, len(records))
	var id []byte
	for _, key := range records {
		id = id[:0]
		for _, v := range key {
			id = append(append(id, v.Text...), 0, byte(v.Kind))
		}
		if !seen[string(id)] && !slices.ContainsFunc(key, func(v record.Value) bool { return v.Kind == record.Null }) {
			seen[string(id)], keys = true, append(keys, key)
		}
	}
	return keys
}
