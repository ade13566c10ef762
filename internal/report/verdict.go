package report

import (
	"cmp"
	"fmt"
	"slices"

	"makespan/internal/phrase"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// A wait earns a place in the verdict from this share of the run.
const noticeable = 0.05

// verdict sums a full profile up in two or three sentences.
func verdict(p *profile.Profile) []string {
	if p.Tasks == 0 {
		return slices.DeleteFunc([]string{outcome(p), failure(p), "Its record holds no tasks, so there is nothing more to profile."}, func(s string) bool { return s == "" })
	}
	lines := slices.DeleteFunc([]string{outcome(p), p.Caveat, failure(p), chiefWait(p), chiefComponent(p)}, func(s string) bool { return s == "" })
	if len(lines) == 1 {
		lines = append(lines, "No task took any measurable time.")
	}
	return lines[:min(len(lines), 3)]
}

// componentName leaves out the job where there is only the run's own.
func componentName(p *profile.Profile, job, name string) string {
	if job == p.Name && p.Tasks == p.Leaves {
		return name
	}
	return job + " / " + name
}

func outcome(p *profile.Profile) string {
	subject := fmt.Sprintf("Run %s of %s", phrase.ShortenName(p.ID, 40), phrase.Job(p.Job))
	if !p.Start.Known() {
		return fmt.Sprintf("%s has not started; its state is %s.", subject, p.State)
	}
	verb := map[timeline.State]string{
		timeline.Succeeded: "succeeded in", timeline.Failed: "failed after", timeline.Cancelled: "was cancelled after",
		timeline.Running: "is still running after", timeline.Lost: "was lost after",
	}[p.State]
	if p.Tasks == 0 {
		return fmt.Sprintf("%s %s %s.", subject, cmp.Or(verb, "took"), phrase.Duration(p.Elapsed))
	}
	return fmt.Sprintf("%s %s %s, running %.1f tasks at once on average.", subject, cmp.Or(verb, "took"), phrase.Duration(p.Elapsed), p.Parallelism.Mean)
}

func failure(p *profile.Profile) string {
	switch {
	case len(p.Failures) > 0 && (p.State != timeline.Failed || !p.Failures[0].Handled || p.Message == ""):
		f, lead := p.Failures[0], "It failed in"
		if !p.State.Faulty() || f.Handled {
			lead = "Along the way it had a failure in"
		}
		return fmt.Sprintf("%s %s: %s", lead, phrase.ShortenName(componentName(p, f.Job, f.Name), 60), cmp.Or(phrase.Shorten(f.Message, 120), "no message was recorded."))
	case p.State.Faulty() && p.Message != "":
		return "Its message: " + phrase.Shorten(p.Message, 120)
	}
	return ""
}

func chiefWait(p *profile.Profile) string {
	path, idle := p.CriticalPath, p.Waits.Idle
	share := func(d timeline.Millis) string {
		return fmt.Sprintf("%s (%s)", phrase.Duration(d), phrase.About(d, p.Elapsed))
	}
	type candidate struct {
		time     timeline.Millis
		sentence string
	}
	lockSentence := fmt.Sprintf("Its critical path waited %s for %ss held by %s.", share(path.Lock), lockNoun(p), holders(p))
	if 2*idle.Lock >= path.Lock {
		lockSentence = fmt.Sprintf("For %s it did nothing but wait for %ss held by %s.", share(idle.Lock), lockNoun(p), holders(p))
	}
	chief := slices.MaxFunc([]candidate{
		{max(path.Lock, idle.Lock), lockSentence},
		{path.Thread, fmt.Sprintf("Its critical path waited %s for a thread, with %s.", share(path.Thread), threadsBusy(path))},
		{idle.PossibleLock, fmt.Sprintf("For %s it did nothing but wait to enter %ss, which another run may have held.", share(idle.PossibleLock), lockNoun(p))},
		{contested(path), fmt.Sprintf("For %s of its critical path, what came next may only have needed a thread, with %s.", share(path.Contested), threadsBusy(path))},
		{path.Queue, fmt.Sprintf("Its critical path spent %s ready but queued.", share(path.Queue))},
		{idle.Outside, fmt.Sprintf("It spent %s outside any task: before the first or after the last.", share(idle.Outside))},
		{idle.Unexplained, fmt.Sprintf("For %s nothing was running, and the data shows no cause.", share(idle.Unexplained))},
		{path.Handover / 2, fmt.Sprintf("Its critical path spent %s in the scheduler's pauses between tasks.", share(path.Handover))},
		{lateness(p), fmt.Sprintf("It started %s after it was due; makespan capacity says why.", phrase.Duration(p.Waits.Late))},
		{p.QueuedFor, fmt.Sprintf("Before it started it was queued for %s%s.", phrase.Duration(p.QueuedFor), behind(p.Waits))},
	}, func(x, y candidate) int { return cmp.Compare(x.time, y.time) })
	if float64(chief.time) < noticeable*float64(p.Elapsed) || chief.time < max(1, p.Scheduler.Handover) {
		return ""
	}
	return chief.sentence
}

// contested is doubtful twice over when the limit is inferred too, and so stays out of the verdict.
func contested(path *profile.CriticalPath) timeline.Millis {
	if path.ThreadLimitInferred {
		return 0
	}
	return path.Contested / 2
}

func lateness(p *profile.Profile) timeline.Millis {
	if p.Waits.Late <= p.LateAfter() {
		return 0
	}
	return p.Waits.Late
}

func chiefComponent(p *profile.Profile) string {
	path := p.CriticalPath
	if path.Work == 0 {
		return ""
	}
	c := path.Components[0]
	return fmt.Sprintf("The longest part of its %s critical path is %s: %s (%s).",
		basis(path), phrase.ShortenName(componentName(p, c.Job, c.Name), 60), phrase.Duration(c.Total), phrase.About(c.Total, p.Elapsed))
}

func basis(path *profile.CriticalPath) string {
	if path.Inferred {
		return "inferred"
	}
	return "recorded"
}

func lockNoun(p *profile.Profile) string { return p.Scheduler.LockWord() }

func threadsBusy(path *profile.CriticalPath) string {
	busy := fmt.Sprintf("all %d threads busy", path.ThreadLimit)
	if path.ThreadLimit == 1 {
		busy = "the only thread busy"
	}
	if path.ThreadLimitInferred {
		return busy + " (limit inferred)"
	}
	return busy
}

func behind(w *profile.Waits) string {
	if w.QueuedBehind == "" {
		return ""
	}
	return ", behind run " + w.QueuedBehind + " of the same job"
}

func holders(p *profile.Profile) string {
	var names []string
	for _, holder := range p.Waits.Holders[:min(len(p.Waits.Holders), 3)] {
		names = append(names, holderName(p, holder))
	}
	if more := p.Waits.HolderCount - len(names); more > 0 {
		names = append(names, phrase.Count(more, "other run"))
	}
	return phrase.List(names)
}

func holderName(p *profile.Profile, holder profile.Holder) string {
	if holder.Run == p.ID && holder.Job == p.Name && holder.Environment == p.Environment {
		return "its own tasks"
	}
	return "run " + holder.Run
}
