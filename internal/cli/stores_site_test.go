package cli_test

import (
	"bytes"
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"makespan/internal/sqldb/sqldbtest"
)

const listAlerts = "makespan alerts list --limit 0 --format json"

// questions are put to a store as it is made. No answer may depend on the date.
var questions = []string{
	"makespan runs --format json",
	"makespan profile --all --format csv",
	"makespan failures --since 2000-01-01 --format json",
	listAlerts,
	"makespan alerts silence --format json",
	"makespan batch status --format json",
	"makespan batch output nightly",
	"SELECT * FROM task_summary ORDER BY run_key",
	"SELECT * FROM task_detail ORDER BY task_key",
	"SELECT * FROM makespan_source ORDER BY name",
	"SELECT * FROM makespan_sight ORDER BY source",
	"SELECT * FROM makespan_load ORDER BY server, from_ms",
}

// A keptSite is a copy of the site in keptStores, with a database of its own.
type keptSite struct {
	*testing.T
	folder, driver, address, receiver string
}

func newKeptSite(t *testing.T, database, receiver string) *keptSite {
	s := &keptSite{T: t, folder: t.TempDir(), driver: "sqlite", receiver: receiver}
	if s.address = filepath.Join(s.folder, "makespan.db"); database == "postgres" {
		s.driver, s.address = "pgx", sqldbtest.Postgres(t)
	}
	s.must(os.CopyFS(s.folder, os.DirFS(filepath.Join(keptStores, "site"))))
	return s
}

func (s *keptSite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *keptSite) process(script string) *exec.Cmd {
	process := exec.Command("sh", "-c", script)
	process.Dir, process.Stderr = s.folder, new(strings.Builder)
	process.Env = append(os.Environ(), "MAKESPAN_STORE="+s.address, "RECEIVER="+s.receiver)
	return process
}

func (s *keptSite) sh(script string) string {
	s.Helper()
	process := s.process(script)
	output, err := process.Output()
	if err != nil {
		s.Fatalf("%s: %v: %s%s", script, err, output, process.Stderr)
	}
	return string(output)
}

func (s *keptSite) serve() (stop func()) {
	server := s.process("exec makespan batch server etl1")
	s.must(server.Start())
	s.Cleanup(func() { kill(server) })
	return func() {
		s.must(server.Process.Signal(syscall.SIGTERM))
		if err := server.Wait(); err != nil {
			s.Errorf("%v: %s", err, server.Stderr)
		}
	}
}

func (s *keptSite) open() *sql.DB {
	address := s.address
	if s.driver == "sqlite" {
		address += "?_pragma=busy_timeout(60000)"
	}
	db, err := sql.Open(s.driver, address)
	s.must(err)
	return db
}

func (s *keptSite) exec(statements string) {
	s.Helper()
	db := s.open()
	defer db.Close()
	_, err := db.Exec(statements)
	s.must(err)
}

func (s *keptSite) restore(path string) {
	dump, err := os.ReadFile(path)
	s.must(err)
	s.exec(string(dump))
}

func (s *keptSite) await(query string, patience time.Duration) {
	s.Helper()
	for deadline := time.Now().Add(patience); len(s.query(query)) == 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("no row came of %s", query)
		}
	}
}

// rows are any answer as a table, so that a later version may add columns or keys to it.
type rows []map[string]string

func (r rows) csv() []byte {
	all := map[string]string{}
	for _, row := range r {
		maps.Copy(all, row)
	}
	lines := [][]string{slices.Sorted(maps.Keys(all))}
	for _, row := range r {
		var cells []string
		for _, column := range lines[0] {
			cells = append(cells, row[column])
		}
		lines = append(lines, cells)
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(lines) // A buffer takes anything.
	return text.Bytes()
}

func (s *keptSite) expect(question string, want rows) {
	s.Helper()
	got := s.ask(question)
	if len(got) != len(want) {
		s.Fatalf("%s: got %d rows, want %d:\n%s", question, len(got), len(want), got.csv())
	}
	for i, row := range want {
		for column, value := range row {
			if got[i][column] != value {
				s.Errorf("%s: row %d has %s %q, want %q", question, i+1, column, got[i][column], value)
			}
		}
	}
}

// ask runs a query or a command.
func (s *keptSite) ask(question string) (answer rows) {
	s.Helper()
	switch {
	case strings.HasPrefix(question, "SELECT "):
		return s.query(question)
	case strings.Contains(question, "--format csv"):
		return s.parseCSV(s.sh(question))
	case !strings.Contains(question, "--format json"):
		return rows{{"text": s.sh(question)}}
	}
	decoder := json.NewDecoder(strings.NewReader(s.sh(question)))
	for decoder.UseNumber(); decoder.More(); {
		var value any
		s.must(decoder.Decode(&value))
		row := map[string]string{}
		if flatten(row, "", value); strings.Contains(question, "batch status") {
			maps.DeleteFunc(row, func(key, _ string) bool { return ofTheMoment.MatchString(key) })
		}
		answer = append(answer, row)
	}
	return answer
}

// ofTheMoment are the keys of batch status that depend on when it is asked.
var ofTheMoment = regexp.MustCompile(`^(at|jobs\.\d+\.next_due_at)$`)

func flatten(row map[string]string, path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, inner := range value {
			flatten(row, path+"."+key, inner)
		}
	case []any:
		for i, inner := range value {
			flatten(row, fmt.Sprint(path, ".", i), inner)
		}
	default:
		row[path[1:]] = fmt.Sprint(value)
	}
}

func (s *keptSite) parseCSV(text string) (answer rows) {
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	s.must(err)
	for _, cells := range lines[1:] {
		row := map[string]string{}
		for i, column := range lines[0] {
			row[column] = cells[i]
		}
		answer = append(answer, row)
	}
	return answer
}

func (s *keptSite) query(query string) (answer rows) {
	s.Helper()
	db := s.open()
	defer db.Close()
	result, err := db.Query(query)
	s.must(err)
	defer result.Close()
	columns, err := result.Columns()
	s.must(err)
	for result.Next() {
		var targets []any
		for range columns {
			targets = append(targets, new(any))
		}
		s.must(result.Scan(targets...))
		row := map[string]string{}
		for i, column := range columns {
			switch value := (*targets[i].(*any)).(type) {
			case nil:
				row[column] = "NULL"
			case time.Time:
				row[column] = value.UTC().Format(time.RFC3339Nano)
			default:
				row[column] = fmt.Sprint(value)
			}
		}
		answer = append(answer, row)
	}
	s.must(result.Err())
	return answer
}
