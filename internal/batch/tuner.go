package batch

import (
	"fmt"
	"time"
)

// Threads are added in steps for as long as the machine has room and more gets done.
const (
	autoStep    = 4
	mostAuto    = 256
	fullPercent = 80
	// leastTrial is how long a count is tried, and longestTrial how long its tasks are waited for.
	leastTrial   = 2 * time.Second
	longestTrial = 2 * time.Minute
	// A step must bring this share of the throughput that it would if nothing were shared.
	leastGain = 1.0 / 3
	// After a step back, another up waits for firstRest, doubling for as long as they fail.
	firstRest   = 15 * time.Second
	longestRest = 8 * time.Minute
)

// A tuner chooses the threads of a shift of `auto`. It has no clock.
type tuner struct {
	threads int
	reason  string
	trial   trial
	// below is the count that this one is a step up from, and its throughput; 0 if that is not known.
	below      int
	throughput float64
	rest       time.Duration
	restUntil  time.Time
}

// A trial is the time spent at one count, with every thread busy.
type trial struct {
	number int
	since  time.Time
	// The tasks that begin within leastTrial, or are the first to fill the threads, are its sample. Waiting for all of them
	// keeps the quick ones from speaking for the rest.
	begun, ended int
	// work is the time that they usually take, or a unit for each, and took what they did.
	work, took float64
	// full counts the latest readings in a row that were over the limit.
	full int
}

func newTuner(now time.Time) *tuner {
	return &tuner{threads: autoStep, reason: "the first count", trial: trial{number: 1, since: now}}
}

// begin notes an attempt, and returns the trial that it is in the sample of, or 0.
func (t *tuner) begin(now time.Time) int {
	if t.trial.begun >= t.threads && now.Sub(t.trial.since) >= leastTrial {
		return 0
	}
	t.trial.begun++
	return t.trial.number
}

func (t *tuner) end(number int, usual, took time.Duration) {
	if number != t.trial.number {
		return
	}
	// Measured against its own usual length, a long task does not pass for a slow one.
	work := 1.0
	if usual > 0 {
		work = usual.Seconds()
	}
	t.trial.ended, t.trial.work, t.trial.took = t.trial.ended+1, t.trial.work+work, t.trial.took+took.Seconds()
}

func (t *tuner) set(now time.Time, threads int, reason string, args ...any) {
	t.threads, t.trial, t.below = threads, trial{number: t.trial.number + 1, since: now}, 0
	if reason != "" {
		t.reason = fmt.Sprintf(reason, args...)
	}
}

func (t *tuner) backOff(now time.Time) {
	t.rest = min(max(2*t.rest, firstRest), longestRest)
	t.restUntil = now.Add(t.rest)
}

// observe is called about once a second, with the machine's busiest resource over that second.
func (t *tuner) observe(now time.Time, busy int, waiting bool, resource string, percent float64) {
	tried := now.Sub(t.trial.since)
	switch {
	case busy > t.threads || (busy < t.threads && !waiting && percent <= fullPercent):
		// Nothing is learned while a step back takes effect, or while there is too little to do.
		t.set(now, t.threads, "")
	case percent > fullPercent:
		if t.trial.full++; t.trial.full >= 2 && t.threads > 1 {
			t.set(now, max(t.threads-autoStep, min(t.threads-1, autoStep)), "%s was at %.0f%%", resource, percent)
			t.rest, t.restUntil = 0, now.Add(firstRest)
		}
	case tried < leastTrial || (t.trial.ended < max(t.trial.begun, t.threads) && tried < longestTrial):
		t.trial.full = 0
	default:
		t.judge(now, waiting)
	}
}

func (t *tuner) judge(now time.Time, waiting bool) {
	var throughput float64 // by Little's law; 0 if tasks are too long to tell
	if t.trial.ended >= max(t.trial.begun, t.threads) && t.trial.took > 0 {
		throughput = float64(t.threads) * t.trial.work / t.trial.took
	}
	from := t.threads
	if t.below > 0 && throughput > 0 && t.throughput > 0 {
		if throughput/t.throughput-1 < leastGain*(float64(from)/float64(t.below)-1) {
			t.set(now, t.below, "%d threads got no more done", from)
			t.backOff(now)
			return
		}
		t.rest = 0
	}
	if !waiting || now.Before(t.restUntil) || from >= mostAuto {
		t.set(now, from, "")
		return
	}
	step := autoStep
	if from < autoStep {
		step = 1
	}
	t.set(now, from+step, "tasks were waiting, and the machine had room")
	t.below, t.throughput = from, throughput
}
