package sink

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"makespan/internal/record"
)

type format interface {
	appendRow(data []byte, row record.Row) ([]byte, error)
	write(ctx context.Context, to *os.File, parts partList) error
}

type fileDestination struct {
	format
	// draftPath is beside path, since a rename cannot cross file systems. It is the same in each run of a flow, so that
	// runs that are killed leave no more than one.
	path, draftPath string
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func openFile(o Options, workFolder string) (*fileDestination, error) {
	f := &fileDestination{path: o.File}
	switch extension(o.File) {
	case ".jsonl", ".ndjson", ".json":
		f.format = jsonLines{record.NewJSONWriter(o.Fields)}
	case ".csv":
		f.format = csvFormat{o.Fields, record.NewJSONWriter(o.Fields)}
	case ".parquet":
		f.format = parquetFormat{o.Fields}
	default:
		return nil, fmt.Errorf("%s: the name must end in .jsonl, .ndjson, .json, .csv or .parquet", o.File)
	}
	if o.Mode == Append {
		return nil, fmt.Errorf("%s: a file is always replaced whole; mode append is for a table", o.File)
	}
	if target, err := filepath.EvalSymlinks(o.File); err == nil {
		f.path = target
	}
	sum := sha256.Sum256([]byte(workFolder))
	f.draftPath = filepath.Join(filepath.Dir(f.path), fmt.Sprintf(".makespan-%x%s", sum[:8], unfinished))
	trial, err := f.start()
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written: %w", o.File, err)
	}
	trial.discard()
	return f, nil
}

// start makes a draft with the mode of the file that it will replace.
func (f *fileDestination) start() (*draft, error) {
	if err := makeParents(f.path); err != nil {
		return nil, err
	}
	old, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return newDraft(f.draftPath, f.path, 0o666)
	case err != nil:
		return nil, err
	case !old.Mode().IsRegular():
		return nil, errors.New("it is not an ordinary file")
	}
	file, err := newDraft(f.draftPath, f.path, old.Mode().Perm())
	if err == nil {
		_ = file.Chmod(old.Mode().Perm()) // This undoes the umask, on file systems that have modes.
	}
	return file, err
}

func (f *fileDestination) publish(ctx context.Context, parts partList, _ rejecter) error {
	file, err := f.start()
	if err == nil {
		defer file.discard()
		if err = f.write(ctx, file.File, parts); err == nil {
			err = file.commit()
		}
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.path, err)
	}
	return nil
}

type jsonLines struct{ json *record.JSONWriter }

func (j jsonLines) appendRow(data []byte, row record.Row) ([]byte, error) {
	data, err := j.json.Append(data, row)
	return append(data, '\n'), err
}

func (jsonLines) write(ctx context.Context, to *os.File, parts partList) error {
	return parts.copyTo(ctx, to)
}
