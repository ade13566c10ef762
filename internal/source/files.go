package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Reader reads files of any of its formats.
type Reader struct {
	Options
	Formats []Format
	// Stdin is read for the path "-".
	Stdin io.Reader
}

// Read emits the validated runs of a file, of the files in a folder, or of standard input.
func (r Reader) Read(ctx context.Context, path string, emit Emit) error {
	if path == "-" {
		return r.read(ctx, "standard input", r.Stdin, emit)
	}
	info, err := os.Stat(path)
	if err != nil {
		return pathError(path, err)
	}
	if info.IsDir() {
		return r.readFolder(ctx, path, emit)
	}
	return r.readFile(ctx, path, emit)
}

func (r Reader) readFile(ctx context.Context, path string, emit Emit) error {
	file, err := os.Open(path)
	if err != nil {
		return pathError(path, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > MaxInput {
		return fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return r.read(ctx, path, file, emit)
}

func (r Reader) read(ctx context.Context, name string, stream io.Reader, emit Emit) error {
	in, err := NewInput(name, stream, r.Options)
	if err == nil {
		err = ReadInput(ctx, in, r.Formats, emit)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// ReadInput emits the validated runs of an input that is in one of the formats.
func ReadInput(ctx context.Context, in *Input, formats []Format, emit Emit) error {
	for _, format := range formats {
		if format.Recognises(in) {
			return format.Read(ctx, in, in.Checked(in.Name, emit))
		}
	}
	return Unrecognised(in, formats...)
}

func (r Reader) readFolder(ctx context.Context, folder string, emit Emit) error {
	var read int
	var passedOver []error
	// The separator makes the walk follow a folder that is itself a link.
	err := filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return pathError(path, err)
		}
		hidden := strings.HasPrefix(entry.Name(), ".") && filepath.Clean(path) != filepath.Clean(folder)
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := os.Stat(path); hidden || (err == nil && !info.Mode().IsRegular()) {
			return nil
		}
		err = r.readFile(ctx, path, emit)
		if errors.As(err, new(unrecognisedError)) {
			passedOver = append(passedOver, err)
			return nil
		}
		read++
		return err
	})
	switch {
	case err != nil:
		return err
	case read == 0 && len(passedOver) == 0:
		return fmt.Errorf("%s: the folder is empty", folder)
	case read == 0:
		return fmt.Errorf("%s: no file in the folder is a run history; %w", folder, passedOver[0])
	case len(passedOver) > 0:
		r.Warnf("passed over %d of the files in %s, such as %v", len(passedOver), folder, passedOver[0])
	}
	return nil
}

// pathError names the path once, without the system call.
func pathError(path string, err error) error {
	if cause := (*fs.PathError)(nil); errors.As(err, &cause) {
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
