package tune

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

// catalogue is what a database says of a table. For a view, a query or a user who may not ask, it is empty.
type catalogue struct {
	isTable bool
	// indexed is set if an index begins with a matched column, and unindexed if it is known that none does.
	indexed, unindexed bool
	// fresh is set if the table is known to have barely changed since it was analysed.
	fresh bool
	// overridden are the matched columns whose n_distinct was set by hand.
	overridden []string
	diveLimit  int
}

// estimateRows reads no rows, and returns 0 if there is no estimate.
func (r *relation) estimateRows(ctx context.Context, l *link) float64 {
	if r.Dialect != sqldb.SQLite {
		// A planner allows for growth since the statistics were taken.
		p, _ := l.plan(ctx, r.database, r.selecting(), nil)
		return math.Round(p.Rows)
	}
	if !r.isTable(ctx, l) {
		return 0
	}
	name, _ := sqldb.NameAndSchema(r.Table)
	counted := l.number(ctx, r.database, "SELECT MAX(CAST(stat AS integer)) FROM sqlite_stat1 WHERE tbl = ? COLLATE NOCASE", name)
	span := l.number(ctx, r.database, "SELECT (SELECT MAX(rowid) FROM "+r.From+") - (SELECT MIN(rowid) FROM "+r.From+") + 1")
	// Row ids that span more than the file could hold are sparse, and say nothing.
	if span > l.number(ctx, r.database, "SELECT page_count * page_size / 8 FROM pragma_page_count, pragma_page_size") {
		return counted
	}
	return cmp.Or(span, counted)
}

func (r *relation) isTable(ctx context.Context, l *link) bool {
	name, schema := sqldb.NameAndSchema(r.Table)
	query, args := "", []any{r.From}
	switch r.Dialect {
	case sqldb.Postgres:
		query = "SELECT COUNT(*) FROM pg_class WHERE oid = CAST($1 AS regclass) AND relkind IN ('r', 'p', 'm')"
	case sqldb.MySQL:
		query, args = "SELECT COUNT(*) FROM information_schema.tables WHERE table_name = ? AND table_schema = COALESCE(?, DATABASE()) AND table_type <> 'VIEW'", []any{name, schema}
	case sqldb.SQLServer:
		query = "SELECT COUNT(*) FROM sys.tables WHERE object_id = OBJECT_ID(@p1)"
	case sqldb.SQLite:
		query, args = "SELECT COUNT(*) FROM sqlite_master WHERE name = ? COLLATE NOCASE AND type = 'table'", []any{name}
	}
	return r.Table != "" && l.number(ctx, r.database, query, args...) > 0
}

func (s *secondary) readCatalogue(ctx context.Context) {
	r, l, c := s.relation, s.link, &s.catalogue
	if r.Dialect == sqldb.MySQL {
		c.diveLimit = int(l.number(ctx, r.database, "SELECT @@eq_range_index_dive_limit"))
	}
	if c.isTable = r.isTable(ctx, l); !c.isTable {
		return
	}
	rows := r.estimateRows(ctx, l)
	if rows > 0 {
		s.TableRows = &Figure{rows, Estimated}
	}
	// Each query lists the first column of each index and, where a plan does not tell, the rows expected for a value of it.
	var firsts []record.Row
	table, schema := sqldb.NameAndSchema(r.Table)
	var answered bool
	switch r.Dialect {
	case sqldb.Postgres:
		firsts, answered = l.ask(ctx, r.database, `SELECT a.attname, 0 FROM pg_index i JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[0]
			WHERE i.indisvalid AND i.indpred IS NULL AND i.indrelid = CAST($1 AS regclass)`, r.From)
		overridden, _ := l.ask(ctx, r.database, "SELECT attname FROM pg_attribute WHERE attrelid = CAST($1 AS regclass) AND CAST(attoptions AS text) LIKE '%n_distinct%'", r.From)
		for _, row := range overridden {
			if slices.Contains(s.Columns, row[0].Text) {
				c.overridden = append(c.overridden, row[0].Text)
			}
		}
		analysed := l.number(ctx, r.database, `SELECT reltuples FROM pg_class WHERE oid = CAST($1 AS regclass) AND pg_stat_get_mod_since_analyze(oid) < reltuples / 100
			AND COALESCE(pg_stat_get_last_analyze_time(oid), pg_stat_get_last_autoanalyze_time(oid)) IS NOT NULL`, r.From)
		c.fresh = math.Abs(rows-analysed) < analysed/100
	case sqldb.MySQL:
		firsts, answered = l.ask(ctx, r.database, `SELECT column_name, ? / NULLIF(cardinality, 0) FROM information_schema.statistics
			WHERE table_name = ? AND table_schema = COALESCE(?, DATABASE()) AND seq_in_index = 1`, rows, table, schema)
	case sqldb.SQLServer:
		firsts, answered = l.ask(ctx, r.database, `SELECT COL_NAME(c.object_id, c.column_id), 0 FROM sys.index_columns c JOIN sys.indexes i ON i.object_id = c.object_id
			AND i.index_id = c.index_id WHERE c.object_id = OBJECT_ID(@p1) AND c.key_ordinal = 1 AND i.is_disabled = 0 AND i.has_filter = 0`, r.From)
	case sqldb.SQLite:
		const indexes = " FROM pragma_index_list(?) l, pragma_index_info(l.name) i WHERE i.seqno = 0 AND NOT l.partial"
		const expected = "(SELECT CAST(substr(stat, instr(stat, ' ') + 1) AS integer) FROM sqlite_stat1 WHERE idx = l.name)"
		if firsts, answered = l.ask(ctx, r.database, "SELECT i.name, "+expected+indexes, table); !answered {
			firsts, answered = l.ask(ctx, r.database, "SELECT i.name, 0"+indexes, table)
		}
	}
	c.indexed = len(r.Key) > 0 && slices.Contains(s.matched, r.Key[0])
	for _, first := range firsts {
		if slices.ContainsFunc(s.Columns, func(name string) bool { return strings.EqualFold(name, first[0].Text) }) {
			if c.indexed = true; numberOf(first[1].Text) > 0 && len(s.matched) == 1 {
				s.PlannedRowsPerKey = &Figure{numberOf(first[1].Text), Estimated}
			}
		}
	}
	c.unindexed = answered && !c.indexed
}
