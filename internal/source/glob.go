package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"makespan/internal/timeline"
)

const (
	// filesPerAdvance is the fewest files read between cursors, each of which lists every file.
	filesPerAdvance = 200
	mostFaultsShown = 5
	wildcards       = "*?["
)

var errBeingWritten = errors.New("it changed while it was read; the next sync tries again")

type filesConnector struct {
	pattern string
	folder  string // the deepest that the pattern names without wildcards
	reader  Reader
}

// NewFilesConnector syncs the files that match a pattern, and those in and below the folders that do.
func NewFilesConnector(pattern string, reader Reader) (Connector, error) {
	if _, err := path.Match(filepath.ToSlash(pattern), ""); err != nil || pattern == "" || pattern == "-" {
		return nil, fmt.Errorf("%q is not a path or a pattern, such as exports/*.csv", pattern)
	}
	if strings.Contains(pattern, "**") {
		return nil, fmt.Errorf("%q has **, which is not supported; name the folder, and all below it is read", pattern)
	}
	pattern = filepath.Clean(pattern)
	folder := pattern
	// A plain name with no extension is taken for a folder, whose absence must not pass for there being nothing new.
	if filepath.Ext(folder) != "" {
		folder = filepath.Dir(folder)
	}
	for strings.ContainsAny(folder[len(filepath.VolumeName(folder)):], wildcards) {
		folder = filepath.Dir(folder)
	}
	return &filesConnector{pattern, folder, reader}, nil
}

// files lists what there is to read, and the faults that may hide more.
func (c *filesConnector) files() (paths []string, faults []error) {
	// Glob passes over what it cannot open.
	folder, err := os.Open(c.folder)
	if err != nil {
		return nil, []error{pathError(c.folder, err)}
	}
	defer folder.Close()
	matches, err := filepath.Glob(c.pattern)
	if err != nil {
		return nil, []error{err}
	}
	for _, match := range matches {
		name := filepath.Base(match)
		if strings.HasPrefix(name, "~$") || (name[0] == '.' && filepath.Base(c.pattern)[0] != '.') {
			continue
		}
		switch info, err := os.Stat(match); {
		case err != nil || info.Mode().IsRegular():
			paths = append(paths, match)
		case info.IsDir():
			below, err := c.reader.filesIn(match)
			if paths = append(paths, below...); err != nil {
				faults = append(faults, err)
			}
		}
	}
	return paths, faults
}

func (c *filesConnector) Check(context.Context) (string, error) {
	paths, faults := c.files()
	if len(faults) > 0 {
		return "", joinFaults(faults)
	}
	if len(paths) == 1 {
		return "1 file", nil
	}
	return fmt.Sprintf("%d files", len(paths)), nil
}

func (c *filesConnector) Sync(ctx context.Context, pull Pull) error {
	var before map[string]look
	if json.Unmarshal([]byte(pull.Cursor), &before) != nil {
		before = nil
	}
	paths, faults := c.files()
	if len(paths) == 0 && len(faults) > 0 {
		return joinFaults(faults)
	}
	looks, folders := map[string]look{}, folderStamps{}
	var changed []string
	for _, path := range paths {
		if last, known := before[path]; known && last.holds(path, folders) {
			looks[path] = last
		} else {
			changed = append(changed, path)
		}
	}
	var passedOver []error
	for i, path := range changed {
		seen, fault, err := c.read(ctx, path, folders, pull.Emit)
		switch {
		case err != nil:
			return err
		case fault == nil:
			looks[path] = seen
		case errors.As(fault, new(unrecognisedError)):
			looks[path], passedOver = seen, append(passedOver, fault)
		default:
			faults = append(faults, fault)
		}
		pull.Progress(i+1, len(changed))
		if (i+1)%max(filesPerAdvance, len(paths)/20) == 0 {
			if err := pull.AdvanceTo(looks); err != nil {
				return err
			}
		}
	}
	if len(passedOver) > 0 {
		c.reader.Warnf("passed over what is no run history: %v", joinFaults(passedOver))
	}
	if !maps.Equal(looks, before) {
		if err := pull.AdvanceTo(looks); err != nil {
			return err
		}
	}
	return joinFaults(faults)
}

// read emits a file's runs, and returns how it looked beforehand. A fault is the file's own; an error ends the sync.
func (c *filesConnector) read(ctx context.Context, path string, folders folderStamps, emit Emit) (seen look, fault, err error) {
	if seen.File, fault = stampOf(path); fault != nil {
		return seen, fault, ctx.Err()
	}
	beside, emitted := folders.of(filepath.Dir(path)), false
	settled := func() bool { now, _ := stampOf(path); return now == seen.File }
	fault = c.reader.readFile(ctx, path, func(run *timeline.Run) error {
		// A table is read to its end before its first run, so this keeps out runs that are half written.
		if !emitted && !settled() {
			return errBeingWritten
		}
		if emitted = true; c.readsNeighbours(run.Scheduler) {
			seen.Beside = beside
		}
		err = emit(run)
		return err
	})
	if !settled() {
		fault = fmt.Errorf("%s: %w", path, errBeingWritten)
	}
	return seen, fault, cmp.Or(err, ctx.Err())
}

// readsNeighbours reports whether a scheduler keeps folders of its own, whose files are read together.
func (c *filesConnector) readsNeighbours(scheduler timeline.Scheduler) bool {
	return slices.ContainsFunc(c.reader.Formats, func(f Format) bool { return f.Folder != nil && f.Scheduler.Name == scheduler.Name })
}

func joinFaults(faults []error) error {
	if more := len(faults) - mostFaultsShown; more > 0 {
		faults = append(faults[:mostFaultsShown:mostFaultsShown], fmt.Errorf("and %d more", more))
	}
	return errors.Join(faults...)
}
