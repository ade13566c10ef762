package report

import (
	"fmt"
	"math"

	"makespan/internal/advice"
	"makespan/internal/phrase"
)

// briefAdvice is how many pieces of advice the text shows, unless all are asked for.
const briefAdvice = 3

func (out *profilePage) advice(r *advice.Report, top int) {
	out.heading("Advice", replayRemark(r))
	if r.Note != "" {
		out.note("%s", r.Note)
	}
	shown := r.Advice
	if top > 0 {
		shown = shown[:min(len(shown), top, briefAdvice)]
	}
	for i, a := range shown {
		headline := fmt.Sprintf("%d. %s: %s", i+1, a.Rule, out.price(a))
		if len(headline)+len(a.Assumption)+3 <= width {
			out.note("%s %s", headline, a.Assumption)
		} else {
			out.note("%s", headline)
			out.indented("     ", a.Assumption+".")
		}
		out.indented("     ", a.Evidence+" "+a.Change)
		out.indented("     ", a.Caveat)
	}
	var rest []string
	for _, a := range r.Advice[len(shown):] {
		worth := "hint"
		if a.Saving != nil {
			worth = phrase.Duration(*a.Saving)
		}
		rest = append(rest, fmt.Sprintf("%s (%s)", a.Rule, worth))
	}
	out.leftOut(len(shown), len(r.Advice), "suggestion", ": "+phrase.List(rest))
}

func replayRemark(r *advice.Report) string {
	replay := r.Replay
	if replay == nil {
		return ""
	}
	remark := fmt.Sprintf("replay error %.1f%%", 100*math.Abs(replay.Error))
	if replay.Low < replay.High {
		remark = fmt.Sprintf("replay %s to %s, by who gets each lock", phrase.Duration(replay.Low), phrase.Duration(replay.High))
	}
	if !replay.Validated {
		remark += ", not validated"
	}
	if len(r.Advice) == 0 || r.Advice[0].Saving == nil {
		return remark
	}
	return "savings are predicted, and do not add up; " + remark
}

func (out *profilePage) price(a advice.Advice) string {
	if a.Saving == nil {
		return "a hint, not priced"
	}
	spread := ""
	if low, high := phrase.Duration(*a.Low), phrase.Duration(*a.High); low != high {
		spread = fmt.Sprintf("; %s to %s", low, high)
	}
	share := phrase.About(*a.Saving, a.Baseline)
	// After a collision, what a saving comes off can be far from the time that the run took.
	if math.Abs(phrase.Fraction(a.Baseline, out.p.Elapsed)-1) > noticeable {
		share += " of " + phrase.Duration(a.Baseline)
	}
	return fmt.Sprintf("saves %s (%s%s)", phrase.Duration(*a.Saving), share, spread)
}
