package tune

import (
	"context"
	"fmt"
	"time"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

// A secondary is one lookup under study.
type secondary struct {
	*Lookup
	relation          *relation
	link              *link
	load              bool
	matched, selected []int
	origins           []origin
	// before is the batch size in use.
	before int
	// unicode sends text to SQL Server as JDBC does.
	unicode bool

	// records has the key of each sampled record. They are whole if that is all of the source, and borrowed if they
	// are from another table.
	records         []record.Row
	whole, borrowed bool

	// flip is 0 if the index is kept, and narrowFlip is the same for text that is not sent as Unicode.
	flip, narrowFlip int
	// converts is from the plan at the flip; neverIndexed is set if no list at all used an index.
	converts, neverIndexed bool
	catalogue              catalogue
	// keysCounted is how many keys RowsPerKey rests on.
	keysCounted int
}

func (s *secondary) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

// A query is the IN list of one batch. Its text is empty if the batch has no keys.
type query struct {
	text  string
	args  []any
	keys  int
	scans bool
}

func (s *secondary) queryFor(keys []record.Row) (q query) {
	if len(keys) == 0 {
		return q
	}
	r := s.relation
	var columns []string
	for _, i := range s.matched {
		columns = append(columns, r.Column(alias, i))
	}
	q.keys, q.text = len(keys), r.selecting(s.selected...)+" WHERE "+r.Dialect.InList(columns, keys, func(i int, v record.Value) string {
		column := r.Fields[s.matched[i]]
		if s.unicode {
			column.Origin = nil
		}
		placeholder := r.Dialect.Parameter(&q.args, column, v)
		// PostgreSQL would give a parameter the column's type, where JDBC sends the value's.
		if r.Dialect == sqldb.Postgres && column.Kind.IsNumber() && v.Kind.IsNumber() && v.Kind > column.Kind {
			return fmt.Sprintf("CAST(%s AS %s)", placeholder, map[record.Kind]string{record.Decimal: "numeric", record.Float: "float8"}[v.Kind])
		}
		return placeholder
	})
	return q
}

func (s *secondary) planFor(ctx context.Context, keys []record.Row) (sqldb.Plan, error) {
	q := s.queryFor(keys)
	return s.link.plan(ctx, s.relation.database, q.text, q.args)
}

// planned returns a batch's query with its own plan read, since a plan depends on the keys and not only on their number.
func (s *secondary) planned(ctx context.Context, records []record.Row) (query, error) {
	q := s.queryFor(distinct(records))
	if q.keys == 0 {
		return q, nil
	}
	p, err := s.link.plan(ctx, s.relation.database, q.text, q.args)
	q.scans = p.Scans
	return q, err
}

func (s *secondary) mayRun(q query) bool { return s.load || !q.scans }

// mostKeys is how many fit in one statement.
func (s *secondary) mostKeys() int { return s.relation.Dialect.MostParameters() / len(s.matched) }

// run times a query until its last row has come.
func (s *secondary) run(ctx context.Context, l *link, q query, limit time.Duration) (took time.Duration, rows int, err error) {
	if q.keys == 0 {
		return 0, 0, nil
	}
	err = l.use(ctx, s.relation.database, limit, func(ctx context.Context, c *sqldb.Conn) error {
		start := time.Now()
		defer func() { took = time.Since(start) }()
		return c.Each(ctx, q.text, q.args, func(record.Row) error { rows++; return nil })
	})
	return took, rows, err
}
