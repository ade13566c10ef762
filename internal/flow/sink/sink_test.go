package sink

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/record"
	"makespan/internal/sqldb/sqldbtest"
)

func TestMain(m *testing.M) { os.Exit(sqldbtest.Main(m)) }

func value(kind record.Kind, text string) record.Value { return record.Value{Kind: kind, Text: text} }
func text(s string) record.Value                       { return value(record.Text, s) }
func integer(n any) record.Value                       { return value(record.Integer, fmt.Sprint(n)) }
func list(rows ...record.Row) record.Value             { return record.ListOf(&rows) }

var idOnly = []record.Field{{Name: "id", Kind: record.Integer}}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func fails(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func toFile(t testing.TB, name string, fields []record.Field) Options {
	folder := t.TempDir()
	return Options{File: filepath.Join(folder, "out", name), Fields: fields, WorkFolder: filepath.Join(folder, "work")}
}

func open(t testing.TB, o Options) *Sink {
	t.Helper()
	s, err := Open(t.Context(), o)
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func refuses(t *testing.T, o Options, words string) {
	t.Helper()
	s, err := Open(t.Context(), o)
	if fails(t, err, words); err == nil {
		s.Close()
	}
}

func commit(t *testing.T, s *Sink, n int, rows ...record.Row) (reasons []string) {
	t.Helper()
	part, err := s.Part(n)
	must(t, err)
	defer part.Abandon()
	must(t, part.Write(s.Encode(rows, func(_ record.Row, reason error) { reasons = append(reasons, reason.Error()) })))
	must(t, part.Commit(fmt.Append(nil, "note ", n)))
	return reasons
}

// staged returns a sink with one part that is ready to publish.
func staged(t *testing.T, o Options, rows ...record.Row) (*Sink, []string) {
	t.Helper()
	s := open(t, o)
	must(t, s.Begin([]byte("plan")))
	return s, commit(t, s, 0, rows...)
}

func publish(t *testing.T, o Options, rows ...record.Row) (reasons []string) {
	t.Helper()
	s, reasons := staged(t, o, rows...)
	must(t, s.Finish(t.Context(), 1, func(_ record.Row, reason error) error {
		reasons = append(reasons, reason.Error())
		return nil
	}))
	if _, err := os.Stat(o.WorkFolder); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the work folder remains: %v", err)
	}
	return reasons
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func TestResumesCommittedParts(t *testing.T) {
	o := toFile(t, "a.jsonl", idOnly)
	s := open(t, o)
	must(t, s.Begin([]byte("plan")))
	commit(t, s, 2, record.Row{integer(2)})
	commit(t, s, 3, record.Row{integer(3)})
	must(t, os.Truncate(s.work.file(partName(3)), 20))
	cut, err := s.Part(0)
	must(t, err)
	must(t, cut.Write([]byte("never committed")))
	refuses(t, o, "already running")
	s.Close()

	s = open(t, o)
	plan, notes := s.Earlier()
	same(t, "plan", string(plan))
	same(t, map[int][]byte{2: []byte("note 2")}, notes)
	fails(t, s.Finish(t.Context(), 3, nil), "part 0")
	commit(t, s, 1)
	commit(t, s, 0, record.Row{integer(0)})
	must(t, s.Finish(t.Context(), 3, nil))
	same(t, "{\"id\":0}\n{\"id\":2}\n", contents(t, o.File))
	entries, _ := os.ReadDir(filepath.Dir(o.File))
	same(t, 1, len(entries))
}

func TestStartsAfresh(t *testing.T) {
	o := toFile(t, "a.jsonl", idOnly)
	s, _ := staged(t, o, record.Row{integer(1)})
	must(t, s.Begin(nil))
	s.Close()
	s = open(t, o)
	if plan, notes := s.Earlier(); plan == nil || len(notes) > 0 {
		t.Errorf("after Begin: %q, %v", plan, notes)
	}
	s.Close()
	o.File += ".csv"
	if plan, _ := open(t, o).Earlier(); plan != nil {
		t.Error("parts of another format would be resumed")
	}
}

func TestKeepsWhatIsNotItsOwn(t *testing.T) {
	o := toFile(t, "a.csv", idOnly)
	o.WorkFolder = filepath.Dir(o.File)
	s, _ := staged(t, o)
	other := filepath.Join(o.WorkFolder, "plan.tmp")
	must(t, os.WriteFile(other, []byte("mine"), 0o600))
	must(t, s.Finish(t.Context(), 1, nil))
	same(t, "mine", contents(t, other))
	same(t, "id\n", contents(t, o.File))
}

func TestReplacesThroughLinkKeepingMode(t *testing.T) {
	o := toFile(t, "a.csv", idOnly)
	target := filepath.Join(t.TempDir(), "target")
	must(t, errors.Join(os.WriteFile(target, []byte("old"), 0o600), os.Chmod(target, 0o400), makeParents(o.File), os.Symlink(target, o.File)))
	publish(t, o, record.Row{integer(1)})
	same(t, "id\n1\n", contents(t, target))
	info, err := os.Stat(target)
	must(t, err)
	same(t, fs.FileMode(0o400), info.Mode())
}

func TestRefusesFilesEarly(t *testing.T) {
	refuses(t, toFile(t, "a.xml", idOnly), "must end in")
	o := toFile(t, "a.csv", idOnly)
	must(t, os.MkdirAll(o.File, 0o700))
	refuses(t, o, "not an ordinary file")
	o.Mode = Append
	refuses(t, o, "append is for a table")
	o.Mode = "merge"
	refuses(t, o, "append or replace")
}
