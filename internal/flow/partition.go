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

// A source is the flow's, once described.
type source struct {
	*sqldb.Relation
	database *sqldb.Database
	key      []int
	// by is the field whose ranges are the partitions; -1 for none.
	by int
	// byValue gives each value of it a partition.
	byValue bool
	// united is set for a union on SQLite, whose arms may each convert a cut to another type.
	united bool
}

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

func describeSource(ctx context.Context, c connections, f *Flow) (*source, error) {
	conn, err := c.to(ctx, f.Source.Database, sqldb.Any)
	if err != nil {
		return nil, err
	}
	s := &source{database: f.Source.Database, by: -1, byValue: f.Source.PartitionKey != ""}
	if s.Relation, err = conn.Describe(ctx, f.Source.Name, f.Source.Query); err != nil {
		return nil, s.database.Explain(err)
	}
	if s.key, err = fieldsNamed(s.Fields, f.Source.Key); err != nil {
		return nil, fmt.Errorf("key: %w", err)
	} else if len(s.key) == 0 {
		s.key = s.Key
	}
	if s.byValue {
		if s.by, err = FieldNamed(s.Fields, f.Source.PartitionKey); err != nil {
			return nil, fmt.Errorf("partition_key: %w", err)
		}
	} else if len(s.key) > 0 {
		s.by = s.key[0]
	}
	if s.Dialect == sqldb.SQLite && s.by >= 0 {
		plan, err := conn.All(ctx, "EXPLAIN QUERY PLAN SELECT * FROM "+s.From+" AS r")
		if err != nil {
			return nil, s.database.Explain(err)
		}
		s.united = slices.ContainsFunc(plan, func(step record.Row) bool { return strings.Contains(step[3].Text, "UNION") })
	}
	return s, nil
}

// ranged is the partitioning field as SQL. MySQL sorts an ENUM one way and compares it another.
func (s *source) ranged() string {
	if f := s.Fields[s.by]; s.Dialect == sqldb.MySQL && (f.Origin.Type == "ENUM" || f.Origin.Type == "SET") {
		return "CONCAT(" + s.Column("r", s.by) + ")"
	}
	if s.united {
		return "+" + s.Column("r", s.by)
	}
	return s.Column("r", s.by)
}

// cuttable is what cuts are taken from. MySQL sorts by only the start of a long value, and cuts out of order would overlap.
func (s *source) cuttable() string {
	name := s.Fields[s.by].Origin.Type
	if s.Dialect == sqldb.MySQL && (strings.HasPrefix(name, "VAR") || strings.HasSuffix(name, "TEXT") || strings.HasSuffix(name, "BLOB")) {
		return "LEFT(" + s.ranged() + ", 200)"
	}
	return s.ranged()
}

// A plain IS NULL also holds for MySQL's zero dates and PostgreSQL's rows of NULLs, which are in a range too.
var isNull = [...]string{sqldb.Postgres: " IS NOT DISTINCT FROM NULL", sqldb.MySQL: " <=> NULL", sqldb.SQLServer: " IS NULL", sqldb.SQLite: " IS NULL"}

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

// read calls use with each record of a partition, in the order of the key. The row is reused.
func (s *source) read(ctx context.Context, c connections, cuts record.Row, partition int, use func(record.Row) error) error {
	var conditions, order []string
	var args []any
	compare := func(operator string, cut record.Value) {
		parameter := s.Dialect.Parameter(&args, s.Fields[s.by], cut)
		if s.Dialect == sqldb.Postgres {
			parameter = "CAST(" + parameter + " AS " + s.Fields[s.by].Origin.Type + ")"
		}
		conditions = append(conditions, s.ranged()+operator+parameter)
	}
	if partition > len(cuts) {
		conditions = append(conditions, s.ranged()+isNull[s.Dialect])
	} else if partition > 0 {
		compare(" >= ", cuts[partition-1])
	}
	if partition < len(cuts) {
		compare(" < ", cuts[partition])
	}
	query := "SELECT " + s.Selected("r") + " FROM " + s.From + " AS r"
	if len(conditions) > 0 {
		query += " WHERE " + strings.Join(conditions, " AND ")
	}
	for _, field := range s.key {
		order = append(order, s.Column("r", field))
	}
	if len(order) > 0 {
		query += " ORDER BY " + strings.Join(order, ", ")
	}
	conn, err := c.to(ctx, s.database, sqldb.Any)
	if err != nil {
		return err
	}
	// Or the rest would be read before the query is given up.
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	var stopped error
	if err = conn.Each(ctx, query, args, func(row record.Row) error {
		if stopped = use(row); stopped != nil {
			abandon()
		}
		return stopped
	}); err != nil && stopped == nil {
		return stageError{readStage, s.database.Explain(err)}
	}
	return stopped
}
