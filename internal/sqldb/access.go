package sqldb

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"makespan/internal/record"
)

// Prefer sets the connection's planner for the queries that follow.
func (c *Conn) Prefer(ctx context.Context, access Access) error {
	if access == c.access {
		return nil
	}
	c.access = access
	// valueFor gives a setting a value for one way of access, and its default for the others.
	valueFor := func(wanted Access, value string) string {
		if access == wanted {
			return value
		}
		return "DEFAULT"
	}
	var err error
	switch c.Dialect {
	case Postgres:
		const settings = "SET LOCAL enable_seqscan = %s; SET LOCAL enable_bitmapscan = %[1]s; SET LOCAL enable_memoize = %[1]s; SET LOCAL enable_nestloop = %s"
		_, err = c.ExecContext(ctx, fmt.Sprintf(settings, valueFor(ByIndex, "off"), valueFor(ByScan, "off")))
	case MySQL:
		_, err = c.ExecContext(ctx, "SET max_seeks_for_key = "+valueFor(ByIndex, "1"))
	}
	return err
}

// Plan returns how a query ByIndex reaches the relation, on a connection that prefers that.
func (m *Matcher) Plan(ctx context.Context, c *Conn) (Plan, error) {
	// PostgreSQL's plan does not depend on the keys, and no text is a value of all its types.
	var keys []record.Row
	for n := 0; n < 100 && c.Dialect != Postgres; n++ {
		keys = append(keys, slices.Repeat(record.Row{{Kind: record.Text, Text: strconv.Itoa(10 + n)}}, len(m.columns)))
	}
	planned := func() (Plan, error) {
		query, args := m.Query(keys, ByIndex)
		return c.PlanOf(ctx, query, args, "s")
	}
	plan, err := planned()
	if err != nil || !plan.Scans || c.Dialect != SQLite || m.relation.Table == "" {
		return plan, err
	}
	// SQLite has no setting for it, but can be told of each index in turn.
	table, _ := NameAndSchema(m.relation.Table)
	indexes, err := c.All(ctx, "SELECT name FROM pragma_index_list(?) WHERE NOT partial", table)
	for _, index := range indexes {
		m.hint = " INDEXED BY " + SQLite.Quote(index[0].Text)
		if hinted, err := planned(); err != nil || !hinted.Scans {
			return hinted, err
		}
	}
	m.hint = ""
	return plan, err
}

// Sample returns the database's estimate of the relation's rows, or 0, and the keys of some.
func (m *Matcher) Sample(ctx context.Context, c *Conn, count int) (rows float64, keys []record.Row, err error) {
	query := "SELECT " + m.keyed + " FROM " + m.relation.From + " AS s"
	plan, err := c.PlanOf(ctx, query, nil, "s")
	if err == nil {
		keys, err = c.All(ctx, c.Dialect.Limit(query, count))
	}
	return plan.Rows, keys, err
}
