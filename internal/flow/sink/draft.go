package sink

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
)

// A draft is a file that gets its real name only when it is whole and on disk.
type draft struct {
	*os.File
	final string
	ended bool
}

func newDraft(path, final string, mode fs.FileMode) (*draft, error) {
	_ = os.Remove(path) // left by a run that was killed
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	return &draft{File: file, final: final}, nil
}

func (d *draft) commit() error {
	if err := cmp.Or(d.Sync(), d.Close()); err != nil {
		return err
	}
	if err := os.Rename(d.Name(), d.final); err != nil {
		return err
	}
	d.ended = true
	syncFolder(filepath.Dir(d.final))
	return nil
}

// discard does nothing after commit.
func (d *draft) discard() {
	if !d.ended {
		d.ended = true
		_ = d.Close()
		_ = os.Remove(d.Name())
	}
}

// syncFolder makes changes of name durable, on the systems that can.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
