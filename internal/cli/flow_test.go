package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"makespan/internal/sqldb"
	"makespan/internal/sqldb/sqldbtest"
)

func TestAKilledFlowWritesEachRecordOnce(t *testing.T) {
	for name, database := range map[string]func(testing.TB) string{"sqlite": sqldbtest.SQLite, "postgres": sqldbtest.Postgres, "mariadb": sqldbtest.MariaDB} {
		t.Run(name, func(t *testing.T) {
			s, address := &site{T: t, folder: t.TempDir()}, database(t)
			sqldbtest.Writer(t, address)("CREATE TABLE p (id int PRIMARY KEY)", "CREATE TABLE result (id int, n int)", "INSERT INTO result VALUES (0, 0)",
				"INSERT INTO p WITH RECURSIVE s (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 149) SELECT 1 + a.n * 150 + b.n FROM s a, s b")
			for file, destination := range map[string]string{"file.yaml": "file: out.csv", "table.yaml": "table: result, mode: replace"} {
				text := fmt.Sprintf("database: %q\nsource: {table: p}\nsteps: [compose: {table: p, match: {id: id}}, convert: {set: {n: len(p)}, drop: p}]\ndestination: {%s}", address, destination)
				if err := os.WriteFile(filepath.Join(s.folder, file), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
				s.killAtRandom("flow run " + file)
			}
			want := []byte("id,n\n")
			for id := 1; id <= 22500; id++ {
				want = fmt.Appendf(want, "%d,1\n", id)
			}
			if got, err := os.ReadFile(filepath.Join(s.folder, "out.csv")); string(got) != string(want) {
				t.Errorf("the file has %d bytes, not %d: %v", len(got), len(want), err)
			}
			parsed, _ := sqldb.Parse(address)
			conn, err := parsed.Connect(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			if rows, err := conn.All(t.Context(), "SELECT count(*), count(DISTINCT id) FROM result"); err != nil || rows[0][0].Text != "22500" || rows[0][1].Text != "22500" {
				t.Errorf("the table has %v: %v", rows, err)
			}
		})
	}
}
