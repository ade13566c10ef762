package flow

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

const (
	// A partition is the most that an interruption undoes, and costs a query and a file.
	recordsInPartition = 100_000
	fewestInPartition  = 500
	mostPartitions     = 10_000
)

// Division cuts a source into ranges, which hold every record once, even one that is added later.
type Division struct {
	// Cuts each begin a partition but the first. After those comes one for NULL. With none, the source is whole.
	Cuts []byte `json:"cuts"`
	// Records is how many there were; -1 when they were not counted.
	Records int64 `json:"records"`
}

func (d Division) cuts() record.Row {
	cuts, _, _ := record.ReadBinary(string(d.Cuts))
	return cuts
}

// Partitions returns how many there are.
func (d Division) Partitions() int {
	if cuts := len(d.cuts()); cuts > 0 {
		return cuts + 2
	}
	return 1
}

// cuttable is what cuts are taken from. MySQL sorts by only the start of a long value, and cuts out of order would overlap.
func (s *source) cuttable() string {
	name := s.Fields[s.by].Origin.Type
	if s.Dialect == sqldb.MySQL && (strings.HasPrefix(name, "VAR") || strings.HasSuffix(name, "TEXT") || strings.HasSuffix(name, "BLOB")) {
		return "LEFT(" + s.ranged() + ", 200)"
	}
	return s.ranged()
}

// divide cuts the source for a number of threads, into about as many partitions at most.
func (s *source) divide(ctx context.Context, c connections, threads int, most int64) (Division, error) {
	if s.by < 0 {
		return Division{Records: -1}, nil
	}
	conn, err := c.to(ctx, s.database, sqldb.Any)
	if err != nil {
		return Division{}, err
	}
	counted, err := conn.All(ctx, s.countQuery())
	if err != nil {
		return Division{}, s.database.Explain(err)
	}
	records, _ := strconv.ParseInt(counted[0][0].Text, 10, 64)
	items, _ := strconv.ParseInt(counted[0][1].Text, 10, 64)
	step := max(min(items/int64(4*threads), recordsInPartition), fewestInPartition)
	switch {
	case s.byValue:
		step = 0
	case s.Table == "":
		step = max(items/int64(threads), fewestInPartition) // Each partition may run the whole query.
	}
	step = max(step, items/most) + 1
	var cuts record.Row
	if items > step || s.byValue {
		err = conn.Each(ctx, s.cutsQuery(step), nil, func(row record.Row) error {
			cuts = append(cuts, row[0])
			return nil
		})
	}
	if err != nil {
		return Division{}, s.database.Explain(err)
	}
	return Division{Cuts: record.AppendBinary(nil, slices.Compact(cuts)), Records: records}, nil
}

// distinct makes the items that are shared out the field's values, and not the records.
func (s *source) distinct() string {
	if s.byValue {
		return "DISTINCT "
	}
	return ""
}

// countQuery counts the records and the items.
func (s *source) countQuery() string {
	count := "COUNT"
	if s.Dialect == sqldb.SQLServer {
		count = "COUNT_BIG"
	}
	return fmt.Sprintf("SELECT %[1]s(*), %[1]s(%s%s) FROM %s AS r", count, s.distinct(), s.ranged(), s.From)
}

// cutsQuery selects every step-th item.
func (s *source) cutsQuery(step int64) string {
	cut := "v"
	if s.Dialect == sqldb.SQLite {
		cut = "+v" // Or the driver would parse a column that is declared as a time.
	}
	items := fmt.Sprintf("SELECT %s%s AS v FROM %s AS r WHERE %[2]s IS NOT NULL", s.distinct(), s.cuttable(), s.From)
	numbered := "SELECT v, ROW_NUMBER() OVER (ORDER BY v) - 1 AS n FROM (" + items + ") AS r"
	return fmt.Sprintf("SELECT %s FROM (%s) AS r WHERE n %% %d = 0 AND n > 0 ORDER BY n", cut, numbered, step)
}
