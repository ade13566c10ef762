package advice

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"makespan/internal/timeline"
)

const guessed = "This is guessed from names, since history does not record what a component does."

// hints are what cannot be priced: guesses from names, and collisions that the model does not hold.
func (s *subject) hints(priced []Advice) []Advice {
	list := []Advice{
		s.transactions(),
		s.namedOnPath("updates-and-deletes", s.words.AvoidUpdates, "an update or a delete", "update", "delete", "merge", "upsert"),
		s.namedOnPath("staging-load", s.words.FasterStaging, "a staging load", "load", "stage", "staging", "extract", "query"),
	}
	if !slices.ContainsFunc(priced, func(a Advice) bool { return a.Rule == collidingRuns }) {
		list = slices.Insert(list, 0, s.unpricedCollision())
	}
	return slices.DeleteFunc(list, func(a Advice) bool { return a.Change == "" })
}

// notable reports whether a time is enough of the run to deserve a hint.
func (s *subject) notable(time timeline.Millis) bool { return time >= max(s.p.Elapsed/10, leastSaving) }

func (s *subject) unpricedCollision() Advice {
	a, waits := Advice{Rule: collidingRuns, Change: s.words.SeparateRuns}, s.p.Waits
	switch {
	case s.declined != "" && len(s.model.Colliding) > 0 && s.notable(waits.Idle.Lock):
		a.Evidence = fmt.Sprintf("For %s it did nothing but wait for %ss.", s.ofRun(waits.Idle.Lock), s.lockNoun())
		a.Caveat = "The replay cannot say how long it would take alone."
	case s.notable(waits.Idle.PossibleLock):
		a.Evidence = fmt.Sprintf("For %s it did nothing but wait to enter %ss.", s.ofRun(waits.Idle.PossibleLock), s.lockNoun())
		a.Caveat = "No run in the input held them. Add the runs that overlap this one to confirm it and get a price."
	case waits.QueuedBehind != "" && s.notable(s.p.QueuedFor):
		a.Evidence = fmt.Sprintf("It was queued behind run %s of the same job, for %s of its own length.", waits.QueuedBehind, percent(s.p.QueuedFor, s.p.Elapsed))
		a.Caveat = "The wait came before its start, so removing it does not shorten the run itself."
	default:
		return Advice{}
	}
	return a
}

// wordsOf splits a name at anything but letters, and where a capital follows a small letter.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// namedOnPath hints at the components of the critical path that have one of some words in their names.
func (s *subject) namedOnPath(rule, change, kind string, words ...string) Advice {
	var titles []string
	var total timeline.Millis
	for _, c := range s.onPath {
		if !s.notable(2*c.Total) || !slices.ContainsFunc(wordsOf(c.Name), func(word string) bool { return slices.Contains(words, word) }) {
			continue
		}
		// A name is weak evidence, so the component must also stand out from the rest.
		leaves := s.executionsOf(c)
		if len(leaves) > 0 && s.run.Tasks[leaves[0]].Kind != timeline.Validation && s.standsOut(c, s.workOf(leaves)) {
			titles, total = append(titles, s.title(c.Job, c.Name)), total+c.Total
		}
	}
	if !s.notable(total) {
		return Advice{}
	}
	return Advice{
		Rule: rule, Change: change, Caveat: guessed,
		Evidence: fmt.Sprintf("What is named like %s is on the critical path for %s: %s.", kind, s.ofRun(total), few(titles)),
	}
}

// transactions measures the time from each Begin to the Commit or Rollback after it.
func (s *subject) transactions() Advice {
	verb := func(t *timeline.Task) string {
		name := s.run.Labels.Text(t.Name)
		for _, word := range []string{"begin", "commit", "rollback"} {
			if len(name) >= len(word) && strings.EqualFold(name[:len(word)], word) && wordsOf(name)[0] == word {
				return word
			}
		}
		return ""
	}
	markers := s.leaves(func(t *timeline.Task) bool { return verb(t) != "" })
	slices.SortStableFunc(markers, s.byStart)
	var inside timeline.Millis
	opened := timeline.NoTime
	for _, marker := range markers {
		if t := &s.run.Tasks[marker]; verb(t) == "begin" {
			opened = opened.Or(t.Start)
		} else if opened.Known() {
			inside, opened = inside+t.Start.Sub(opened), timeline.NoTime
		}
	}
	if !s.notable(inside) {
		return Advice{}
	}
	return Advice{
		Rule: "transaction", Change: s.words.AvoidTransactions,
		Evidence: fmt.Sprintf("Between %s lies %s, and a transaction's statements run one at a time.", s.titlesOf(markers), s.ofRun(inside)),
		Caveat:   guessed + " Without the transaction, a failure can leave the work half done.",
	}
}
