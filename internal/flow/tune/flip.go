package tune

import (
	"context"
	"slices"
	"strings"

	"makespan/internal/phrase"
	"makespan/internal/record"
	"makespan/internal/sqldb"
)

// A plan can return to the index at a greater length, so bisection starts from the first rung that scans. Some rungs
// are either side of the databases' own thresholds.
var rungs = []int{1, 2, 5, 10, 25, 50, 64, 65, 100, 150, 199, 200, 250, 350, 500, 750, 999, 1000}

// findFlip reads plans, and runs nothing.
func (s *secondary) findFlip(ctx context.Context) (err error) {
	keys, wanted := distinct(s.records), max(longestList, s.before)
	s.LongestTried = min(wanted, len(keys), s.mostKeys())
	switch {
	case len(keys) == 0:
		s.note("There are no keys in %s, so nothing was tried.", s.KeysFrom)
		return nil
	case s.LongestTried < wanted && s.LongestTried == len(keys):
		s.note("With only %s in %s, lists of %s to %s were not tried.", phrase.Count(len(keys), "distinct key"), s.KeysFrom, phrase.Number(len(keys)+1), phrase.Number(wanted))
	case s.LongestTried < wanted:
		s.note("A list of more than %s has too many parameters for %s.", phrase.Count(s.LongestTried, "key"), s.relation.Dialect)
	}
	if s.relation.Dialect == sqldb.SQLServer {
		s.note("These plans are for literal values. SQL Server may plan parameters otherwise, and reuses the first plan of each length.")
		if s.narrowColumn() {
			s.unicode = false
			if s.narrowFlip, err = s.search(ctx, keys); err != nil {
				return err
			}
			s.unicode = true
		}
	}
	if s.flip, err = s.search(ctx, keys); s.flip > 0 {
		s.IndexLostAt = &s.flip
	}
	return err
}

// search returns the shortest list that scans, among lists from the start, the middle and the end of the keys.
func (s *secondary) search(ctx context.Context, keys []record.Row) (flip int, err error) {
	s.neverIndexed, s.converts = true, false
	spare := len(keys) - s.LongestTried
	for _, start := range slices.Compact([]int{0, spare / 2, spare}) {
		longest := s.LongestTried
		if flip > 0 {
			longest = max(1, flip-1)
		}
		found, err := shortestScan(longest, func(n int) (bool, error) {
			p, err := s.planFor(ctx, keys[start:start+n])
			s.converts, s.neverIndexed = s.converts || p.Converts, s.neverIndexed && p.Scans
			if !p.Scans && p.Rows > 0 && start == 0 && s.relation.Dialect != sqldb.MySQL { // MySQL looks in the index for a short list.
				s.PlannedRowsPerKey = &Figure{p.Rows / float64(n), Estimated}
			}
			return p.Scans, err
		})
		if err != nil {
			return 0, err
		}
		if found > 0 {
			flip = found
		}
	}
	return flip, nil
}

// shortestScan returns 0 if no length up to the longest scans.
func shortestScan(longest int, scans func(n int) (bool, error)) (int, error) {
	good, bad := 0, 0
	for good < longest && bad != good+1 {
		n := (good + bad) / 2
		if bad == 0 {
			n = min(longest, 2*good)
			if i, _ := slices.BinarySearch(rungs, good+1); i < len(rungs) {
				n = min(longest, rungs[i])
			}
		}
		switch scanned, err := scans(n); {
		case err != nil:
			return 0, err
		case scanned:
			bad = n
		default:
			good = n
		}
	}
	return bad, nil
}

// checkGenericPlan says where PostgreSQL's plan for a reused statement differs from the one for these keys.
func (s *secondary) checkGenericPlan(ctx context.Context) {
	if s.relation.Dialect != sqldb.Postgres || s.LongestTried == 0 || s.small() {
		return
	}
	keys := distinct(s.records)
	for _, n := range slices.Compact([]int{min(s.before, s.LongestTried), min(s.BatchSize, s.LongestTried)}) {
		generic, err := s.genericPlan(ctx, s.queryFor(keys[:n]))
		if err != nil {
			s.note("The generic plan, to which JDBC's reused statements may switch, could not be read.")
			return
		}
		if generic.Scans != (s.flip > 0 && n >= s.flip) {
			does := "keeps the index"
			if generic.Scans {
				does = "scans"
			}
			s.note("After five executions a reused statement, as JDBC's is, may switch to a generic plan, which at %s %s. "+
				"The figures here are for plans made each time (plan_cache_mode = force_custom_plan).",
				phrase.Count(n, "key"), does)
		}
	}
}

func (s *secondary) genericPlan(ctx context.Context, q query) (p sqldb.Plan, err error) {
	err = s.link.use(ctx, s.relation.database, s.link.left()/8, func(ctx context.Context, c *sqldb.Conn) (err error) {
		// A failure ends the transaction, and the setting with it.
		if _, err = c.All(ctx, "SET LOCAL plan_cache_mode = force_generic_plan"); err != nil {
			return err
		}
		if _, err = c.ExecContext(ctx, "PREPARE makespan_tune AS "+q.text); err != nil {
			_, _ = c.All(ctx, "SELECT 1") // This begins a new transaction in place of the failed one.
			return err
		}
		p, err = c.PlanOf(ctx, "EXECUTE makespan_tune (NULL"+strings.Repeat(", NULL", len(q.args)-1)+")", nil, alias)
		if _, undoing := c.ExecContext(ctx, "DEALLOCATE makespan_tune; SET LOCAL plan_cache_mode TO DEFAULT"); err == nil {
			err = undoing
		}
		return err
	})
	return p, err
}
