package batch

import (
	"fmt"
	"time"
)

const (
	// patience is how long a server waits for whoever reads its log.
	patience = time.Second
	// mostSaid bounds the remarks that are remembered so as not to repeat them.
	mostSaid = 10_000
)

// A voice keeps a log that nobody reads from holding up a server, which would go on beating and do nothing.
type voice struct {
	// stuck, if set, is closed once the write that was not waited for has ended.
	stuck   chan struct{}
	dropped int
}

// speak writes some lines, or drops them while earlier ones are stuck. A run in the foreground waits for its reader.
func (s *Server) speak(lines int, write func()) {
	if s.onlyRun != 0 {
		write()
		return
	}
	if s.stuck != nil {
		select {
		case <-s.stuck:
		default:
			s.dropped += lines
			return
		}
	}
	done, dropped := make(chan struct{}), s.dropped
	s.voice = voice{}
	go func() {
		defer close(done)
		if dropped > 0 {
			s.Say(fmt.Sprint("lines left out of this log while nothing read it: ", dropped))
		}
		write()
	}()
	select {
	case <-done:
	case <-time.After(patience):
		s.stuck = done
	}
}

func (s *Server) tell(events []Event) {
	if len(events) > 0 {
		s.speak(len(events), func() {
			for _, e := range events {
				s.Tell(e)
			}
		})
	}
}

func (s *Server) say(remark string) { s.speak(1, func() { s.Say(remark) }) }

func (s *Server) sayOnce(remark string) {
	if len(s.said) > mostSaid {
		clear(s.said)
	}
	if !s.said[remark] {
		s.said[remark] = true
		s.say(remark)
	}
}
