package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"makespan/internal/phrase"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// diffVerdict sums a difference up in two or three sentences.
func diffVerdict(d *profile.Difference) []string {
	subject := fmt.Sprintf("Run %s of %s", phrase.ShortenName(d.ID, 40), phrase.Job(d.Job))
	if d.BaselineRuns == 0 {
		return []string{fmt.Sprintf("%s %s.", subject, ending(&d.Header)), "There is no run to compare it with."}
	}
	lines := []string{fmt.Sprintf("%s %s%s.", subject, ending(&d.Header), standing(d)), variation(d), chiefCause(d)}
	return slices.DeleteFunc(lines, func(s string) bool { return s == "" })
}

func ending(run *timeline.Header) string {
	if !run.Start.Known() {
		return "has not started"
	}
	verb := map[timeline.State]string{
		timeline.Succeeded: "took", timeline.Unknown: "took", timeline.Failed: "failed after",
		timeline.Running: "is still running after",
	}[run.State]
	return cmp.Or(verb, "was "+run.State.String()+" after") + " " + phrase.Duration(run.Elapsed())
}

func standing(d *profile.Difference) string {
	baseline := "the usual " + phrase.Duration(d.Baseline)
	if other := d.Against; other != nil {
		baseline = "run " + phrase.ShortenName(other.ID, 40)
		if other.Job != d.Job {
			baseline += " of " + phrase.Job(other.Job)
		}
		baseline += ", which " + ending(other)
	}
	switch {
	case (!d.Complete && d.Extra <= 0) || (!d.BaselineComplete && d.Extra >= 0):
		return ", against " + baseline
	case d.Extra == 0:
		return ", the same as " + baseline
	case d.Baseline == 0:
		return ", longer than " + baseline
	case d.Extra < 0:
		return fmt.Sprintf(": %s (%s) less than %s", phrase.Duration(-d.Extra), phrase.About(-d.Extra, d.Baseline), baseline)
	}
	return fmt.Sprintf(": %s (%s) more than %s", phrase.Duration(d.Extra), phrase.About(d.Extra, d.Baseline), baseline)
}

func variation(d *profile.Difference) string {
	switch {
	case d.WithinNormal != nil && *d.WithinNormal && (d.Elapsed < *d.UsualLow || d.Elapsed > *d.UsualHigh):
		return fmt.Sprintf("The difference is within normal variation, but the run is outside this job's usual %s.", usualRange(d))
	case d.WithinNormal != nil:
		verdict := "beyond"
		if *d.WithinNormal {
			verdict = "within"
		}
		return fmt.Sprintf("The difference is %s normal variation: this job usually takes %s.", verdict, usualRange(d))
	case !d.Complete && d.State.Unfinished():
		return "It has not finished, so it has done less so far and its time can only grow."
	case !d.Complete:
		return "It did not finish well, so it may have done less: a shorter time does not mean that it was faster."
	case !d.BaselineComplete:
		return "That run did not finish well, so it may have done less and is no fair measure."
	case d.RunsNeeded == 0:
		return fmt.Sprintf("This job varies too much to tell whether that is normal: %s.", usualRange(d))
	}
	return fmt.Sprintf("Whether that is normal variation cannot be told from %s of this job: it takes %d more.",
		phrase.Count(d.VariationRuns, "usual run"), d.RunsNeeded)
}

func usualRange(d *profile.Difference) string {
	return fmt.Sprintf("%s to %s (from %s)", phrase.Duration(*d.UsualLow), phrase.Duration(*d.UsualHigh), phrase.Count(d.VariationRuns, "run"))
}

// chiefCause is silent where a cause would be read into noise, or into work that was not done.
func chiefCause(d *profile.Difference) string {
	if d.Extra == 0 || (d.WithinNormal != nil && *d.WithinNormal) || (!d.Complete && d.Extra < 0) || (!d.BaselineComplete && d.Extra > 0) {
		return ""
	}
	chief := causeTotals(d)[0]
	if phrase.Fraction(chief.time, d.Extra) > 3 {
		return "It is what is left of larger changes that mostly cancel out."
	}
	sentence := fmt.Sprintf("Chief cause: %s (%s)", chief.words, phrase.Signed(chief.time))
	at := slices.IndexFunc(d.Components, func(c profile.Change) bool { return c.Cause == chief.cause && (c.Extra < 0) == (d.Extra < 0) })
	if at < 0 {
		return sentence + "."
	}
	c := d.Components[at]
	switch {
	case len(c.HeldBy) > 0:
		return fmt.Sprintf("%s, led by a %s held by %s.", sentence, waitedFor(d, c), blockerName(d, c.HeldBy[0]))
	case c.Name == "":
		return sentence + "."
	}
	return fmt.Sprintf("%s, led by %s (%s).", sentence, changeName(d, c), phrase.Signed(c.Extra))
}

