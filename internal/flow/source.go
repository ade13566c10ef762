package flow

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"makespan/internal/record"
	"makespan/internal/sqldb"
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

// A plain IS NULL also holds for MySQL's zero dates and PostgreSQL's rows of NULLs, which are in a range too.
var isNull = [...]string{sqldb.Postgres: " IS NOT DISTINCT FROM NULL", sqldb.MySQL: " <=> NULL", sqldb.SQLServer: " IS NULL", sqldb.SQLite: " IS NULL"}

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
