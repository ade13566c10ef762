package batch

func (s *Server) tell(events []Event) {
	for _, e := range events {
		s.Tell(e)
	}
}

func (s *Server) sayOnce(remark string) {
	if !s.said[remark] {
		s.said[remark] = true
		s.Say(remark)
	}
}
