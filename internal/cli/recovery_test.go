package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"makespan/internal/source/matillion/matilliontest"
	"makespan/internal/sqldb/sqldbtest"
)

const sourceRuns, tasksPerRun = 150, 200

// A site is a source with its runs, and a folder configured to sync and export them.
type site struct {
	*testing.T
	server         *matilliontest.Server
	folder, config string
}

func onBothStores(t *testing.T, test func(*site)) {
	for name, store := range map[string]func(testing.TB) string{"sqlite": func(testing.TB) string { return "makespan.db" }, "postgres": sqldbtest.Postgres} {
		t.Run(name, func(t *testing.T) {
			s := &site{T: t, server: matilliontest.Start(t, time.FixedZone("", -7*3600), "api", "tiger-lily"), folder: t.TempDir()}
			for id := 1; id <= sourceRuns; id++ {
				start := time.Now().Add(-time.Duration(id+3) * 97 * time.Minute)
				s.server.Put(matilliontest.Run{ID: id, Project: fmt.Sprint("p", id%2), Start: start, End: start.Add(time.Duration(1+id%200) * time.Minute), Tasks: tasksPerRun})
			}
			s.config = filepath.Join(s.folder, "makespan.yaml")
			config := fmt.Sprintf("store: %q\nexport: {dir: out}\nsources:\n  prod: {type: matillion, url: %q, user: api, password: tiger-lily, lookback: 12d}\n", store(t), s.server.URL)
			if err := os.WriteFile(s.config, []byte(config), 0o600); err != nil {
				t.Fatal(err)
			}
			test(s)
		})
	}
}

// process is the program as a process of its own, which TestMain puts on the path.
func (s *site) process(script string) *exec.Cmd {
	command := exec.Command("sh", "-c", script)
	command.Dir = s.folder
	return command
}

// killAtRandom runs a command again and again, killing it ever later, until it gets to its end.
func (s *site) killAtRandom(command string) {
	random, kills := rand.New(rand.NewPCG(1, 2)), 0
	for limit := 10 * time.Millisecond; ; limit += limit / 4 {
		process := s.process("exec makespan " + command)
		if err := process.Start(); err != nil {
			s.Fatal(err)
		}
		timer := time.AfterFunc(limit/2+time.Duration(random.Int64N(int64(limit/2))), func() { _ = process.Process.Kill() })
		err := process.Wait()
		if timer.Stop(); err == nil && kills > 0 {
			return
		} else if process.ProcessState.Exited() {
			s.Fatalf("after %d kills: %v", kills, err)
		}
		kills++
	}
}

func (s *site) run(args ...string) string {
	s.Helper()
	stdout, stderr, status := makespan(append(args, "--config", s.config)...)
	if status != 0 {
		s.Fatalf("%s: %s", args, stderr)
	}
	return stdout
}

// expectExactlyTheSource syncs once more, then counts the stored runs, their tasks, and those of the merged export.
func (s *site) expectExactlyTheSource() {
	s.Helper()
	s.run("sync")
	profiles := s.run("profile", "--all", "--format", "json")
	for id := 1; id <= sourceRuns; id++ {
		if strings.Count(profiles, fmt.Sprintf(`"run":"%d"`, id)) != 1 {
			s.Fatalf("run %d is not stored once", id)
		}
	}
	if whole := strings.Count(profiles, fmt.Sprintf(`"tasks":%d,`, tasksPerRun)); whole != sourceRuns || strings.Count(s.run("runs", "--format", "json"), "\n") != sourceRuns {
		s.Errorf("%d whole runs", whole)
	}
	if runs, tasks := s.merged(); runs != sourceRuns || tasks != sourceRuns*tasksPerRun {
		s.Errorf("the export has %d runs and %d tasks", runs, tasks)
	}
}

type exportedRow struct {
	Run    int64 `parquet:"run_key"`
	Change int64 `parquet:"change_number"`
	Task   int64 `parquet:"task_key,optional"`
}

