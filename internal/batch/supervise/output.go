package supervise

import (
	"fmt"
	"slices"
	"sync"
)

// Of a command's output, this much of the start and of the end is kept.
const (
	keptHead = 16 << 10
	keptTail = 48 << 10
	// MostCaptured bounds standard output that is captured.
	MostCaptured = 16 << 20
)

// An excerpt is the start and end of what is written to it.
type excerpt struct {
	mutex      sync.Mutex
	head, tail []byte
	total      int64
}

func (e *excerpt) Write(data []byte) (int, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.total += int64(len(data))
	room := min(len(data), keptHead-len(e.head))
	if e.head, e.tail = append(e.head, data[:room]...), append(e.tail, data[room:]...); len(e.tail) > 2*keptTail {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-keptTail:]...)
	}
	return len(data), nil
}

func (e *excerpt) bytes() (text []byte, total int64) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	tail := e.tail[max(0, len(e.tail)-keptTail):]
	var gap []byte
	if left := e.total - int64(len(e.head)+len(tail)); left > 0 {
		gap = fmt.Appendf(nil, "\n[%d bytes left out]\n", left)
	}
	return slices.Concat(e.head, gap, tail), e.total
}

// A capture holds one byte more than it may, to show that there was too much.
type capture struct{ data []byte }

func (c *capture) Write(data []byte) (int, error) {
	c.data = append(c.data, data[:min(len(data), MostCaptured+1-len(c.data))]...)
	return len(data), nil
}
