package batch

import "fmt"

// mostSaid bounds the remarks that are remembered so as not to repeat them.
const mostSaid = 10_000

// speak never waits long, or the server would go on beating and do nothing. A run in the foreground waits for its reader.
func (s *Server) speak(lines int, write func()) {
	if s.onlyRun != 0 {
		write()
		return
	}
	s.voice.Speak(lines, func(dropped int) {
		if dropped > 0 {
			s.Say(fmt.Sprint("lines left out of this log while nothing read it: ", dropped))
		}
		write()
	})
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
