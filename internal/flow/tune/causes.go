package tune

import (
	"fmt"
	"slices"
	"strings"

	"makespan/internal/phrase"
	"makespan/internal/record"
	"makespan/internal/sqldb"
)

const (
	// smallTable is the most rows that are as quick to scan as a batch is to look up.
	smallTable = 2000
	// muchOfTable is the share of its rows at which a scan is a fair choice.
	muchOfTable = 0.05
	// wildEstimate is how many times too high an estimate is before statistics are blamed.
	wildEstimate = 5
)

func (s *secondary) small() bool { return s.TableRows != nil && s.TableRows.Value <= smallTable }

func (s *secondary) blame(name, why string, cure ...string) {
	s.Causes = append(s.Causes, Cause{name, why, cure})
}

// diagnose judges the flip, and finds its likely causes.
func (s *secondary) diagnose() {
	if s.RowsPerKey != nil && s.RowsPerKey.Value == 0 {
		s.note("None of the keys that were timed matched a row; check the step's match.")
	}
	switch s.Verdict = Harmful; {
	case s.LongestTried == 0:
		s.Verdict = Untried
	case s.flip == 0:
		s.Verdict = Kept
	case s.small():
		s.Verdict = Right
		s.blame("small-table", fmt.Sprintf("With an estimated %s, the table is as quick to scan as to search.", phrase.Count(int(s.TableRows.Value), "row")))
	case s.converts && s.relation.Dialect == sqldb.SQLServer && s.narrowColumn() && (s.narrowFlip == 0 || s.narrowFlip > s.flip):
		without := "is kept"
		if s.narrowFlip > 0 {
			without = fmt.Sprint("is kept below ", s.narrowFlip, " keys")
		}
		s.blame(UnicodeCause, "JDBC sends text as nvarchar, so the varchar column is converted; with varchar keys the index "+without+
			". Add sendStringParametersAsUnicode=false to the JDBC URL, if no flow needs to send other characters.")
	case s.neverIndexed:
		s.diagnoseNoIndex()
	default:
		s.diagnoseEstimate()
	}
}

func (s *secondary) narrowColumn() bool {
	return slices.ContainsFunc(s.matched, func(i int) bool { return sqldb.IsNarrowText(s.relation.Fields[i]) })
}

func (s *secondary) diagnoseNoIndex() {
	r := s.relation
	if s.catalogue.unindexed {
		var columns []string
		for _, name := range s.Columns {
			columns = append(columns, r.Dialect.Quote(name))
		}
		bare, _ := sqldb.NameAndSchema(r.Table)
		name, table := bare+"_"+strings.Join(s.Columns, "_"), r.From
		if r.Dialect == sqldb.SQLite { // It allows no schema there.
			table = r.Dialect.Quote(bare)
		}
		s.blame("no-index", "No index of the whole table begins with "+strings.Join(s.Columns, " or ")+". No batch size makes up for that; smaller batches only mean more scans.",
			fmt.Sprintf("CREATE INDEX %s ON %s (%s);", r.Dialect.Quote(name), table, strings.Join(columns, ", ")))
	}
	key := distinct(s.records)[0]
	for i, field := range s.matched {
		column, sent := r.Fields[field], key[i].Kind
		if o := s.origins[i]; o.relation != nil && column.Kind != record.Null && sent != column.Kind && (s.converts || (column.Kind == record.Text && sent.IsNumber() && r.Dialect == sqldb.MySQL)) {
			s.blame("mismatched-types", fmt.Sprintf("The keys are %s and %s is %s, so every row is converted to be compared, at any batch size. "+
				"Give the two one type, or select the key from %s like this, if that loses nothing:", sent, column.Name, column.Kind, o.relation.title), castFor(o, column.Kind))
		}
	}
	switch {
	case len(s.Causes) > 0:
	case s.converts:
		s.blame("mismatched-types", "The plan converts the column to compare it, at any batch size. Give the keys the column's type and collation.")
	case !s.catalogue.isTable:
		s.Verdict = Undecided
		s.blame("query-scans", "Even for one key, this view or query scans a table. That matters unless the table is small: "+
			"see that the matched columns are indexed, and are not computed, grouped or limited.")
	default:
		s.Verdict = Undecided
		s.blame("index-unused", "An index is not used even for one key. Each key may select much of the table, the statistics may be stale, or the index may have another collation.", s.analyse())
	}
}

