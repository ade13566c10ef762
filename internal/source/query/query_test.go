package query_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/source"
	"makespan/internal/source/query"
	"makespan/internal/sqldb/sqldbtest"
	"makespan/internal/timeline"
)

func TestMain(m *testing.M) { os.Exit(sqldbtest.Main(m)) }

// A database is one of the servers, with its own words for what the tests need.
type database struct {
	url, wall, zoned, utc, interval, bytes string
	write                                  func(...string)
}

func onEach(t *testing.T, test func(*testing.T, database)) {
	for name, db := range map[string]database{
		"postgres": {url: sqldbtest.Postgres(t), wall: "timestamp", zoned: "timestamptz", utc: "+00", interval: "interval '1 day 1.5 seconds'", bytes: `'\x00ff'::bytea`},
		"mariadb":  {url: sqldbtest.MariaDB(t), wall: "datetime(3)", zoned: "timestamp(3) NULL", interval: "CAST('24:00:01.5' AS time(3))", bytes: "x'00ff'"},
		"sqlite":   {url: sqldbtest.SQLite(t), wall: "datetime", zoned: "timestamp", utc: "Z", interval: "'24:00:01.5'", bytes: "x'00ff'"},
	} {
		t.Run(name, func(t *testing.T) {
			db.write = sqldbtest.Writer(t, db.url)
			db.write("CREATE TABLE log (run int, task varchar(20), started " + db.wall + ", ended " + db.wall + ", state char(12))")
			test(t, db)
		})
	}
}

func instant(text string) timeline.Instant {
	at, _ := time.Parse(time.DateTime, text)
	return timeline.At(at)
}

// store keeps runs as the history does.
type store struct {
	source.Connector
	cursor        string
	runs          map[string]*timeline.Run
	emitted, gone []string
}

func connect(t *testing.T, db database, text string, options source.Options) *store {
	t.Helper()
	connector, err := query.NewConnector(db.url, text, 0, nil, options)
	if err != nil {
		t.Fatal(err)
	}
	return &store{Connector: connector, runs: map[string]*timeline.Run{}}
}