func (s *site) merged() (runs, tasks int) {
	read := func(table string) (all []exportedRow) {
		paths, _ := filepath.Glob(filepath.Join(s.folder, "out", table, "*.parquet"))
		for _, path := range paths {
			rows, err := parquet.ReadFile[exportedRow](path)
			if err != nil {
				s.Fatal(err)
			}
			all = append(all, rows...)
		}
		return all
	}
	latest, current := map[int64]int64{}, map[int64]bool{}
	for _, row := range read("task_summary") {
		latest[row.Run] = max(latest[row.Run], row.Change)
	}
	for _, row := range read("task_detail") {
		if latest[row.Run] == row.Change {
			current[row.Task] = true
		}
	}
	return len(latest), len(current)
}

func TestASyncThatIsKilledLosesAndDoublesNothing(t *testing.T) {
	onBothStores(t, func(s *site) {
		s.killAtRandom("sync")
		s.expectExactlyTheSource()
	})
}

func TestNorDoesAnImportThatIsKilled(t *testing.T) {
	onBothStores(t, func(s *site) {
		if output, err := s.process("makespan sync --store first.db && rm -r out && makespan profile --store first.db --all -o runs.csv").CombinedOutput(); err != nil {
			s.Fatalf("%v: %s", err, output)
		}
		s.killAtRandom("import runs.csv")
		if again := s.run("import", filepath.Join(s.folder, "runs.csv")); !strings.HasPrefix(again, "0 new, 0 updated") {
			s.Error(again)
		}
		s.expectExactlyTheSource()
	})
}

func TestNorDoesASourceThatFailsHalfway(t *testing.T) {
	onBothStores(t, func(s *site) {
		s.server.FailAfter(20)
		stdout, stderr, status := makespan("sync", "--config", s.config)
		if status != 1 || !strings.Contains(stdout, " new") || !strings.Contains(stderr, "prod: ") || strings.Contains(stderr, "tiger") {
			s.Errorf("status %d: %s%s", status, stdout, stderr)
		}
		s.server.Recover()
		s.expectExactlyTheSource()
	})
}

func TestNorDoSyncsAtOnce(t *testing.T) {
	onBothStores(t, func(s *site) {
		if output, err := s.process("makespan sync & other=$!; makespan sync && wait $other").CombinedOutput(); err != nil {
			s.Errorf("%v: %s", err, output)
		}
		s.expectExactlyTheSource()
	})
}

func TestNorDoesAFullDisk(t *testing.T) {
	onBothStores(t, func(s *site) {
		// No file can grow past the limit, which stops the SQLite store part-way, and otherwise the export.
		for _, blocks := range []int{20, 400} {
			if output, err := s.process(fmt.Sprintf("ulimit -f %d; exec makespan sync", blocks)).CombinedOutput(); err == nil || !strings.Contains(string(output), "makespan: ") {
				s.Errorf("with %d blocks: %v: %s", blocks, err, output)
			}
		}
		s.expectExactlyTheSource()
	})
}

func TestARunningRunIsReplacedWhenItEnds(t *testing.T) {
	onBothStores(t, func(s *site) {
		run := matilliontest.Run{ID: 1, Project: "p1", Start: time.Now().Add(-time.Hour), Tasks: tasksPerRun / 2}
		s.server.Put(run, matilliontest.Run{ID: 999, Project: "p1", Start: run.Start})
		s.run("sync")
		run.End, run.Tasks = time.Now(), tasksPerRun
		s.server.Put(run)
		s.server.Remove(999)
		if got := s.run("sync") + s.run("runs", "--run", "999") + s.run("failures"); !strings.Contains(got, "0 new, 2 updated") || !strings.Contains(got, "no longer knows it") {
			s.Error(got)
		}
		if runs, tasks := s.merged(); runs != sourceRuns+1 || tasks != sourceRuns*tasksPerRun {
			s.Errorf("the export has %d runs and %d tasks", runs, tasks)
		}
	})
}

func TestExportsHaveTheColumnsOfTheViews(t *testing.T) {
	folder := t.TempDir()
	script := `makespan import "$1" > /dev/null && makespan export out --format csv > /dev/null && for view in task_summary task_detail; do
		test "$(head -qn 1 out/$view/*.csv)" = "$(sqlite3 makespan.db "SELECT group_concat(name) FROM pragma_table_info('$view')")" && echo same; done`
	example, _ := filepath.Abs("../../examples/matillion-synthetic.json")
	command := exec.Command("sh", "-c", script, "sh", example)
	command.Dir = folder
	if output, err := command.CombinedOutput(); string(output) != "same\nsame\n" {
		t.Errorf("%v: %s", err, output)
	}
}
