// Package voice keeps a log that nobody reads from holding up the work that it tells of.
package voice

import (
	"sync"
	"time"
)

// patience is how long a write is waited for.
const patience = time.Second

// Voice takes turns at a log. Its zero value is ready, and safe for concurrent use.
type Voice struct {
	mutex sync.Mutex
	// stuck, if set, is closed once the write that was not waited for has ended.
	stuck   chan struct{}
	dropped int
}

// Speak has some lines written, or drops them while earlier ones are stuck. Write is told how many have been dropped
// since it was last called.
func (v *Voice) Speak(lines int, write func(dropped int)) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.stuck != nil {
		select {
		case <-v.stuck:
		default:
			v.dropped += lines
			return
		}
	}
	done, dropped := make(chan struct{}), v.dropped
	v.stuck, v.dropped = nil, 0
	go func() {
		defer close(done)
		write(dropped)
	}()
	select {
	case <-done:
	case <-time.After(patience):
		v.stuck = done
	}
}
