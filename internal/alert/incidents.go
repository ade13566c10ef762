package alert

import (
	"slices"

	"makespan/internal/history"
)

// storm is how many troubles at once share one incident, which ends with the last of them.
const storm = 10

// packIncident chooses one request for a channel that tracks incidents. Each trouble's entries go in order.
func (r *round) packIncident(s *history.Session, entries []Entry) parcel {
	var openings []Entry
	opening := map[string]bool{}
	held := map[string]bool{}
	for _, e := range entries {
		switch {
		case held[e.Incident]:
		case !e.Resolved:
			openings, opening[e.Incident] = append(openings, e), true
		case opening[e.Incident]:
			held[e.Incident] = true
		default:
			if incident := r.toResolve(s, &e); incident != "" {
				return parcel{[]Entry{e}, incident}
			}
		}
	}
	switch {
	case len(opening) > storm:
		return parcel{openings, "makespan-storm-" + openings[0].ID}
	case len(openings) > 0:
		first := openings[0].Incident
		return parcel{slices.DeleteFunc(openings, func(e Entry) bool { return e.Incident != first }), first}
	}
	return parcel{}
}

// toResolve returns an incident at the channel that an ending must close. With none left, the ending is done.
func (r *round) toResolve(s *history.Session, e *Entry) string {
	var incidents []string
	var incident string
	s.Each("SELECT DISTINCT sent_as FROM makespan_alert WHERE sent_as <> '' AND channel = $1 AND incident = $2", []any{e.Channel, e.Incident},
		[]any{&incident}, func() { incidents = append(incidents, incident) })
	state, reason := Suppressed, "no incident was opened"
	for _, incident := range incidents {
		shared := false
		s.Each("SELECT TRUE FROM makespan_alert WHERE sent_as <> '' AND channel = $1 AND incident <> $2 AND sent_as = $3 LIMIT 1", []any{e.Channel, e.Incident, incident}, []any{&shared}, nil)
		if !shared {
			return incident
		}
		forgetIncident(s, e, incident)
		reason = "its incident stays open for the other jobs in it"
	}
	if r.Pending--; e.SentAt.Known() {
		state, reason = Sent, ""
		r.Sent++
	}
	s.Exec("UPDATE makespan_alert SET state = $1, reason = $2 WHERE id = $3", string(state), reason, e.row)
	return ""
}

func forgetIncident(s *history.Session, e *Entry, incident string) {
	s.Exec("UPDATE makespan_alert SET sent_as = '' WHERE sent_as <> '' AND channel = $1 AND incident = $2 AND sent_as = $3", e.Channel, e.Incident, incident)
}
