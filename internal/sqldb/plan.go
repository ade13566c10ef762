package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"makespan/internal/record"
)

// Plan is how a query reaches a table.
type Plan struct {
	// Scans is set when a whole table or a whole index is read.
	Scans bool
	// Index is the one that is searched or walked, if any.
	Index string
	// Rows is the planner's estimate, or 0. For a scan on MySQL it is the rows read, and not those that match.
	Rows float64
	// Converts is set when the column is converted to be compared.
	Converts bool
}

// keysAlias names what carries a lookup's keys, which is always read whole.
const keysAlias = "u"

// An access is one base table's part in a plan.
type access struct {
	Plan
	alias string
}

// PlanOf reads, without running the query, how it reaches one table, which has the alias in it. Args are as
// Dialect.Bind returns. A plan does not say which tables lie behind a view or a subquery, so a scan of any base table
// counts, except under the alias u.
func (c *Conn) PlanOf(ctx context.Context, query string, args []any, alias string) (Plan, error) {
	read := map[Dialect]func(context.Context, string, []any) ([]access, error){
		Postgres: c.postgresPlan, MySQL: c.mysqlPlan, SQLServer: c.sqlServerPlan, SQLite: c.sqlitePlan,
	}[c.Dialect]
	accesses, err := read(ctx, query, args)
	if err != nil {
		return Plan{}, fmt.Errorf("reading a plan: %w", err)
	}
	return summarise(accesses, alias), nil
}

func summarise(accesses []access, alias string) (p Plan) {
	var own Plan
	for _, a := range accesses {
		p.Scans, p.Converts, p.Index, p.Rows = p.Scans || a.Scans, p.Converts || a.Converts, cmp.Or(p.Index, a.Index), p.Rows+a.Rows
		if a.alias == alias {
			own.Index, own.Rows = cmp.Or(own.Index, a.Index), max(own.Rows, a.Rows)
		}
	}
	p.Index, p.Rows = cmp.Or(own.Index, p.Index), cmp.Or(own.Rows, p.Rows)
	// JSON can hold neither NaN nor infinity.
	if !(p.Rows >= 0 && p.Rows <= math.MaxFloat64) {
		p.Rows = 0
	}
	return p
}

type postgresNode struct {
	Type          string  `json:"Node Type"`
	Relation      string  `json:"Relation Name"`
	Index         string  `json:"Index Name"`
	Condition     string  `json:"Index Cond"`
	Rows          float64 `json:"Plan Rows"`
	Parallel      bool    `json:"Parallel Aware"`
	Workers       float64 `json:"Workers Planned"`
	Alias, Filter string
	Plans         []postgresNode
}

// A cast to text is left out: it is how every varchar is compared.
var postgresCast = regexp.MustCompile(`[\w"]\)::(numeric|double precision|real|timestamp|bpchar)[a-z ]* = `)

func (c *Conn) postgresPlan(ctx context.Context, query string, args []any) ([]access, error) {
	rows, err := c.All(ctx, "EXPLAIN (FORMAT JSON) "+query, args...)
	if err != nil {
		return nil, err
	}
	return readPostgresPlan(rows[0][0].Text, func(n postgresNode) (bool, error) { return c.walksIndex(ctx, n) })
}

func readPostgresPlan(document string, walksIndex func(postgresNode) (bool, error)) (accesses []access, err error) {
	var roots []struct{ Plan postgresNode }
	if err := json.Unmarshal([]byte(document), &roots); err != nil {
		return nil, err
	}
	var walk func(n postgresNode, alias string, workers float64)
	walk = func(n postgresNode, alias string, workers float64) {
		alias, workers = cmp.Or(n.Alias, alias), cmp.Or(n.Workers, workers)
		if alias != keysAlias && (n.Relation != "" || n.Index != "") {
			a := access{alias: alias, Plan: Plan{Index: n.Index, Converts: postgresCast.MatchString(n.Filter)}}
			if a.Scans = n.Type == "Seq Scan"; n.Index != "" && err == nil {
				a.Scans, err = walksIndex(n)
			}
			if n.Relation != "" {
				a.Rows = n.Rows
			}
			if n.Parallel { // The estimate is for each process, of which the leader does less.
				a.Rows *= workers + max(0, 1-0.3*workers)
			}
			accesses = append(accesses, a)
		}
		for _, child := range n.Plans {
			walk(child, alias, workers)
		}
	}
	for _, root := range roots {
		walk(root.Plan, "", 0)
	}
	return accesses, err
}

