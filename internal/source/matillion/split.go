package matillion

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-faster/jx"

	"makespan/internal/source"
)

const (
	chunkSize = 512 << 10
	// maxRecord is the most bytes that one task, or a run apart from its tasks, may take.
	maxRecord = 32 << 20
	// cutAttempts bounds the search for a cut in text that is not task history.
	cutAttempts = 1000
)

// A chunk is a stretch of the input made into valid JSON of its own, by reopening the run or array that it
// begins in and closing those that it ends in. That lets one huge run decode in parallel and in little memory.
type chunk struct {
	text      []byte
	offset    int64 // of text[0] in the input, were the reopening really there
	endsInRun bool

	decoded chan struct{}
	parts   []*part
	err     error
}

type splitter struct {
	in      io.Reader
	inArray bool
	size    int
	spare   chan []byte
}

func newSplitter(in *source.Input, buffers int) *splitter {
	inArray := bytes.HasPrefix(bytes.TrimSpace(in.Head), []byte("["))
	return &splitter{in: in, inArray: inArray, size: chunkSize, spare: make(chan []byte, buffers)}
}

func (s *splitter) buffer() []byte {
	select {
	case buffer := <-s.spare:
		return buffer[:0]
	default:
		return make([]byte, 0, s.size)
	}
}

func (s *splitter) release(c *chunk) {
	select {
	case s.spare <- c.text:
	default:
	}
	c.text = nil
}

func (s *splitter) each(yield func(*chunk) error) error {
	text, offset := s.buffer(), int64(0)
	for {
		n, err := io.ReadFull(s.in, text[len(text):cap(text)])
		text = text[:len(text)+n]
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return yield(&chunk{text: text, offset: offset, decoded: make(chan struct{})})
		}
		if err != nil {
			return err
		}
		at, found := lastCut(text)
		if !found {
			if len(text) >= maxRecord {
				return fmt.Errorf("a record near byte %d is larger than the limit of %d MB", max(offset, 0), maxRecord>>20)
			}
			text = append(make([]byte, 0, min(2*len(text), maxRecord)), text...)
			continue
		}
		closing, opening := s.brackets(at.inRun)
		rest := append(append(s.buffer(), opening...), text[at.next:]...)
		if err := yield(&chunk{text: append(text[:at.end], closing...), offset: offset, endsInRun: at.inRun, decoded: make(chan struct{})}); err != nil {
			return err
		}
		text, offset = rest, offset+int64(at.next-len(opening))
	}
}

func (s *splitter) brackets(inRun bool) (closing, opening string) {
	if inRun {
		closing, opening = "]}", `{"tasks":[`
	}
	if s.inArray {
		return closing + "]", "[" + opening
	}
	return closing, opening
}

// A cut lies between two runs or two tasks: one ends just before end, and the other begins at next.
type cut struct {
	end, next int
	inRun     bool
}

const space = " \t\r\n"

// lastCut looks for `},{"x`. That cannot be inside a string, where a quote would be escaped or, if it
// closed the string, not followed by a letter.
func lastCut(text []byte) (cut, bool) {
	next := len(text)
	for attempts := 0; attempts < cutAttempts; {
		if next = bytes.LastIndexByte(text[:next], '{'); next < 0 {
			break
		}
		after := bytes.TrimLeft(text[next+1:], space)
		before := bytes.TrimRight(bytes.TrimSuffix(bytes.TrimRight(text[:next], space), []byte(",")), space)
		if len(after) < 2 || after[0] != '"' || after[1] < 'a' || after[1] > 'z' || !bytes.HasSuffix(before, []byte("}")) {
			continue
		}
		attempts++
		isTask, known := classify(text[next:])
		// Only runs follow each other without a comma.
		if known && (!isTask || bytes.Contains(text[len(before):next], []byte(","))) {
			return cut{end: len(before), next: next, inRun: isTask}, true
		}
	}
	return cut{}, false
}

// classify tells a task from a run by the first key that only one of them has.
func classify(object []byte) (isTask, known bool) {
	_ = jx.DecodeBytes(object[:min(len(object), headSize)]).ObjBytes(func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "taskID", "parentID", "componentID", "componentName":
			isTask, known = true, true
		case "tasks", "enqueuedTime", "customerID", "environmentName":
			known = true
		default:
			return d.Skip()
		}
		return io.EOF
	})
	return isTask, known
}

// headSize is how far into an object classify looks.
const headSize = 64 << 10
