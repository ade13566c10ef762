package sink

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"

	"makespan/internal/record"
)

// A part's file is its data, its note, and then the size of each, so that one rename commits them together.
const trailerSize = 16

// Part is a share of the records, written by one goroutine.
type Part struct {
	file *draft
	size uint64
	err  error
}

// Part starts a part, which takes the place of any with its number when it is committed.
func (s *Sink) Part(n int) (*Part, error) {
	if s.token == "" {
		return nil, errNotBegun
	}
	return s.work.newPart(partName(n))
}

func (w *workFolder) newPart(name string) (*Part, error) {
	file, err := w.create(name)
	if err != nil {
		return nil, err
	}
	return &Part{file: file}, nil
}

// Write adds what Encode returned. After a failure the part cannot be committed.
func (p *Part) Write(encoded []byte) error {
	if p.err == nil {
		_, p.err = p.file.Write(encoded)
		p.size += uint64(len(encoded))
	}
	return p.err
}

// Commit makes the part and its note durable, both or neither.
func (p *Part) Commit(note []byte) error {
	defer p.Abandon()
	if err := p.Write(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(slices.Clip(note), p.size), uint64(len(note)))); err != nil {
		return err
	}
	return p.file.commit()
}

// Abandon discards a part that is not committed.
func (p *Part) Abandon() { p.file.discard() }

type storedPart struct {
	file *os.File
	size int64
	note []byte
}

func openPart(path string) (_ *storedPart, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = file.Close()
		}
	}()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	trailer, body := make([]byte, trailerSize), info.Size()-trailerSize
	_, err = file.ReadAt(trailer, body)
	size, noteSize := binary.BigEndian.Uint64(trailer), binary.BigEndian.Uint64(trailer[8:])
	if err != nil || size > uint64(body) || noteSize != uint64(body)-size {
		return nil, fmt.Errorf("%s: %w", path, record.ErrDamaged)
	}
	part := &storedPart{file, int64(size), make([]byte, noteSize)}
	_, err = file.ReadAt(part.note, part.size)
	return part, err
}

// partList is what Finish publishes.
type partList struct {
	work  *workFolder
	count int
	// token is the same each time that these parts are published.
	token string
}

func (l partList) eachPart(ctx context.Context, use func(*storedPart) error) error {
	for n := range l.count {
		if err := ctx.Err(); err != nil {
			return err
		}
		part, err := openPart(l.work.file(partName(n)))
		if err != nil {
			return fmt.Errorf("reading part %d: %w", n, err)
		}
		err = use(part)
		if _ = part.file.Close(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// copyTo joins the parts' data without reading it, where the system can.
func (l partList) copyTo(ctx context.Context, file *os.File) error {
	return l.eachPart(ctx, func(part *storedPart) error {
		_, err := io.CopyN(file, part.file, part.size)
		return err
	})
}

// appendFramed puts a row's size before it, so that a part can be read a row at a time.
func appendFramed(data []byte, row record.Row) []byte {
	start := len(data)
	data = record.AppendBinary(append(data, 0, 0, 0, 0), row)
	binary.BigEndian.PutUint32(data[start:], uint32(len(data)-start-4))
	return data
}

// eachRow reads parts of framed rows. The rows may be kept.
func (l partList) eachRow(ctx context.Context, use func(row record.Row, size int) error) error {
	return l.eachPart(ctx, func(part *storedPart) error { return part.eachRow(ctx, use) })
}

func (p *storedPart) eachRow(ctx context.Context, use func(row record.Row, size int) error) error {
	reader, damaged := bufio.NewReaderSize(p.file, 64<<10), fmt.Errorf("%s: %w", p.file.Name(), record.ErrDamaged)
	header, frame := make([]byte, 4), []byte{}
	for left := p.size; left > 0 && ctx.Err() == nil; {
		if _, err := io.ReadFull(reader, header); err != nil {
			return err
		}
		size := int(binary.BigEndian.Uint32(header))
		if left -= 4 + int64(size); left < 0 {
			return damaged
		}
		frame = slices.Grow(frame[:0], size)[:size]
		if _, err := io.ReadFull(reader, frame); err != nil {
			return err
		}
		row, rest, err := record.ReadBinary(string(frame))
		if err != nil || rest != "" {
			return damaged
		}
		if err := use(row, size); err != nil {
			return err
		}
	}
	return ctx.Err()
}
