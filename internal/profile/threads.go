package profile

import "makespan/internal/timeline"

// saturation is when every thread of a run was busy.
type saturation struct {
	// peak is the most threads in use at once. The rest is unset when there is no sign of a limit.
	peak     int
	limit    int
	inferred bool
	full     timeline.Ruler
	// handing adds to each such stretch the pause in which a freed thread passes to the next task.
	handing timeline.Ruler
}

// findSaturation takes the peak for the limit when none is known. That only ever explains a wait
// that ended just as a thread came free, which is itself the evidence for a limit.
func (a *analysis) findSaturation() saturation {
	slots := a.slotsInUse()
	peak := slots.peak(a.window)
	guessed := peak > a.threads
	s := saturation{peak: peak, limit: max(a.threads, peak), inferred: guessed || a.run.ThreadsInferred}
	if perCPU := a.run.Scheduler.ThreadsPerCPU; s.limit == 0 || (guessed && perCPU > 0 && peak%perCPU != 0) {
		return saturation{peak: peak}
	}
	full := slots.where(a.window, func(level int) bool { return level >= s.limit })
	// A peak that is only touched in passing is chance, not a ceiling.
	if guessed && full.Total() < a.window.Length()/100 {
		return saturation{peak: peak}
	}
	var handing timeline.Spans
	for _, stretch := range full {
		handing = handing.Extend(timeline.Span{From: stretch.From, To: stretch.To.Add(a.handover())})
	}
	s.full, s.handing = timeline.NewRuler(full), timeline.NewRuler(handing)
	return s
}

// slotsInUse counts a leaf once for each thread that it takes.
func (a *analysis) slotsInUse() levels {
	var extra levels
	for _, leaf := range a.leaves {
		for range min(a.run.Tasks[leaf].Slots, maxSlots) - 1 {
			extra.add(spanOf(a.run, leaf))
		}
	}
	if len(extra.starts) == 0 {
		return a.levels()
	}
	all := levels{append(extra.starts, a.levels().starts...), append(extra.ends, a.levels().ends...)}
	all.sort()
	return all
}

// maxSlots bounds the memory that counting slots takes. It is the size of Airflow's default pool.
const maxSlots = 128

func (a *analysis) handover() timeline.Millis { return a.run.UsualPause() }

func (a *analysis) slack() timeline.Millis { return a.run.Scheduler.Slack() }

// explains reports whether a task that waited through a span, and then started, was waiting for a thread.
func (s saturation) explains(wait timeline.Span) bool {
	return s.full.Measure(wait) > 0 && s.handing.Measure(timeline.Span{From: wait.To - 1, To: wait.To}) > 0
}