// walksIndex allows for a condition on only the later columns of a B-tree, which looks like a search and is none.
func (c *Conn) walksIndex(ctx context.Context, n postgresNode) (bool, error) {
	if n.Condition == "" {
		return true, nil
	}
	firsts, err := c.All(ctx, `SELECT quote_ident(a.attname) FROM pg_class c JOIN pg_index i ON i.indexrelid = c.oid JOIN pg_am m ON m.oid = c.relam
		JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[0] WHERE c.relname = $1 AND m.amname = 'btree' AND i.indnkeyatts > 1`, n.Index)
	return len(firsts) > 0 && !slices.ContainsFunc(firsts, func(first record.Row) bool {
		return strings.Contains(n.Condition, "("+first[0].Text+" ") || strings.Contains(n.Condition, "("+first[0].Text+")") || strings.Contains(n.Condition, "ROW("+first[0].Text+",")
	}), err
}

func (c *Conn) mysqlPlan(ctx context.Context, query string, args []any) (accesses []access, err error) {
	rows, err := c.QueryContext(ctx, "EXPLAIN "+query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	if !slices.Contains(names, "type") {
		return nil, errors.New("EXPLAIN gave no table; set explain_format to TRADITIONAL")
	}
	cells, targets := map[string]*sql.NullString{"Extra": {}, "table": {}, "key": {}, "rows": {}}, []any{}
	for _, name := range names {
		cells[name] = new(sql.NullString)
		targets = append(targets, cells[name])
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		table, kind, extra := cells["table"].String, strings.TrimPrefix(cells["type"].String, "hash_"), cells["Extra"].String
		if table == "" || table == keysAlias || table[0] == '<' || strings.Contains(extra, "Table function") {
			continue
		}
		a := access{alias: table, Plan: Plan{Index: cells["key"].String}}
		a.Scans = kind == "ALL" || kind == "index" || strings.Contains(extra, "skip scan")
		a.Rows, _ = strconv.ParseFloat(cells["rows"].String, 64)
		accesses = append(accesses, a)
	}
	if err := cmp.Or(rows.Err(), rows.Close()); err != nil || !summarise(accesses, "").Scans {
		return accesses, err
	}
	warnings, err := c.All(ctx, "SHOW WARNINGS")
	accesses[0].Converts = slices.ContainsFunc(warnings, func(w record.Row) bool {
		return w[1].Text == "1739" || strings.HasPrefix(w[2].Text, "Cannot use key")
	})
	return accesses, err
}

var (
	sqliteAccess  = regexp.MustCompile(`^(SCAN|SEARCH|BLOOM FILTER ON) (.+?)(?: USING (.*)| VIRTUAL TABLE.*| \(.*=\?\)| LEFT-JOIN)?$`)
	sqliteIndex   = regexp.MustCompile(`INDEX ([^(].*?)(?: \(.*)?$|(PRIMARY KEY)`)
	sqliteMade    = regexp.MustCompile(`^(?:CO-ROUTINE|MATERIALIZE) (.+)$`)
	sqliteNoTable = regexp.MustCompile(`^SCAN ((\d+ )?CONSTANT ROWS?|\d+-ROW VALUES CLAUSE|\(subquery-\d+\))$| VIRTUAL TABLE `)
)

func (c *Conn) sqlitePlan(ctx context.Context, query string, args []any) ([]access, error) {
	rows, err := c.All(ctx, "EXPLAIN QUERY PLAN "+query, args...)
	return readSQLitePlan(rows), err
}

func readSQLitePlan(rows []record.Row) (accesses []access) {
	parents, made := map[string]string{}, map[string]string{}
	for _, row := range rows {
		id, detail := row[0].Text, row[3].Text
		parents[id] = row[1].Text
		if m := sqliteMade.FindStringSubmatch(detail); m != nil {
			made[m[1]] = id
		}
		m := sqliteAccess.FindStringSubmatch(detail)
		if m == nil || m[2] == keysAlias || sqliteNoTable.MatchString(detail) {
			continue
		}
		// A subquery's result is no table, though a table within it may have the same name.
		within := id
		for within != "" && within != made[m[2]] {
			within = parents[within]
		}
		if made[m[2]] != "" && within == "" {
			continue
		}
		a := access{alias: m[2], Plan: Plan{Scans: m[1] != "SEARCH" || strings.HasPrefix(m[3], "AUTOMATIC") || strings.Contains(m[3], "ANY(")}}
		if index := sqliteIndex.FindStringSubmatch(m[3]); index != nil {
			a.Index = index[1] + index[2]
		}
		accesses = append(accesses, a)
	}
	return accesses
}
