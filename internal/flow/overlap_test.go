package flow_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"makespan/internal/flow"
	"makespan/internal/sqldb"
)

// respelt returns another URL of the site's database, and the name of its default schema.
func (s *site) respelt() (address, schema string) {
	switch s.dialect {
	case sqldb.SQLite:
		link := filepath.Join(s.TempDir(), "link.db")
		if err := os.Symlink(strings.TrimPrefix(s.address, "sqlite:"), link); err != nil {
			s.Fatal(err)
		}
		return "sqlite:" + link, "main"
	case sqldb.Postgres:
		return strings.Replace(s.address, "postgres:", "postgresql:", 1), "public"
	case sqldb.MySQL:
		return strings.Replace(s.address, "mysql:", "mariadb:", 1), s.query("SELECT DATABASE()")[0][0].Text
	}
	return s.address, "dbo"
}

func TestATableThatIsReadIsNotReplaced(t *testing.T) {
	onEach(t, func(s *site) {
		s.customers()
		s.exec("CREATE VIEW open_account AS SELECT * FROM account WHERE id < 12")
		address, schema := s.respelt()
		const (
			filtered = "source: {table: account}\nsteps: [filter: id < 12]\n"
			replace  = "destination: {table: account, mode: replace}"
		)
		composing := func(secondary string) string {
			return "source: {table: customer}\nsteps: [compose: {" + secondary + ", match: {customer_id: id}, as: m}, convert: {keep: id}]\n"
		}
		texts := []string{
			filtered + replace,
			filtered + "destination: {table: " + schema + ".account, mode: replace}",
			filtered + fmt.Sprintf("destination: {database: %q, table: account, mode: replace}", address),
			composing("table: account") + replace,
		}
		if s.dialect == sqldb.Postgres || s.dialect == sqldb.SQLite {
			texts = append(texts, "source: {table: open_account}\n"+replace, "source: {query: SELECT id FROM account WHERE id < 12}\n"+replace,
				composing("query: SELECT customer_id FROM account")+replace)
		}
		for _, text := range texts {
			if _, err := flow.Run(s.Context(), s.load(text), flow.Options{}); err == nil || !strings.Contains(err.Error(), "replace would delete") {
				s.Errorf("%s\n%v", text, err)
			}
		}
		if rows := s.query("SELECT id FROM account"); len(rows) != 4 {
			s.Errorf("left %v", rows)
		}
		// A name in a query need not be the table's.
		s.run("source: {query: SELECT id FROM (SELECT id FROM customer) account}\n" + replace)
		s.run("source: {table: customer}\ndestination: {database: 'sqlite:new.db', table: customer, mode: replace}")
		s.run("source: {table: customer}\ndestination: {database: 'sqlite:new.db', table: customer, mode: replace}")
	})
}

func TestOnlyAWholeFlowAppendsToItsSource(t *testing.T) {
	onEach(t, func(s *site) {
		s.customers()
		const text = "source: {table: customer}\nsteps: [convert: {set: {id: id + 10}}]\ndestination: {table: customer, mode: append}"
		share := must(flow.Divide(s.Context(), s.load(text), 2))[0]
		if _, err := flow.Run(s.Context(), s.load(text), flow.Options{Share: &share}); err == nil || !strings.Contains(err.Error(), "what another has added") {
			s.Errorf("a share: %v", err)
		}
		if s.run(text); len(s.query("SELECT id FROM customer")) != 6 {
			s.Error("the whole flow did not add each record once")
		}
	})
}
