package source_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// A share is a folder of files that each hold one run's id, and what syncing it has given.
type share struct {
	*testing.T
	source.Connector
	folder, cursor     string
	warnings, advances int
	whileReading       func()
	storeFault         error
}

func newShare(t *testing.T, pattern string) *share {
	s := &share{T: t, folder: t.TempDir(), whileReading: func() {}}
	format := func(name string, folder func([]string) []string) source.Format {
		scheduler := timeline.Scheduler{Name: name}
		return source.Format{
			Scheduler: scheduler, Folder: folder,
			Recognises: func(in *source.Input) bool { return strings.HasPrefix(string(in.Head), name) },
			Read: func(_ context.Context, in *source.Input, emit source.Emit) error {
				text, _ := io.ReadAll(in)
				s.whileReading()
				run := timeline.NewRun(scheduler)
				if _, run.ID, _ = strings.Cut(string(text), " "); run.ID == "" {
					return source.ErrCutShort
				}
				return emit(run)
			},
		}
	}
	reader := source.Reader{Formats: []source.Format{format("alone", nil), format("together", func([]string) []string { return nil })}}
	reader.Warn = func(string) { s.warnings++ }
	var err error
	if s.Connector, err = source.NewFilesConnector(filepath.Join(s.folder, pattern), reader); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *share) write(name, text string) {
	path := filepath.Join(s.folder, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		s.Fatal(err)
	}
}

func (s *share) sync() (ids []string, err error) {
	err = s.Sync(s.Context(), source.Pull{
		Cursor: s.cursor, Progress: func(int, int) {},
		Emit:    func(run *timeline.Run) error { ids = append(ids, run.ID); return s.storeFault },
		Advance: func(cursor string) error { s.cursor = cursor; s.advances++; return nil },
	})
	return ids, err
}

func (s *share) expect(wantIDs, wantError string) {
	s.Helper()
	ids, err := s.sync()
	if strings.Join(ids, " ") != wantIDs || (err == nil) != (wantError == "") || !strings.Contains(fmt.Sprint(err), wantError) {
		s.Errorf("got %q and %v, want %q and %q", ids, err, wantIDs, wantError)
	}
}

func TestFilesAreReadWhenTheyChange(t *testing.T) {
	s := newShare(t, "*")
	s.expect("", "")
	s.write("a", "alone 1")
	s.write("deep/er/b", "alone")
	s.write("deep/er/c", "alone 3")
	s.write("notes", "hello")
	s.write(".partial", "alone 9")
	s.expect("1 3", "cut short")
	s.expect("", "cut short")
	s.write("deep/er/b", "alone 2")
	s.expect("2", "")
	advances := s.advances
	if s.expect("", ""); s.warnings != 1 || s.advances != advances {
		t.Errorf("%d warnings and %d needless cursors", s.warnings, s.advances-advances)
	}
	s.write("a", "alone 11")
	if err := os.RemoveAll(filepath.Join(s.folder, "deep")); err != nil {
		t.Fatal(err)
	}
	if s.expect("11", ""); strings.Contains(s.cursor, "deep") {
		t.Errorf("remembers what is gone: %s", s.cursor)
	}
}

func TestANeighbourMattersOnlyToFilesThatAreReadWithIt(t *testing.T) {
	s := newShare(t, "run*.json")
	s.write("run1.json", "alone 1")
	s.write("run2.json", "together 2")
	s.expect("1 2", "")
	s.write("manifest.json", "{}")
	s.expect("2", "")
	s.expect("", "")
}

func TestAFileBeingWrittenWaits(t *testing.T) {
	s := newShare(t, "*")
	s.write("a", "alone 1")
	s.write("b", "alone 2")
	s.whileReading = func() { s.write("a", "alone 123"); s.whileReading = func() {} }
	s.expect("2", "changed while it was read")
	s.expect("123", "")
}

func TestAFailingStoreEndsTheSyncOfFiles(t *testing.T) {
	s := newShare(t, "*")
	s.write("a", "alone 1")
	s.write("b", "alone 2")
	s.storeFault = errors.New("disk full")
	s.expect("1", "disk full")
	s.storeFault = nil
	s.expect("1 2", "")
}

func TestAMissingFolderIsAnError(t *testing.T) {
	for _, pattern := range []string{"down/*/*.csv", "down/runs.csv", "down"} {
		s := newShare(t, pattern)
		s.expect("", "down")
		if _, err := s.Check(t.Context()); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s: %v", pattern, err)
		}
	}
	if _, err := source.NewFilesConnector("a/[", source.Reader{}); err == nil {
		t.Error("took a malformed pattern")
	}
}

func TestManyFilesShareACursor(t *testing.T) {
	s := newShare(t, "*")
	for i := range 1010 {
		s.write(fmt.Sprint(i), fmt.Sprint("alone ", i))
	}
	if ids, err := s.sync(); len(ids) != 1010 || err != nil || s.advances != 6 {
		t.Errorf("%d runs and %d cursors: %v", len(ids), s.advances, err)
	}
}
