package synthetic

import (
	"time"

	"makespan/internal/alert/learn"
)

// Rule gives the length in milliseconds above which a run of a job is slow, or false while it is quiet.
type Rule func(job Job, run int) (limit float64, ok bool)

// Learnt is the rule that alerts use. It sees only the runs before the one that it judges.
func Learnt(job Job, run int) (float64, bool) {
	length, ok := learn.LengthAt(job.Runs[:run], job.Runs[run].Start, time.UTC)
	return float64(length.High), ok
}

// Score counts a rule's verdicts.
type Score struct{ Judged, Quiet, Caught, FalseAlarms int }

// Add judges each ordinary run twice: as it was, and doubled. The doubled length never enters the history.
// Outliers do, but are truly slow, so they are neither hits nor false alarms.
func (s *Score) Add(job Job, rule Rule) {
	for i, run := range job.Runs {
		if job.Outlier[i] {
			continue
		}
		limit, ok := rule(job, i)
		if !ok {
			s.Quiet++
			continue
		}
		s.Judged++
		if float64(run.Elapsed) > limit {
			s.FalseAlarms++
		}
		if 2*float64(run.Elapsed) > limit {
			s.Caught++
		}
	}
}

// Share returns a count as a percentage of the runs judged.
func (s Score) Share(count int) float64 { return 100 * float64(count) / float64(s.Judged) }
