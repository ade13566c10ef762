package dynamics

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/source"
	"makespan/internal/source/tasktable"
	"makespan/internal/sqldb/sqldbtest"
	"makespan/internal/timeline"
)

func TestMain(m *testing.M) { os.Exit(sqldbtest.Main(m)) }

func TestTheDocumentedQueryIsTheSyncedOne(t *testing.T) {
	page, err := os.ReadFile("../../../docs/sources/dynamics.md")
	if err != nil {
		t.Fatal(err)
	}
	// In a saved file, a job with no tasks would be a row of NULLs.
	for _, part := range []string{historyColumns, strings.Replace(historyTables, "LEFT ", "", 1)} {
		if !strings.Contains(string(page), part) {
			t.Errorf("the page lacks\n%s", part)
		}
	}
}

// A system is a database with Dynamics' tables, and a store of what was synced from it.
type system struct {
	*testing.T
	source.Connector
	write    func(...string)
	began    time.Time
	cursor   string
	runs     map[string]*timeline.Run
	advances int
	failAt   string // the job whose run cannot be stored
}

func newSystem(t *testing.T, url, timeType string) *system {
	connector, err := NewConnector(url, 0, source.Options{Zone: time.FixedZone("ignored", 3600)})
	if err != nil {
		t.Fatal(err)
	}
	s := &system{T: t, Connector: connector, write: sqldbtest.Writer(t, url), began: time.Now().UTC().Truncate(time.Second), runs: map[string]*timeline.Run{}}
	common := "RECID bigint, CAPTION varchar(100), STATUS int, STARTDATETIME " + timeType + ", ENDDATETIME " + timeType
	job, task := common+", ORIGSTARTDATETIME "+timeType+", COMPANY varchar(4)", common+", CLASSNUMBER int, SERVERID varchar(20), RETRYCOUNT int"
	const constraint = "BATCHID bigint, DEPENDSONBATCHID bigint, EXPECTEDSTATUS int"
	for name, columns := range map[string]string{
		"BATCHJOB": job, "BATCHJOBHISTORY": job + ", BATCHJOBID bigint", "BATCHCONSTRAINTS": constraint, "BATCHCONSTRAINTSHISTORY": constraint,
		"BATCH": task + ", BATCHJOBID bigint, GROUPID varchar(10), CONSTRAINTTYPE int", "BATCHHISTORY": task + ", BATCHJOBHISTORYID bigint, BATCHID bigint",
	} {
		s.write("CREATE TABLE " + name + " (" + columns + ")")
		t.Cleanup(func() { s.write("DROP TABLE " + name) })
	}
	return s
}

func (s *system) ago(minutes int) time.Time {
	return s.began.Add(-time.Duration(minutes) * time.Minute)
}

// insert adds a row, in which each %s is so many minutes ago.
func (s *system) insert(table, row string, minutes ...int) {
	var times []any
	for _, m := range minutes {
		times = append(times, "'"+s.ago(m).Format(time.DateTime)+"'")
	}
	s.write("INSERT INTO " + table + " VALUES (" + fmt.Sprintf(row, times...) + ")")
}

var errFull = errors.New("the disk is full")

func (s *system) sync() error {
	pull := source.Pull{
		Cursor: s.cursor, Since: timeline.At(s.ago(20_000)), Progress: func(int, int) {},
		Advance: func(cursor string) error { s.cursor = cursor; s.advances++; return nil },
		Gone:    func(h *timeline.Header) error { s.runs[h.ID].State = timeline.Lost; return nil },
		Emit: func(run *timeline.Run) error {
			if run.Name == s.failAt {
				return errFull
			}
			s.runs[run.ID] = run
			return nil
		},
	}
	for _, run := range s.runs {
		if run.State.Unfinished() {
			pull.Unfinished = append(pull.Unfinished, run.Header)
		}
	}
	return s.Sync(s.Context(), pull)
}

func (s *system) expectAfterSync(want map[string]string) {
	s.Helper()
	if err := s.sync(); err != nil {
		s.Fatal(err)
	}
	got := map[string]string{}
	for _, run := range s.runs {
		ago := func(at timeline.Instant) string {
			if !at.Known() {
				return ""
			}
			return fmt.Sprintf("%d", timeline.At(s.began).Sub(at)/timeline.Minute)
		}
		text := fmt.Sprintf("%s %s..%s", run.State, ago(run.Start), ago(run.End))
		for _, task := range run.Tasks {
			text += fmt.Sprintf(", %s %s %s..%s group %t", run.Labels.Text(task.Name), task.State, ago(task.Start), ago(task.End), task.Group != timeline.NoLabel)
		}
		got[run.Name] += text + fmt.Sprint(" ", run.Dependencies, run.Warnings)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.Error(diff)
	}
}

func TestSync(t *testing.T) {
	t.Run("postgres", func(t *testing.T) { testSync(newSystem(t, sqldbtest.Postgres(t), "timestamp")) })
	t.Run("sqlite", func(t *testing.T) { testSync(newSystem(t, sqldbtest.SQLite(t), "datetime")) })
	if url := os.Getenv("MAKESPAN_TEST_SQLSERVER"); url != "" {
		t.Run("sqlserver", func(t *testing.T) { testSync(newSystem(t, url, "datetime")) })
	}
}

