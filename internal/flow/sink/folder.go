package sink

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/gofrs/flock"
)

const (
	lockName    = "makespan.lock"
	planName    = "makespan.plan"
	refusedName = "makespan.refused"
	unfinished  = ".tmp"
)

// The user may name a folder that holds other things, so only files with these names are ever deleted.
var ownName = regexp.MustCompile(`^makespan(?:\.plan|\.refused|-(\d+)\.part)(\.tmp)?$`)

func partName(n int) string { return fmt.Sprintf("makespan-%06d.part", n) }

type workFolder struct {
	path string
	lock *flock.Flock
}

type savedPlan struct {
	Layout, Token string
	Plan          []byte
}

func lockFolder(path string) (*workFolder, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// A run that is ending removes the folder and its lock, perhaps between any two of these steps.
	for range 5 {
		// The parents may be the destination's too, so they are not private.
		if err = cmp.Or(makeParents(path), os.MkdirAll(path, 0o700)); err != nil {
			break
		}
		w := &workFolder{path, flock.New(filepath.Join(path, lockName))}
		var locked bool
		if locked, err = w.lock.TryLock(); err != nil {
			continue
		} else if !locked {
			return nil, fmt.Errorf("this flow is already running: another process has locked %s", path)
		}
		held, _ := w.lock.Stat()
		if named, err := os.Stat(w.lock.Path()); err == nil && os.SameFile(held, named) {
			return w, nil
		}
		err = cmp.Or(w.lock.Unlock(), errors.New("its lock keeps being removed"))
	}
	return nil, fmt.Errorf("making the work folder: %w", err)
}

func makeParents(path string) error {
	return os.MkdirAll(filepath.Dir(path), 0o777) //nolint:gosec // The umask decides.
}

func (w *workFolder) file(name string) string { return filepath.Join(w.path, name) }

func (w *workFolder) readPlan() (savedPlan, error) {
	var saved savedPlan
	data, err := os.ReadFile(w.file(planName))
	if errors.Is(err, fs.ErrNotExist) {
		return saved, nil
	}
	if err == nil && json.Unmarshal(data, &saved) != nil {
		saved = savedPlan{} // The run starts afresh.
	}
	return saved, err
}

func (w *workFolder) writePlan(saved savedPlan) error {
	file, err := w.create(planName)
	if err != nil {
		return err
	}
	defer file.discard()
	if err := json.NewEncoder(file).Encode(saved); err != nil {
		return err
	}
	return file.commit()
}

func (w *workFolder) create(name string) (*draft, error) {
	return newDraft(w.file(name+unfinished), w.file(name), 0o600)
}

// readNotes leaves out a part that cannot be read, so that it is written again.
func (w *workFolder) readNotes() (map[int][]byte, error) {
	entries, err := os.ReadDir(w.path)
	notes := map[int][]byte{}
	for _, entry := range entries {
		if match := ownName.FindStringSubmatch(entry.Name()); match != nil && match[1] != "" && match[2] == "" {
			n, _ := strconv.Atoi(match[1])
			if part, err := openPart(w.file(entry.Name())); err == nil {
				notes[n] = part.note
				_ = part.file.Close()
			}
		}
	}
	return notes, err
}

// clear removes the plan first, so that a plan is never seen with only some of its parts.
func (w *workFolder) clear() error {
	if err := os.Remove(w.file(planName)); err == nil {
		syncFolder(w.path)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	entries, err := os.ReadDir(w.path)
	for _, entry := range entries {
		if ownName.MatchString(entry.Name()) {
			err = cmp.Or(err, os.Remove(w.file(entry.Name())))
		}
	}
	syncFolder(w.path)
	return err
}

func (w *workFolder) release() {
	if !w.lock.Locked() {
		return
	}
	if _, err := os.Stat(w.file(planName)); !errors.Is(err, fs.ErrNotExist) {
		_ = w.lock.Unlock()
		return
	}
	_ = w.clear()
	err := os.Remove(w.lock.Path())
	if _ = w.lock.Unlock(); err != nil {
		_ = os.Remove(w.lock.Path()) // Windows removes no file that is open.
	}
	// Remove would also take a link, which is the user's.
	if info, err := os.Lstat(w.path); err == nil && info.IsDir() {
		_ = os.Remove(w.path)
	}
}
