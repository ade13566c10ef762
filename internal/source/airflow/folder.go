package airflow

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"makespan/internal/source"
)

const (
	// maxReply is the most bytes of one file, which is decoded in memory. Airflow's own pages take about 100 kB.
	maxReply = 2 << 30
	// maxSearched is the largest folder whose files are looked into whatever their names. Each is searched once
	// for each run in it.
	maxSearched = 100
)

// A folder is the replies saved beside an input. A stream has none.
type folder struct {
	in     *source.Input
	names  []string // of the other JSON files
	faults []string
}

func folderOf(in *source.Input) (*folder, error) {
	f := &folder{in: in}
	if in.Path == "" {
		return f, nil
	}
	entries, err := os.ReadDir(filepath.Dir(in.Path))
	for _, entry := range entries {
		if name := entry.Name(); stem(name) != "" && name[0] != '.' && name != filepath.Base(in.Path) && !entry.IsDir() {
			f.names = append(f.names, name)
		}
	}
	return f, err
}

var errLargeReply = fmt.Errorf("it is larger than the limit of %d GB; save the reply as several pages", maxReply>>30)

func readAll(in *source.Input) ([]byte, error) {
	size, err := decodedSize(in)
	if err != nil {
		return nil, err
	}
	text := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = text.ReadFrom(source.Limited(in, maxReply, errLargeReply))
	return text.Bytes(), err
}

// decodedSize reads a gzipped file through once, so that one past the limit is refused before it is held in memory.
func decodedSize(in *source.Input) (size int64, err error) {
	if size = in.Size; in.Gzipped && size > 0 {
		// Any fault is met again in reading it.
		_ = source.Open(in.Path, in.Options, func(again *source.Input) (err error) {
			size, err = io.Copy(io.Discard, io.LimitReader(again, maxReply+1))
			return err
		})
	}
	if size > maxReply {
		return 0, errLargeReply
	}
	return size, nil
}

func readPages(in *source.Input) ([]*page, error) {
	text, err := readAll(in)
	if err != nil {
		return nil, err
	}
	if err := expect(text, instancesKind); err != nil {
		return nil, err
	}
	pages, err := decodePages(text, in.Zone)
	for i, p := range pages {
		if len(pages) > 1 {
			p.firstFault = fmt.Sprintf("reply %d, %s", i+1, p.firstFault)
		}
		p.firstFault = filepath.Base(in.Name) + ", " + p.firstFault
	}
	return pages, err
}

// areTries tells tries from task instances, which have the same key.
func areTries(path string, pages []*page) bool {
	name := filepath.Base(path)
	return namesTries(name) || !slices.ContainsFunc(pages, func(p *page) bool {
		if len(p.instances) == 0 || p.short() {
			return true
		}
		first, repeated := p.instances[0], false
		for _, t := range p.instances {
			if t.key() != first.key() {
				return true
			}
			repeated = repeated || t.try != first.try
		}
		return !repeated && (p.dated || namesInstances(name) || path == "")
	})
}

// pagesIn reads a neighbour. Where its name promised task instances or tries, failing to is worth a warning.
func (f *folder) pagesIn(name string, promised bool) (pages []*page) {
	if !promised && len(f.names) > maxSearched {
		return nil
	}
	_, err := f.in.Beside(name, func(in *source.Input) (err error) {
		if promised || kindOf(in.Head) == instancesKind {
			pages, err = readPages(in)
		}
		return err
	})
	if promised {
		f.note(err)
	}
	return pages
}

func (f *folder) note(err error) {
	if err != nil {
		f.faults = append(f.faults, fmt.Sprintf("could not use %v", err))
	}
}

// firstRunFile names a neighbour that holds a run's task instances, if there is one.
func (f *folder) firstRunFile() string {
	if i := slices.IndexFunc(f.names, namesInstances); i >= 0 {
		return f.names[i]
	}
	for _, name := range f.names {
		if pages := f.pagesIn(name, false); len(pages) > 0 && !areTries(name, pages) {
			return name
		}
	}
	return ""
}

// withOtherPages adds the rest of the input's reply: files numbered like it and, if those are not enough,
// any that continue it.
func (f *folder) withOtherPages(pages []*page) []*page {
	series := seriesOf(filepath.Base(f.in.Path))
	var others []string
	for _, name := range f.names {
		if series != "" && seriesOf(name) == series {
			pages = append(pages, f.pagesIn(name, true)...)
		} else {
			others = append(others, name)
		}
	}
	if !slices.ContainsFunc(pages, (*page).short) || len(gather(pages).shortfalls) == 0 {
		return pages
	}
	for _, name := range others {
		if candidates := f.pagesIn(name, false); !areTries(name, candidates) {
			for _, candidate := range candidates {
				if slices.ContainsFunc(pages, candidate.continues) {
					pages = append(pages, candidate)
				}
			}
		}
	}
	return pages
}

// background reads the replies that add to task instances. Those that cannot be read become warnings.
func (f *folder) background(pages []*page) *background {
	b := &background{
		tasks:   decodeBeside(f, tasksFile, decodeTasks),
		pools:   decodeBeside(f, poolsFile, decodePools),
		details: decodeBeside(f, detailsFile, decodeDetails),
	}
	retried := slices.ContainsFunc(pages, func(p *page) bool {
		return slices.ContainsFunc(p.instances, func(t *instance) bool { return t.try > 1 })
	})
	for _, name := range f.names {
		switch {
		case namesDagRuns(name):
			b.addDagRuns(decodeBeside(f, name, func(reply []byte) ([]dagRun, error) { return decodeDagRuns(reply, f.in.Zone) }))
		case retried && !namesInstances(name):
			if tries := f.pagesIn(name, namesTries(name)); areTries(name, tries) {
				b.addTries(tries)
			}
		}
	}
	b.faults = append(b.faults, f.faults...)
	return b
}

// decodeBeside returns the zero value for a file that is absent or faulty.
func decodeBeside[T any](f *folder, name string, decode func([]byte) (T, error)) (value T) {
	_, err := f.in.Beside(name, func(in *source.Input) error {
		reply, err := readAll(in)
		if err != nil {
			return err
		}
		decoded, err := decode(reply)
		if err == nil {
			value = decoded
		}
		return err
	})
	f.note(err)
	return value
}
