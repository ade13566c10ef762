package cli_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"makespan/internal/source/matillion/matilliontest"
)

var makeStores = flag.Bool("make-stores", false, "add stores of today's format to "+keptStores)

func TestMakeStores(t *testing.T) {
	if !*makeStores {
		t.Skip("only with -make-stores")
	}
	migrations, _ := filepath.Glob(filepath.Join(migrationFolder, "*.sql"))
	folder := filepath.Join(keptStores, fmt.Sprint("format-", len(migrations)))
	// This fails if the format has its stores, which are never made again.
	if err := os.Mkdir(folder, 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "migrations.sha256"), []byte(sumsOf(t, migrations)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, database := range databases {
		t.Run(database, func(t *testing.T) {
			t.Parallel()
			receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/oncall" {
					w.WriteHeader(http.StatusBadGateway)
				}
			}))
			defer receiver.Close()
			s := newKeptSite(t, database, receiver.URL)
			s.fill(migrations)
			s.must(os.WriteFile(filepath.Join(folder, database+".sql"), []byte(s.dump()), 0o600))

			// The answers come from the dump, in which the host has another name.
			s = newKeptSite(t, database, receiver.URL)
			s.restore(filepath.Join(folder, database+".sql"))
			answers := &txtar.Archive{Comment: []byte("What the synthetic store beside this file gave when it was made.\n")}
			for _, question := range questions {
				answers.Files = append(answers.Files, txtar.File{Name: question, Data: s.ask(question).csv()})
			}
			s.must(os.WriteFile(filepath.Join(folder, database+".txtar"), txtar.Format(answers), 0o600))
		})
	}
}

// fill uses the program as its users do, until every table has a row.
func (s *keptSite) fill(migrations []string) {
	s.must(os.CopyFS(filepath.Join(s.folder, "examples"), os.DirFS("../../examples")))
	s.sh("makespan import tasks.csv examples/dbt-synthetic examples/airflow-synthetic")
	s.sh("makespan flow run flow.yaml")
	s.sh("makespan alerts silence --for 36500d --job '*muted' --reason 'synthetic works'")

	source, hourAgo := matilliontest.Start(s, time.UTC, "api", "synthetic"), time.Now().Add(-time.Hour)
	source.Put(
		matilliontest.Run{ID: 1, Job: "synthetic sales", Start: hourAgo, End: hourAgo.Add(time.Minute), State: "FAILED", Message: "synthetic: disk full", Tasks: 2},
		matilliontest.Run{ID: 2, Job: "synthetic muted", Start: hourAgo, End: hourAgo.Add(time.Minute), State: "FAILED", Message: "synthetic: locked", Tasks: 1},
		matilliontest.Run{ID: 3, Job: "synthetic running", Start: hourAgo, Tasks: 2},
	)
	s.sh(fmt.Sprintf(`{ cat makespan.yaml; echo 'sources: {prod: {type: matillion, url: %q, user: api, password: synthetic, lookback: 1d}}'; } > sync.yaml
		! makespan sync --config sync.yaml`, source.URL))

	stop := s.serve()
	s.sh("makespan batch start nightly")
	s.await("SELECT server FROM makespan_load", 2*time.Minute)
	stop()
	s.sh("makespan batch start weekly && makespan batch hold weekly")
	// A pause that ends at a date would hold the alert back on a machine whose clock is behind this one's.
	s.exec("UPDATE makespan_channel SET next_ms = 0")
	s.exec("UPDATE makespan_server SET pid = 1, instance = 'synthetic'; UPDATE makespan_attempt SET instance = 'synthetic'")

	for _, migration := range migrations {
		text, err := os.ReadFile(migration)
		s.must(err)
		for _, table := range regexp.MustCompile(`CREATE TABLE (\w+)`).FindAllSubmatch(text, -1) {
			if len(s.query("SELECT 1 AS one FROM "+string(table[1]))) == 0 {
				s.Errorf("%s is empty; have fill put something in it", table[1])
			}
		}
	}
}

// dump returns the store as SQL that any version of its database takes, without this machine's name.
func (s *keptSite) dump() string {
	host, err := os.Hostname()
	s.must(err)
	// River names a client after its host, with underscores for dots, and the time.
	client := strings.ReplaceAll(host, ".", "_") + "_2"
	var text string
	if s.driver == "sqlite" {
		s.exec("UPDATE river_job SET attempted_by = jsonb(replace(json(attempted_by), '" + client + "', 'synthetic_2'))")
		text = "PRAGMA journal_mode = wal;\n" + s.sh(`sqlite3 "$MAKESPAN_STORE" .dump`)
	} else {
		noise := regexp.MustCompile(`(?m)^(--( .*)?|\\(un)?restrict .*|SET .*;|SELECT pg_catalog.set_config.*;)\n+`)
		text = "SET check_function_bodies = false;\n" + noise.ReplaceAllString(s.sh(`pg_dump --inserts --no-owner --no-privileges "$MAKESPAN_STORE"`), "")
	}
	if strings.Contains(text, s.folder) {
		s.Errorf("the store names %s", s.folder)
	}
	text = strings.NewReplacer("'"+host+"'", "'synthetic'", client, "synthetic_2").Replace(text)
	return "-- A synthetic store, made by TestMakeStores. Never edit it.\n" + text
}