func castFor(o origin, kind record.Kind) string {
	d := o.relation.Dialect
	name := map[record.Kind]string{record.Integer: "bigint", record.Decimal: "numeric", record.Text: "varchar(255)", record.Date: "date"}[kind]
	if d == sqldb.MySQL {
		name = map[record.Kind]string{record.Integer: "SIGNED", record.Decimal: "DECIMAL(65, 30)", record.Text: "CHAR", record.Date: "DATE"}[kind]
	}
	if name == "" {
		name = kind.String()
	}
	field := d.Quote(o.relation.Fields[o.field].Name)
	return fmt.Sprintf("CAST(%s AS %s) AS %s", field, name, field)
}

func (s *secondary) analyse() string {
	command := "ANALYZE "
	switch s.relation.Dialect {
	case sqldb.MySQL:
		command = "ANALYZE TABLE "
	case sqldb.SQLServer:
		command = "UPDATE STATISTICS "
	}
	return command + s.relation.From + ";"
}

// diagnoseEstimate is for an index that short lists use.
func (s *secondary) diagnoseEstimate() {
	actual, planned := s.RowsPerKey, s.PlannedRowsPerKey
	if actual != nil && actual.Value == 0 {
		actual = nil // Keys that match nothing say nothing of the statistics.
	}
	switch {
	case actual != nil && s.TableRows != nil && actual.Value*float64(s.flip) >= muchOfTable*s.TableRows.Value && (planned == nil || planned.Value < wildEstimate*actual.Value):
		s.Verdict = Right
		s.blame("many-rows", fmt.Sprintf("A list of %s selects an estimated %.0f%% of the table, so a scan is a fair choice.",
			phrase.Count(s.flip, "key"), min(100, 100*actual.Value*float64(s.flip)/s.TableRows.Value)))
	case actual != nil && planned != nil && planned.Value >= wildEstimate*max(1, actual.Value):
		s.blameStatistics(fmt.Sprintf("The planner estimates %s rows a key, and %.2f were measured.", phrase.Number(int(planned.Value)), actual.Value))
	case actual == nil || planned == nil:
		s.Verdict = s.timedVerdict()
		s.blame("unknown", "The planner's estimate could not be compared with real rows. Stale statistics are the usual cause.", s.statisticsCure()...)
	default:
		s.Verdict = s.timedVerdict()
		s.blame("planner-costs", "The planner's estimate of the rows is not far out, and by its own costs a scan is cheaper. "+map[Verdict]string{
			Right: "The timings bear that out.", Harmful: "The timings say otherwise.", Undecided: "Only timing the scans, as --load does, can settle that.",
		}[s.Verdict])
	}
	if s.flip == s.catalogue.diveLimit {
		s.blame("dive-limit", fmt.Sprintf("From %d keys on, the server trusts its statistics instead of looking in the index. "+
			"If the flip outlasts ANALYZE, raise that limit, which affects every new connection:", s.flip), fmt.Sprintf("SET GLOBAL eq_range_index_dive_limit = %d;", max(longestList, s.before)+1))
	}
}

// timedVerdict compares the shortest scanning batch, which is the dearest, with the best that uses the index.
func (s *secondary) timedVerdict() Verdict {
	i, indexed := slices.IndexFunc(s.Timings, func(t Timing) bool { return t.Scans }), s.cheapestIndexed()
	switch {
	case i < 0 || s.Timings[i].PerRecord == nil || indexed == 0:
		return Undecided
	case s.Timings[i].PerRecord.Value > 2*indexed:
		return Harmful
	}
	return Right
}

func (s *secondary) statisticsCure() []string {
	if !s.catalogue.isTable {
		return nil
	}
	return []string{s.analyse()}
}

func (s *secondary) blameStatistics(evidence string) {
	alter := func(columns []string, change string) (cure []string) {
		for _, name := range columns {
			cure = append(cure, fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s %s;", s.relation.From, s.relation.Dialect.Quote(name), change))
		}
		return append(cure, s.analyse())
	}
	switch c := s.catalogue; {
	case len(c.overridden) > 0:
		s.blame("n-distinct-override", evidence+" The column's n_distinct was set by hand, so ANALYZE alone will not cure it.", alter(c.overridden, "RESET (n_distinct, n_distinct_inherited)")...)
	case c.fresh:
		s.blame("skew", evidence+" The statistics are fresh, so ANALYZE alone is unlikely to cure it: common values probably hide the rare ones from its sample.", alter(s.Columns, "SET STATISTICS 10000")...)
	case c.isTable:
		s.blame("stale-statistics", evidence+" The statistics are probably stale. If the flip outlasts new ones, the keys are skewed.", s.analyse())
	default:
		s.blame("stale-statistics", evidence+" The statistics of a table behind this view or query are probably stale; analyse its tables.")
	}
}