func testSync(s *system) {
	if _, err := s.Check(s.Context()); err != nil {
		s.Fatal(err)
	}
	want := map[string]string{}
	s.expectAfterSync(want)

	s.insert("BATCHJOBHISTORY", "1, 'too old', 4, %s, %s, %s, 'dat', 1", 30_000, 30_000, 30_000)
	s.insert("BATCHJOBHISTORY", "2, 'old', 4, %s, %s, %s, 'dat', 2", 9000, 8990, 9001)
	s.insert("BATCHHISTORY", "20, 'spawned', 4, %s, %s, 7, 'aos', 0, 2, 0", 9000, 8990)
	s.insert("BATCHJOBHISTORY", "3, 'taskless', 8, %s, %s, %s, 'dat', 3", 10, 10, 10)
	s.insert("BATCHJOB", "5637336590, 'nightly', 2, %s, %s, %s, 'dat'", 60, 1400, 61)
	s.insert("BATCH", "41, 'a', 4, %s, %s, 7, 'aos', 0, 5637336590, '', 0", 60, 50)
	s.insert("BATCH", "42, 'b', 2, %s, %s, 7, 'aos', 0, 5637336590, '', 0", 50, 1410)
	s.insert("BATCH", "43, 'c', 1, %s, %s, 7, 'aos', 0, 5637336590, '', 0", 1410, 1400)
	s.insert("BATCHCONSTRAINTS", "42, 41, 4")
	s.insert("BATCHJOB", "5, 'due', 1, %s, %s, %s, 'dat'", 1500, 1490, 30)
	s.insert("BATCH", "51, 'a', 3, %s, %s, 7, 'aos', 0, 5, 'g', 0", 1500, 1490)
	s.insert("BATCHJOB", "6, 'tomorrow', 1, %s, %s, %s, 'dat'", 100, 90, -1000)
	s.insert("BATCHJOB", "7, 'held', 0, %s, %s, %s, 'dat'", 100, 90, 30)
	s.failAt, s.advances = "taskless", 0
	if err := s.sync(); !errors.Is(err, errFull) || s.advances != 1 || len(s.runs) != 1 {
		s.Errorf("%v after %d windows and %d runs", err, s.advances, len(s.runs))
	}
	s.failAt = ""
	want["old"] = "succeeded 9000..8990, spawned succeeded 9000..8990 group false [] []"
	want["taskless"] = "cancelled 10..10 [] []"
	want["nightly"] = "running 60.., a succeeded 60..50 group true, b running 50.. group true, c queued .. group true [{1 0 succeeded}] []"
	want["due"] = "queued .., a queued .. group true [] []"
	s.expectAfterSync(want)
	if run := s.runs[idInATable(s, "5637336590", s.ago(61))]; run == nil || run.Seen < timeline.At(s.ago(1)) {
		s.Errorf("the running job is %+v", run)
	}

	// Neither job is anywhere for a while, and another is committed late.
	s.write("DELETE FROM BATCHJOB WHERE STATUS IN (1, 2)")
	s.insert("BATCHJOBHISTORY", "8, 'late', 3, %s, %s, %s, 'dat', 8", 40, 40, 40)
	want["late"] = "failed 40..40 [] []"
	s.expectAfterSync(want)

	s.insert("BATCHJOBHISTORY", "9, 'nightly', 3, %s, %s, %s, 'dat', 5637336590", 60, 1, 61)
	s.insert("BATCHHISTORY", "91, 'a', 3, %s, %s, 7, 'aos', 0, 9, 41", 60, 50)
	s.insert("BATCHHISTORY", "92, 'b', 4, %s, %s, 7, 'aos', 0, 9, 42", 50, 1)
	s.insert("BATCHCONSTRAINTSHISTORY", "92, 91, 3")
	// The live row outlasts the writing of its history.
	s.insert("BATCHJOB", "5637336590, 'nightly', 2, %s, %s, %s, 'dat'", 60, 1400, 61)
	s.outlastGrace()
	want["nightly"] = "failed 60..1, a failed 60..50 group true, b succeeded 50..1 group true [{1 0 failed}] []"
	want["due"] = "lost .., a queued .. group true [] []"
	s.expectAfterSync(want)
}

func (s *system) outlastGrace() {
	var c cursor
	if err := json.Unmarshal([]byte(s.cursor), &c); err != nil || len(c.Missing) != 2 {
		s.Fatalf("%s: %v", s.cursor, err)
	}
	for id := range c.Missing {
		c.Missing[id] -= int64(grace)
	}
	text, _ := json.Marshal(c)
	s.cursor = string(text)
}

// idInATable returns the id that a run has when it is read from a file without history ids.
func idInATable(s *system, job string, due time.Time) (id string) {
	text := fmt.Sprintf("BatchJobId,Caption,OrigStartDateTime,StartDateTime,EndDateTime\n%s,a,%s,%[2]s,%[2]s\n", job, due.Format(time.DateTime))
	reader := source.Reader{Formats: []source.Format{tasktable.Format(Table)}, Stdin: strings.NewReader(text)}
	if err := reader.Read(s.Context(), "-", func(run *timeline.Run) error { id = run.ID; return nil }); err != nil {
		s.Fatal(err)
	}
	return id
}
