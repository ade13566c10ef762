package cli_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

const (
	keptStores      = "testdata/stores"
	migrationFolder = "../history/migrations"
)

var databases = []string{"sqlite", "postgres"}

func keptFormats(t *testing.T) []string {
	folders, _ := filepath.Glob(filepath.Join(keptStores, "format-*"))
	if len(folders) == 0 {
		t.Fatal("no store is kept")
	}
	return folders
}

// sumsOf is what sha256sum prints for files in its own folder.
func sumsOf(t *testing.T, paths []string) (sums string) {
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(text), filepath.Base(path))
	}
	return sums
}

func TestAReleasedMigrationNeverChanges(t *testing.T) {
	for _, folder := range keptFormats(t) {
		sums, err := os.ReadFile(filepath.Join(folder, "migrations.sha256"))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(sums)) {
			if name := strings.Fields(line)[1]; sumsOf(t, []string{filepath.Join(migrationFolder, name)}) != line {
				t.Errorf("%s has changed, but stores that have had it never get it again; put the change in a new migration", name)
			}
		}
	}
}

func TestAStoreOfAnyFormatOpensWhole(t *testing.T) {
	for _, folder := range keptFormats(t) {
		for _, database := range databases {
			t.Run(filepath.Base(folder)+"/"+database, func(t *testing.T) {
				t.Parallel()
				var told sync.Map
				receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
					body, _ := io.ReadAll(r.Body)
					for _, id := range (request{body: string(body)}).ids() {
						told.Store(r.URL.Path+" "+id, true)
					}
				}))
				defer receiver.Close()
				s := newKeptSite(t, database, receiver.URL)
				s.restore(filepath.Join(folder, database+".sql"))
				answers, err := txtar.ParseFile(filepath.Join(folder, database+".txtar"))
				s.must(err)
				for _, answer := range answers.Files {
					s.expect(answer.Name, s.parseCSV(string(answer.Data)))
				}
				s.expectOnlyPendingAlertsToGo(&told)
				s.expectImportsToWork()
				s.expectBatchesToGoOn()
			})
		}
	}
}

func (s *keptSite) expectOnlyPendingAlertsToGo(told *sync.Map) {
	before := s.ask(listAlerts)
	s.sh("makespan sync")
	for _, a := range before {
		if _, went := told.Load("/" + a["channel"] + " " + a["id"]); went != (a["state"] == "pending") {
			s.Errorf("alert %s was %s for %s; delivered: %t", a["id"], a["state"], a["channel"], went)
		}
	}
	if left := s.ask(listAlerts + " --state pending"); len(left) > 0 {
		s.Errorf("still pending: %v", left)
	}
}

func (s *keptSite) expectImportsToWork() {
	now := time.Now().UTC().Format(time.RFC3339)
	text := fmt.Sprintf("job,run,task,start,end,state\nsynthetic ledger,42,load,%s,%[1]s,failed\n", now)
	s.must(os.WriteFile(filepath.Join(s.folder, "later.csv"), []byte(text), 0o600))
	s.expect("makespan import tasks.csv later.csv --format json", rows{{"new": "1", "updated": "0", "unchanged": "1"}})
	s.expect("SELECT * FROM recent_failures WHERE run = '42'", rows{{"job": "synthetic ledger", "component": "load"}})
}

// expectBatchesToGoOn restarts the run that failed, and has a server take up the one that was queued.
func (s *keptSite) expectBatchesToGoOn() {
	s.sh("touch mended && makespan batch run nightly --restart && makespan batch release weekly")
	s.expect("SELECT * FROM task_detail WHERE job = 'nightly' AND run = '2' AND state = 'succeeded' ORDER BY component", rows{{"component": "load"}, {"component": "tidy"}})
	defer s.serve()()
	s.await("SELECT run FROM task_summary WHERE job = 'weekly' AND run = '1' AND state = 'succeeded'", time.Minute)
}
