package sqldb

import (
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"makespan/internal/record"
)

func FuzzPlansCanBeReported(f *testing.F) {
	f.Add(`[{"Plan":{"Workers Planned":2,"Plans":[{"Node Type":"Seq Scan","Relation Name":"t","Alias":"t","Parallel Aware":true,"Plan Rows":1e308}]}}]`)
	f.Add(`<RelOp PhysicalOp="Index Seek" EstimateRows="NaN" EstimateRebinds="2"><Object Alias="[t]" Index="[i]"/></RelOp>`)
	f.Add("MATERIALIZE v\nSEARCH t USING INDEX i (k=?)\nSCAN v\nSCAN u")
	f.Fuzz(func(t *testing.T, document string) {
		var rows []record.Row
		for i, line := range strings.Split(document, "\n") {
			rows = append(rows, record.Row{{Text: strconv.Itoa(i + 1)}, {Text: strconv.Itoa(i / 2)}, {}, {Text: line}})
		}
		postgres, _ := readPostgresPlan(document, func(postgresNode) (bool, error) { return false, nil })
		sqlServer, _ := readShowplan(document)
		for _, accesses := range [][]access{postgres, sqlServer, readSQLitePlan(rows)} {
			plan := summarise(accesses, "t")
			if _, err := json.Marshal(plan); err != nil || plan.Rows < 0 {
				t.Errorf("%+v: %v", plan, err)
			}
			for _, a := range accesses {
				if a.alias == keysAlias {
					t.Errorf("the keys count as a table: %+v", a)
				}
			}
		}
	})
}

// The password is written as it is, which is the usual mistake, and escaped.
func FuzzAddressNeverShowsItsPassword(f *testing.F) {
	for _, seed := range []string{"", "@", "/", "?a=", "#", "%", ";pwd=", ":"} {
		f.Add(seed, "host:1/db?x=1")
	}
	f.Fuzz(func(t *testing.T, middle, rest string) {
		const before, after = "tiger", "lily"

		if all := strings.ToLower(middle + rest); strings.Contains(all, before) || strings.Contains(all, after) {
			return
		}
		password := before + middle + after
		for _, scheme := range []string{"postgres", "mysql", "sqlserver"} {
			for _, user := range []string{"me:" + password, url.UserPassword("me", password).String()} {
				database, err := Parse(scheme + "://" + user + "@" + rest)
				var shown string
				if err != nil {
					shown = err.Error()
				} else {
					shown = database.String()
				}
				if strings.Contains(shown, before) || strings.Contains(shown, after) {
					t.Errorf("%s://%s@%s is shown as %s", scheme, user, rest, shown)
				}
			}
		}
	})
}

func FuzzAStatementLosesOnlyItsEnd(f *testing.F) {
	f.Add("SELECT E'a\\':since', $x$ ; $x$, [b]]], `c` /* /* */ */ FROM t WHERE d::date > :Since; -- e")
	f.Fuzz(func(t *testing.T, text string) {
		for dialect := range tokens {
			if s := dialect.Statement(text); !strings.HasPrefix(text, s.Text) || len(s.Parameters) > 0 {
				t.Errorf("%v made it %+v", dialect, s)
			}
			if s := dialect.Statement(text, "since"); len(s.Parameters) > strings.Count(text, ":") {
				t.Errorf("%v found %v", dialect, s.Parameters)
			}
		}
	})
}
