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
		return withInput("standard input", r.Stdin, r.Options, func(in *Input) error { return ReadInput(ctx, in, r.Formats, emit) })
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
	return Open(path, r.Options, func(in *Input) error { return ReadInput(ctx, in, r.Formats, emit) })
}

// Open passes the file at a path to use. Errors name the file.
func Open(path string, options Options, use func(*Input) error) error {
	file, err := os.Open(path)
	if err != nil {
		return pathError(path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return pathError(path, err)
	}
	if info.Size() > MaxInput {
		return fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return withInput(path, file, options, func(in *Input) error {
		in.Path, in.Size = path, info.Size()
		return use(in)
	})
}

func withInput(name string, stream io.Reader, options Options, use func(*Input) error) error {
	in, err := NewInput(name, stream, options)
	if err == nil {
		err = use(in)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Beside passes to use the file of a name, gzipped or not, in the input's folder, and reports whether there is one.
func (in *Input) Beside(name string, use func(*Input) error) (found bool, err error) {
	for _, suffix := range []string{"", ".gz"} {
		path := filepath.Join(filepath.Dir(in.Path), name+suffix)
		if _, err := os.Stat(path); in.Path != "" && err == nil {
			return true, Open(path, in.Options, use)
		}
	}
	return false, nil
}

// ReadInput emits the validated runs of an input that is in one of the formats.
func ReadInput(ctx context.Context, in *Input, formats []Format, emit Emit) error {
	in.Formats = formats
	for _, format := range formats {
		if format.Recognises(in) {
			return format.Read(ctx, in, in.Checked(in.Name, emit))
		}
	}
	return Unrecognised(in, formats...)
}

func (r Reader) readFolder(ctx context.Context, folder string, emit Emit) error {
	paths, err := r.filesIn(folder)
	if err != nil {
		return err
	}
	var passedOver []error
	for _, path := range paths {
		if err := r.readFile(ctx, path, emit); errors.As(err, new(unrecognisedError)) {
			passedOver = append(passedOver, err)
		} else if err != nil {
			return err
		}
	}
	switch {
	case len(paths) == 0:
		return fmt.Errorf("%s: the folder is empty", folder)
	case len(passedOver) == len(paths):
		return fmt.Errorf("%s: no file in the folder is a run history; %v", folder, passedOver[0]) //nolint:errorlint // An example, not the cause.
	case len(passedOver) > 0:
		r.Warnf("passed over %d of the files in %s, such as %v", len(passedOver), folder, passedOver[0])
	}
	return nil
}

// filesIn lists the files in and below a folder, without hidden ones, Excel's lock files and links to folders.
func (r Reader) filesIn(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, pathError(folder, err)
	}
	var names, folders []string
	for _, entry := range entries {
		switch info, err := os.Stat(filepath.Join(folder, entry.Name())); {
		case strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$"):
		case entry.IsDir():
			folders = append(folders, entry.Name())
		case err != nil || info.Mode().IsRegular():
			names = append(names, entry.Name())
		}
	}
	for _, format := range r.Formats {
		if format.Folder != nil {
			if own := format.Folder(names); len(own) > 0 {
				names, folders = own, nil
				break
			}
		}
	}
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	for _, name := range folders {
		below, err := r.filesIn(filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		paths = append(paths, below...)
	}
	return paths, nil
}

// pathError names the path once, without the system call.
func pathError(path string, err error) error {
	if cause := (*fs.PathError)(nil); errors.As(err, &cause) {
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