func (s *store) sync(t *testing.T) {
	t.Helper()
	s.emitted = nil
	pull := source.Pull{
		Cursor: s.cursor, Since: instant("2025-03-01 00:00:00"), Now: instant("2025-09-01 00:00:00"), Progress: func(int, int) {},
		Advance: func(cursor string) error { s.cursor = cursor; return nil },
		Gone:    func(h *timeline.Header) error { s.gone = append(s.gone, h.ID); return nil },
		Emit: func(run *timeline.Run) error {
			s.runs[run.ID], s.emitted = run, append(s.emitted, fmt.Sprint(run.ID, " ", run.State, " ", len(run.Tasks)))
			return nil
		},
	}
	for _, run := range s.runs {
		if stored := run.Header; run.State.Unfinished() {
			stored.Source = "prod"
			pull.Unfinished = append(pull.Unfinished, stored)
		}
	}
	if err := s.Sync(t.Context(), pull); err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheCursorFollowsTheDataAndWaitsForUnfinishedRuns(t *testing.T) {
	onEach(t, func(t *testing.T, db database) {
		s := connect(t, db, "SELECT * FROM log WHERE run IN (SELECT run FROM log WHERE ended >= :since OR ended IS NULL) ORDER BY run; -- :since", source.Options{})
		s.sync(t)
		expect(t, s.cursor, "")
		db.write(`INSERT INTO log VALUES (1, 'old', '2025-02-01 02:00:00', '2025-02-01 03:00:00', 'ok'),
			(2, 'a', '2025-03-02 02:00:00', '2025-03-02 03:00:00', 'ok'), (3, 'a', '2025-03-05 02:00:00', NULL, 'running'),
			(4, 'a', '2025-03-20 02:00:00', '2025-03-20 03:00:00', 'ok'), (5, 'typo', '2052-03-20 02:00:00', '2052-03-20 03:00:00', 'ok'),
			(6, 'a', '2025-03-06 02:00:00', NULL, 'running')`)
		s.sync(t)
		expect(t, s.emitted, []string{"2 succeeded 1", "3 running 1", "4 succeeded 1", "5 succeeded 1", "6 running 1"})
		expect(t, s.cursor, instant("2025-03-05 02:00:00").String())
		db.write("UPDATE log SET ended = '2025-03-05 04:00:00', state = 'failed' WHERE run = 3", "DELETE FROM log WHERE run = 6")
		s.sync(t)
		expect(t, s.emitted, []string{"3 failed 1", "4 succeeded 1", "5 succeeded 1"})
		expect(t, s.gone, []string{"6"})
		expect(t, s.cursor, instant("2025-03-20 03:00:00").String())
		expect(t, s.runs["4"].Name, "tasks")
	})
}

func TestAFilterOnTasksDoesNotCutRuns(t *testing.T) {
	onEach(t, func(t *testing.T, db database) {
		for day := 20; day <= 28; day++ {
			db.write(fmt.Sprintf("INSERT INTO log VALUES (1, 'a', '2025-02-%d 02:00:00', '2025-02-%[1]d 23:00:00', 'ok')", day))
		}
		db.write(`INSERT INTO log VALUES (1, 'b', '2025-03-01 02:00:00', '2025-03-01 03:00:00', 'ok'), (0, 'a', '2025-02-27 02:00:00', '2025-02-27 03:00:00', 'ok')`)
		s := connect(t, db, "SELECT * FROM log WHERE ended >= :since", source.Options{})
		for range 2 {
			s.sync(t)
			expect(t, s.emitted, []string{"1 succeeded 10"})
		}
		s = connect(t, db, "SELECT * FROM log ORDER BY run", source.Options{})
		for range 2 {
			s.sync(t)
			expect(t, s.emitted, []string{"0 succeeded 1", "1 succeeded 10"})
		}
	})
}

func TestZones(t *testing.T) {
	onEach(t, func(t *testing.T, db database) {
		db.write("CREATE TABLE times (run int, task varchar(9), started "+db.wall+", ended "+db.zoned+")",
			"INSERT INTO times VALUES (1, 'a', '2025-07-01 02:00:00.250', '2025-07-01 12:00:00"+db.utc+"')",
			"INSERT INTO log VALUES (1, 'before', '2025-02-28 18:00:00', '2025-02-28 18:00:00', 'ok'), (2, 'after', '2025-02-28 20:30:00', '2025-02-28 20:30:00', 'ok')")
		newYork, _ := time.LoadLocation("America/New_York")
		for zone, start := range map[*time.Location]string{nil: "02", newYork: "06", time.FixedZone("east", 7200): "00"} {
			s := connect(t, db, "SELECT * FROM times WHERE ended >= :since AND started >= :since", source.Options{Zone: zone})
			s.sync(t)
			task := s.runs["1"].Tasks[0]
			expect(t, []timeline.Instant{task.Start, task.End}, []timeline.Instant{instant("2025-07-01 " + start + ":00:00.250"), instant("2025-07-01 12:00:00")})
		}
		s := connect(t, db, "SELECT * FROM log WHERE ended >= :since", source.Options{Zone: newYork})
		s.sync(t)
		expect(t, s.emitted, []string{"2 succeeded 1"})
	})
}

func TestValues(t *testing.T) {
	onEach(t, func(t *testing.T, db database) {
		db.write(`INSERT INTO log VALUES (1, '''=x', '2025-03-02 02:00:00', NULL, ''), (2, 'NULL', '2025-03-02 02:00:00', NULL, NULL)`)
		s := connect(t, db, "SELECT "+db.bytes+" AS run, task, started, ended, "+db.interval+` AS duration, state AS pool,
			CAST(12 AS decimal(9, 3)) AS row_count FROM log ORDER BY log.run`, source.Options{})
		s.sync(t)
		run := s.runs["0x00ff"]
		if run == nil {
			t.Fatal(s.emitted)
		}
		var got []string
		for _, task := range run.Tasks {
			got = append(got, fmt.Sprintf("%s %d %d %t", run.Labels.Text(task.Name), task.End.Sub(task.Start), task.Rows, task.Group != timeline.NoLabel))
		}
		expect(t, append(got, run.Warnings...), []string{"'=x 86401500 12 true", "NULL 86401500 12 false"})
	})
}

func TestFaultyQueries(t *testing.T) {
	onEach(t, func(t *testing.T, db database) {
		if found, err := connect(t, db, "SELECT * FROM log WHERE ended > :since ORDER BY run;", source.Options{}).Check(t.Context()); !strings.Contains(found, "5 columns") {
			t.Errorf("%q, %v", found, err)
		}
		for text, want := range map[string]string{"SELECT task, ended FROM log": "no column for start", "SELECT * FROM nowhere": "nowhere"} {
			s := connect(t, db, text, source.Options{})
			_, err := s.Check(t.Context())
			for _, err := range []error{err, s.Sync(t.Context(), source.Pull{})} {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%s: %v", text, err)
				}
			}
		}
	})
}
