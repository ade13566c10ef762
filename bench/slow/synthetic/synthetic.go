// Package synthetic makes seeded years of daily runs, and scores rules for slow runs on them.
package synthetic

import (
	"math"
	"math/rand/v2"
	"time"

	"makespan/internal/alert/learn"
	"makespan/internal/timeline"
)

// Job is a year of one job, with the truth that a rule does not see.
type Job struct {
	Noise    float64 // standard deviation of the logarithm of a length
	Runs     []learn.Past
	Expected []float64 // median length of each run in milliseconds, before noise and outliers
	Outlier  []bool
}

// NewJob draws 365 daily runs in UTC, from a random day of 2025. Every draw is uniform unless stated.
//
//   - The base length is 5 minutes to 4 hours, log-uniform. Noise is lognormal, with a deviation of 10 to 20%.
//   - A third of jobs have no weekday pattern. A third take 0.4 to 0.8 times as long at weekends and 1 to 1.5 times on
//     Mondays. A third have a factor of 0.75 to 1.33 for each weekday, log-uniform.
//   - A quarter have no month-end. The rest take 1.3 to 2.5 times as long on the last one to three days, on the last
//     working day, or on the first one to three days, in equal shares.
//   - Length grows steadily by 0 to 60% over the year.
//   - One run in a hundred is an outlier, 2 to 6 times as long, log-uniform.
func NewJob(random *rand.Rand) Job {
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	factor := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }

	job := Job{Noise: between(0.1, 0.2)}
	base, growth := factor(5, 240)*float64(timeline.Minute), between(1, 1.6)
	weekdays := [7]float64{1, 1, 1, 1, 1, 1, 1}
	switch random.IntN(3) {
	case 1:
		weekend := between(0.4, 0.8)
		weekdays[time.Saturday], weekdays[time.Sunday], weekdays[time.Monday] = weekend, weekend, between(1, 1.5)
	case 2:
		for i := range weekdays {
			weekdays[i] = factor(0.75, 1.33)
		}
	}
	days, monthEnd := 1+random.IntN(3), between(1.3, 2.5)
	heavy := []func(time.Time) bool{
		func(time.Time) bool { return false },
		func(t time.Time) bool { return t.AddDate(0, 0, days).Month() != t.Month() },
		lastWorkingDay,
		func(t time.Time) bool { return t.Day() <= days },
	}[random.IntN(4)]

	first := time.Date(2025, 1, 1+random.IntN(365), random.IntN(24), 0, 0, 0, time.UTC)
	for day := range 365 {
		start := first.AddDate(0, 0, day)
		expected := base * weekdays[start.Weekday()] * math.Pow(growth, float64(day)/365)
		if heavy(start) {
			expected *= monthEnd
		}
		length, outlier := expected*math.Exp(job.Noise*random.NormFloat64()), random.IntN(100) == 0
		if outlier {
			length *= factor(2, 6)
		}
		job.Runs = append(job.Runs, learn.Past{Start: timeline.At(start), Elapsed: timeline.Millis(length)})
		job.Expected, job.Outlier = append(job.Expected, expected), append(job.Outlier, outlier)
	}
	return job
}

func lastWorkingDay(t time.Time) bool {
	toNext := 1
	switch t.Weekday() {
	case time.Saturday, time.Sunday:
		return false
	case time.Friday:
		toNext = 3
	}
	return t.AddDate(0, 0, toNext).Month() != t.Month()
}
