package tune

import (
	"context"
	"slices"
	"time"

	"makespan/internal/record"
)

var usualSizes = []int{25, 50, 100, 200, 250, 500, 1000}

const (
	rounds = 3
	// worthChanging is the share of the time that another size must save, to be more than noise.
	worthChanging = 0.25
)

// belowFlip leaves a margin, since the flip moves with the keys and as the table changes.
func belowFlip(flip int) int {
	n := flip * 9 / 10
	switch {
	case n >= 100:
		return n - n%25
	case n >= 20:
		return n - n%5
	}
	return max(1, n)
}

// A sizeTrial is one batch size's queries for the records that every size looks up.
type sizeTrial struct {
	Timing
	queries []query
	records int
	times   []float64
}

// timeSizes gives every size the same records, once to warm the cache and then in turns, and keeps the medians.
func (s *secondary) timeSizes(ctx context.Context, until time.Time) error {
	if s.LongestTried == 0 {
		return nil
	}
	sizes := append(slices.Clone(usualSizes), s.before)
	if s.flip > 1 {
		sizes = append(sizes, belowFlip(s.flip))
	}
	slices.Sort(sizes)
	records := stretches(s.records, max(longestList, s.before))
	var trials []*sizeTrial
	defer func() {
		for _, trial := range trials {
			if slices.Sort(trial.times); len(trial.times) > 0 {
				trial.PerRecord = &Figure{trial.times[(len(trial.times)-1)/2], Measured}
			}
			s.Timings = append(s.Timings, trial.Timing)
		}
	}()
	for _, size := range slices.Compact(sizes) {
		if size > s.mostKeys() || (size > len(s.records) && len(trials) > 0) {
			break
		}
		trial, err := s.prepareTrial(ctx, records, size)
		if err != nil {
			return err
		}
		if trials = append(trials, trial); !trial.Scans {
			if err := s.runTrial(ctx, trial, until); err != nil {
				return err
			}
			trial.times = nil
		}
	}
	// Scans come last and run once, so that they take neither the cache nor the time from the others.
	for round := range rounds + 1 {
		for _, trial := range trials {
			if trial.Scans == (round == rounds) && (s.load || !trial.Scans) {
				if err := s.runTrial(ctx, trial, until); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// stretches takes some records from ten places, since the first ones may match more or less than the rest.
func stretches(records []record.Row, wanted int) (taken []record.Row) {
	const places = 10
	each := (wanted + places - 1) / places
	if len(records) <= each*places {
		return records
	}
	for i := range places {
		taken = append(taken, records[i*(len(records)/places):][:each]...)
	}
	return taken
}

func (s *secondary) prepareTrial(ctx context.Context, records []record.Row, size int) (*sizeTrial, error) {
	trial := &sizeTrial{Timing: Timing{BatchSize: size}}
	for batch := range slices.Chunk(records[:min(len(records), max(size, min(longestList, 100*size)))], size) {
		if len(batch) < size && trial.records > 0 {
			break
		}
		q, err := s.planned(ctx, batch)
		if err != nil {
			return nil, err
		}
		if q.scans {
			trial.Scans, trial.queries, trial.records = true, []query{q}, len(batch)
			break
		}
		trial.queries, trial.records = append(trial.queries, q), trial.records+len(batch)
	}
	return trial, nil
}

func (s *secondary) runTrial(ctx context.Context, trial *sizeTrial, until time.Time) error {
	var total time.Duration
	rows, keys := 0, 0
	for _, q := range trial.queries {
		took, n, err := s.run(ctx, s.link, q, time.Until(until))
		if err != nil {
			return err
		}
		total, rows, keys = total+took, rows+n, keys+q.keys
		if keys > s.keysCounted {
			s.RowsPerKey, s.keysCounted = &Figure{float64(rows) / float64(keys), Measured}, keys
		}
	}
	trial.times = append(trial.times, float64(total.Nanoseconds()/int64(trial.records))/1000)
	return nil
}

// cheapestIndexed returns the least time for a record without a scan, or 0 if none was timed.
func (s *secondary) cheapestIndexed() (least float64) {
	for _, t := range s.Timings {
		if !t.Scans && t.PerRecord != nil && (least == 0 || t.PerRecord.Value < least) {
			least = t.PerRecord.Value
		}
	}
	return least
}

// chooseSize keeps the size in use unless it is too near a flip that matters, or another is clearly quicker.
func (s *secondary) chooseSize() {
	s.BatchSize = min(s.before, s.mostKeys())
	most := max(longestList, s.before)
	switch {
	case s.LongestTried == 0, s.neverIndexed, s.small(), s.flip == 1, s.Verdict == Right && s.flip <= usualSizes[0]:
		return
	case s.Verdict == Right && slices.ContainsFunc(s.Timings, func(t Timing) bool {
		return t.BatchSize == s.before && t.Scans && t.PerRecord != nil && t.PerRecord.Value <= s.cheapestIndexed()
	}):
		return // The scan in use was timed, and beats the index.
	case s.flip > 0:
		most = belowFlip(s.flip)
	case s.borrowed:
		most = max(s.BatchSize, s.LongestTried)
	}
	s.BatchSize = min(s.BatchSize, most)
	toBeat := 0.0
	for _, t := range s.Timings {
		if t.BatchSize == s.BatchSize && t.PerRecord != nil {
			toBeat = t.PerRecord.Value * (1 - worthChanging)
		}
	}
	// Fewer keys for each query seldom pay while the plan is the same, so only larger sizes compete.
	for _, t := range s.Timings {
		if !t.Scans && t.BatchSize > s.BatchSize && t.BatchSize <= most && t.PerRecord != nil && t.PerRecord.Value < toBeat {
			s.BatchSize, toBeat = t.BatchSize, t.PerRecord.Value
		}
	}
}
