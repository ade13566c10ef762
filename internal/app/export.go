package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"makespan/internal/history"
	"makespan/internal/report"
	"makespan/internal/timeline"
)

// Exported says what an export wrote.
type Exported struct {
	Runs  int      `json:"runs"`
	Tasks int      `json:"tasks"`
	Files []string `json:"files"`
}

// bookmark is how far a folder has been brought. It is apart from the files, which a loader may take away.
type bookmark struct {
	Store  string `json:"store"`
	Format string `json:"format"`
	Change int64  `json:"change_number"`
}

const (
	bookmarkName = ".makespan-export.json"
	// A pair of files ends after this many runs, or after the run that reaches this many tasks.
	runsPerFile, tasksPerFile = 50_000, 2_000_000
)

// Export writes to a folder the runs that have changed since it was last written to. The format is parquet or csv;
// "" is the folder's own, or for a new folder parquet.
func Export(ctx context.Context, store *history.Store, folder, format string) (Exported, error) {
	done := Exported{Files: []string{}}
	mark, err := readBookmark(ctx, store, folder, format)
	for err == nil {
		var records []*history.Record
		if records, err = store.Changes(ctx, mark.Change, runsPerFile); err != nil || len(records) == 0 {
			break
		}
		for i, tasks := 0, 0; i < len(records); i++ {
			if tasks += records[i].Tasks; tasks >= tasksPerFile {
				records = records[:i+1]
			}
		}
		// The name has both ends of the range, so that a repeated or simultaneous export never replaces a file with less.
		last := records[len(records)-1].Change
		name := fmt.Sprintf("%012d-%012d.%s", mark.Change+1, last, mark.Format)
		if err = done.add(ctx, store, records, folder, name, mark.Format); err == nil {
			mark.Change = last
			err = writeWhole(filepath.Join(folder, bookmarkName), func(w io.Writer) error { return json.NewEncoder(w).Encode(mark) })
		}
	}
	if err != nil {
		return done, fmt.Errorf("exporting to %s: %w", folder, err)
	}
	return done, nil
}

func readBookmark(ctx context.Context, store *history.Store, folder, format string) (mark bookmark, err error) {
	text, readErr := os.ReadFile(filepath.Join(folder, bookmarkName))
	id, change, err := store.Identity(ctx)
	switch {
	case err != nil:
		return mark, err
	case errors.Is(readErr, fs.ErrNotExist):
		return bookmark{Store: id, Format: cmp.Or(format, "parquet")}, nil
	case readErr != nil:
		return mark, readErr
	case json.Unmarshal(text, &mark) != nil || (mark.Format != "parquet" && mark.Format != "csv"):
		return mark, fmt.Errorf("%s is damaged; delete it to export everything again", bookmarkName)
	case mark.Store != id || mark.Change > change:
		return mark, errors.New("the folder was written from another store, or a later copy of this one, whose keys would clash; use an empty folder")
	case format != "" && format != mark.Format:
		return mark, fmt.Errorf("the folder holds %s; use an empty one for %s", mark.Format, format)
	}
	return mark, nil
}

// add writes the detail before the summary, so that a run in a summary file always has its tasks.
func (e *Exported) add(ctx context.Context, store *history.Store, records []*history.Record, folder, name, format string) error {
	detail, summary := filepath.Join(folder, "task_detail", name), filepath.Join(folder, "task_summary", name)
	listed := records[len(records)-1].Change
	var loaded []*history.Record
	err := writeWhole(detail, func(w io.Writer) error {
		rows := report.NewDetailWriter(w, format)
		err := store.Load(ctx, records, func(record *history.Record, run *timeline.Run) error {
			if record.Change > listed {
				return nil // changed since, and so in a later file
			}
			loaded, e.Tasks = append(loaded, record), e.Tasks+len(run.Tasks)
			return rows.Write(record, run)
		})
		return cmp.Or(err, rows.Close())
	})
	if err == nil {
		err = writeWhole(summary, func(w io.Writer) error { return report.WriteSummaries(w, format, loaded) })
	}
	if err == nil {
		e.Runs, e.Files = e.Runs+len(loaded), append(e.Files, detail, summary)
	}
	return err
}

// writeWhole makes a file appear complete or not at all. Like the store, it is private to its owner.
func writeWhole(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