func moreOr(less string, extra timeline.Millis) string {
	if extra < 0 {
		return less
	}
	return "more"
}

func revisions(from, to string) string {
	return fmt.Sprintf("revision %s → %s", phrase.ShortenName(from, 16), phrase.ShortenName(to, 16))
}

func changeName(d *profile.Difference, c profile.Change) string {
	return cmp.Or(nameWithin(d, c.Job, c.Name, nameWidth), "the run as a whole")
}

// nameWithin leaves out the job where it is the run's own, and shortens the job before the name.
func nameWithin(d *profile.Difference, job, name string, width int) string {
	if job == d.Name {
		return phrase.ShortenName(name, width)
	}
	const separator, leastJob = " / ", 15
	job = phrase.ShortenName(job, max(leastJob, width-len(separator)-ansi.StringWidth(name)))
	return job + separator + phrase.ShortenName(name, width-len(separator)-ansi.StringWidth(job))
}

func waitedFor(d *profile.Difference, c profile.Change) string {
	if c.WaitedFor == profile.WaitThread {
		return "thread"
	}
	return d.Scheduler.LockWord()
}

// evidence is clauses joined by semicolons, of which the first is the cause.
func evidence(d *profile.Difference, c profile.Change) string {
	if c.Cause == profile.CauseWaiting {
		return waitEvidence(d, c)
	}
	clauses := []string{c.Words()}
	if e := c.Effort; e != nil {
		if e.Executions > 0 && e.BaselineExecutions > 0 {
			clauses = append(clauses, phrase.Duration(e.BaselineTotal)+" → "+phrase.Duration(e.Total))
			if e.Executions != e.BaselineExecutions {
				clauses = append(clauses, phrase.Number(e.BaselineExecutions)+" → "+phrase.Count(e.Executions, "execution"))
			} else if e.Executions > 1 {
				clauses[1] += " in " + phrase.Count(e.Executions, "execution")
			}
		} else if ran := e.BaselineRunsWith; ran > 0 && ran < d.BaselineRuns {
			clauses = append(clauses, fmt.Sprintf("ran in %d of the %d usual runs", ran, d.BaselineRuns))
		}
		if e.Rows != nil && e.BaselineRows != nil && *e.Rows != *e.BaselineRows {
			clauses = append(clauses, phrase.Number(*e.BaselineRows)+" → "+phrase.Count(*e.Rows, "row"))
		}
	}
	if c.Revision != "" {
		clauses = append(clauses, revisions(c.BaselineRevision, c.Revision))
	}
	return strings.Join(clauses, "; ")
}

func waitEvidence(d *profile.Difference, c profile.Change) string {
	resource := waitedFor(d, c)
	text := moreOr("less", c.Extra) + " " + map[profile.Wait]string{
		profile.WaitLock: "waiting for a " + resource, profile.WaitPossibleLock: "waiting, possibly for a " + resource,
		profile.WaitThread: "waiting for a " + resource, profile.WaitQueue: "time ready but queued",
		profile.WaitHandover: "time in short pauses between tasks", profile.WaitOutside: "time before the first task or after the last",
		profile.WaitUnexplained: "waiting, with no cause in the data",
	}[c.WaitedFor]
	for i, blocker := range c.HeldBy {
		// Those that held it only briefly, or no longer than usual, would hide the one that matters.
		if chief := c.HeldBy[0]; i > 0 && (4*blocker.Held < chief.Held || 4*blocker.Growth < chief.Growth) {
			continue
		}
		text += "; held by " + blockerName(d, blocker)
		if blocker.Name == "" {
			text += " for " + phrase.Duration(blocker.Held)
		}
	}
	return text
}

func blockerName(d *profile.Difference, b profile.Blocker) string {
	switch {
	case b.Name == "":
		return "run " + phrase.ShortenName(b.Run, 36)
	case b.Growth > 0:
		return fmt.Sprintf("%s (work %s)", nameWithin(d, b.Job, b.Name, 30), phrase.Signed(b.Growth))
	}
	return nameWithin(d, b.Job, b.Name, 40)
}
