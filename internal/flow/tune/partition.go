package tune

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"makespan/internal/flow"
	"makespan/internal/phrase"
	"makespan/internal/record"
	"makespan/internal/sqldb"
)

const (
	// screened is how many rows are read with every column, to drop those with too many values.
	screened = 5000
	// mostValues is where counting a column's values stops, unless more partitions are wanted.
	mostValues = 1000
)

// A tally counts a column's values.
type tally struct {
	field  int
	counts map[string]int
	nulls  int
}

func (t *tuner) rankPartitionKeys(ctx context.Context) error {
	r, threads := t.source, t.Result.Threads
	t.PartitionsWanted = 2 * threads
	var fields []int
	for i, f := range r.Fields {
		if f.Kind != record.Binary && f.Kind != record.JSON && f.Kind != record.Float {
			fields = append(fields, i)
		}
	}
	own := -1
	if name := t.flow.Source.PartitionKey; name != "" {
		var err error
		if own, err = flow.FieldNamed(r.Fields, name); err != nil {
			return err
		}
	}
	tallies, rows, err := t.tally(ctx, fields, "", screened)
	if err == nil && rows == screened {
		fields = nil
		for _, c := range tallies {
			fields = append(fields, c.field)
		}
		// The first rows of a large table are its oldest, so it is sampled all over where that is cheap.
		spread := ""
		if r.Dialect == sqldb.Postgres && r.rows > mostSampled && r.isTable(ctx, t.link) {
			spread = fmt.Sprintf(" TABLESAMPLE SYSTEM (%.8f) REPEATABLE (1)", 50*mostSampled/float64(r.rows))
		} else if r.rows > mostSampled && len(fields) > 0 {
			t.warn("Partition keys were counted in the source's first rows, and later ones may differ.")
		}
		tallies, rows, err = t.tally(ctx, fields, spread, mostSampled)
	}
	if err != nil {
		return err
	}
	if t.PartitionRows, t.PartitionBasis = rows, Estimated; t.SourceRows != nil && t.SourceRows.Basis == Measured && rows == r.rows {
		t.PartitionBasis = Measured
	}
	for _, c := range tallies {
		if len(c.counts) > 1 || (c.field == own && rows > 0) {
			t.PartitionKeys = append(t.PartitionKeys, t.candidate(c, rows))
		}
	}
	slices.SortStableFunc(t.PartitionKeys, func(a, b Candidate) int { return cmp.Compare(t.misfit(a), t.misfit(b)) })
	best := t.ownPartitionKey()
	if own >= 0 && best == nil && rows > 0 {
		t.warn("The flow's partition key, %s, has too many values or is of a kind that does not suit; Pega makes a partition of each value.", r.Fields[own].Name)
	}
	if (best == nil || best.Fault != "") && len(t.PartitionKeys) > 0 {
		best = &t.PartitionKeys[0]
	}
	if best != nil && best.Fault == "" {
		t.PartitionKey, t.largest = &best.Column, best.Largest
	} else {
		t.PartitionFormula = t.partitionFormula()
	}
	return nil
}

func (t *tuner) ownPartitionKey() *Candidate {
	if i := slices.IndexFunc(t.PartitionKeys, func(c Candidate) bool { return strings.EqualFold(c.Column, t.flow.Source.PartitionKey) }); i >= 0 {
		return &t.PartitionKeys[i]
	}
	return nil
}

// tally counts values in some of the source's rows, and returns the columns that have few enough.
func (t *tuner) tally(ctx context.Context, fields []int, spread string, most int) (tallies []*tally, rows int, err error) {
	if len(fields) == 0 {
		return nil, 0, nil
	}
	for _, field := range fields {
		tallies = append(tallies, &tally{field: field, counts: map[string]int{}})
	}
	r, limit := t.source, max(mostValues, 4*t.PartitionsWanted)
	err = t.link.each(ctx, r.database, t.link.left()/4, r.Dialect.Limit(r.selecting(fields...)+spread, most), func(row record.Row) {
		rows++
		for i, v := range row {
			if c := tallies[i]; v.Kind == record.Null {
				c.nulls++
			} else if len(c.counts) <= limit {
				c.counts[v.Text]++
			}
		}
	})
	return slices.DeleteFunc(tallies, func(c *tally) bool { return len(c.counts) > limit }), rows, err
}

func (t *tuner) candidate(from *tally, rows int) Candidate {
	largest := from.nulls
	for _, n := range from.counts {
		largest = max(largest, n)
	}
	c := Candidate{Column: t.source.Fields[from.field].Name, Values: len(from.counts), Nulls: phrase.Fraction(from.nulls, rows), Largest: phrase.Fraction(largest, rows)}
	switch threads := t.Result.Threads; {
	case from.nulls > 0:
		c.Fault = "has NULLs"
	case c.Values < max(2, threads):
		c.Fault = "too few values"
	case c.Values > max(100, 10*t.PartitionsWanted) || c.Values == rows:
		c.Fault = "too many values"
	case c.Largest > min(0.75, 1.5/float64(threads)): // The largest partition would outlast the others by half.
		c.Fault = "skewed"
	}
	return c
}

// misfit is 0 for as many partitions as are wanted, all of one size.
func (t *tuner) misfit(c Candidate) float64 {
	values := float64(max(1, c.Values))
	score := math.Abs(math.Log(values/float64(t.PartitionsWanted))) + 2*math.Log(max(1, c.Largest*values)) + 10*c.Nulls
	if c.Fault != "" {
		score += 1000
	}
	return score
}

// partitionFormula hashes where it can, since ids may all be even.
func (t *tuner) partitionFormula() string {
	r, field := t.source, 0
	if len(r.Fields) == 0 {
		return ""
	}
	if key := t.flow.Source.Key; len(key) > 0 {
		field, _ = flow.FieldNamed(r.Fields, key[0])
	} else if len(r.Key) > 0 {
		field = r.Key[len(r.Key)-1]
	} else if id, err := flow.FieldNamed(r.Fields, "id"); err == nil {
		field = id
	}
	f := r.Fields[field]
	form := map[sqldb.Dialect]string{
		sqldb.Postgres: "ABS(hashtext(CAST(%s AS text)) %% %d)", sqldb.MySQL: "CRC32(%s) %% %d", sqldb.SQLServer: "ABS(CHECKSUM(%s) %% %d)", sqldb.SQLite: "ABS(%s %% %d)",
	}[r.Dialect]
	if r.Dialect == sqldb.SQLite && r.Table != "" && !strings.Contains(f.Origin.Type, "INT") {
		return fmt.Sprintf(form, "rowid", t.PartitionsWanted)
	}
	return fmt.Sprintf(form, r.Dialect.Quote(f.Name), t.PartitionsWanted)
}
