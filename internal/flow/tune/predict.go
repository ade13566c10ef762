package tune

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"makespan/internal/record"
	"makespan/internal/timeline"
)

const (
	// A forecast goes on for the shortest time even if it must repeat batches, and stops at the longest.
	shortestForecast = 500 * time.Millisecond
	longestForecast  = 2 * time.Second
	// plansForScans is how many batches are planned, to tell what share of them scan, when scans may not be run.
	plansForScans = 20
	// mostKept is how many of a forecast's queries are kept for trying threads.
	mostKept = 40
)

// A forecast is what one lookup would cost over the whole source at one batch size.
type forecast struct {
	secondary      *secondary
	queries, scans float64
	// time is known only if every batch that was drawn was also timed.
	time  time.Duration
	known bool
	kept  []query
}

func (t *tuner) predict(ctx context.Context) (late error) {
	if t.SourceRows == nil || len(t.secondaries) == 0 {
		return nil
	}
	for i, s := range t.secondaries {
		share := t.link.left() / time.Duration(2*(len(t.secondaries)-i)+1)
		after, err := s.forecast(ctx, t.DefaultBatchSize, t.source.rows, share)
		before := after
		if s.before != t.DefaultBatchSize && (err == nil || errors.Is(err, errTime)) {
			late = errors.Join(late, err)
			before, err = s.forecast(ctx, s.before, t.source.rows, share)
		}
		if err != nil && !errors.Is(err, errTime) {
			return err
		}
		late, t.before, t.after = errors.Join(late, err), append(t.before, before), append(t.after, after)
	}
	t.Before.sum(t.before)
	t.After.sum(t.after)
	if b, a := t.Before.Database, t.After.Database; a != nil && b != nil && *a > *b+*b/4 && *a > *b+timeline.Second {
		t.warn("The new batch size is predicted to be slower than the present one. Apply the cures, and tune again before changing it.")
	}
	return late
}

func (p *Prediction) sum(forecasts []forecast) {
	var total time.Duration
	for _, f := range forecasts {
		total, p.Queries, p.Scans = total+f.time, p.Queries+int(math.Round(f.queries)), p.Scans+int(math.Round(f.scans))
	}
	if !slices.ContainsFunc(forecasts, func(f forecast) bool { return !f.known }) {
		p.Database, p.Basis = new(timeline.Millis(total.Round(time.Millisecond).Milliseconds())), Predicted
	}
}

// forecast times batches drawn from all over the sample. They are not warmed first, as a real run's would not be.
func (s *secondary) forecast(ctx context.Context, size, rows int, share time.Duration) (f forecast, err error) {
	f = forecast{secondary: s, known: rows == 0 || (s.whole && s.LongestTried == 0)}
	if s.LongestTried == 0 || size > s.mostKeys() || rows == 0 {
		return f, nil
	}
	until := time.Now().Add(share)
	batches := slices.Collect(slices.Chunk(s.records, size))
	last, count := batches[len(batches)-1], math.Ceil(float64(rows)/float64(size))
	f.known = true
	if len(last) < size && len(batches) > 1 {
		// The short batch may have another plan, so it must not stand for the others.
		if batches = batches[:len(batches)-1]; s.whole {
			count--
			err = f.draw(ctx, [][]record.Row{last}, 1, 0, until)
		}
	} else if len(last) < min(size, rows) {
		f.known = false // There are too few keys to fill a batch.
	}
	if f.kept = nil; err == nil {
		rand.New(rand.NewPCG(1, uint64(size))).Shuffle(len(batches), func(i, j int) { batches[i], batches[j] = batches[j], batches[i] })
		err = f.draw(ctx, batches, count, shortestForecast, until)
	}
	f.known = f.known && err == nil
	return f, err
}

// draw adds a count of batches to the forecast, each costing the mean of those that there is time for.
func (f *forecast) draw(ctx context.Context, batches [][]record.Row, count float64, least time.Duration, until time.Time) error {
	s, start := f.secondary, time.Now()
	if !s.load {
		least = 0
	}
	var total time.Duration
	drawn, sent, scans := 0, 0, 0
	for {
		q, err := s.planned(ctx, batches[drawn%len(batches)])
		if f.known = f.known && s.mayRun(q); err == nil && f.known {
			var took time.Duration
			// The first may overrun its share, since without it nothing is known.
			took, _, err = s.run(ctx, s.link, q, max(time.Until(until), s.link.left()/2))
			total += took
		}
		if err != nil {
			return err
		}
		if drawn++; q.scans {
			scans++
		}
		if sent += min(1, q.keys); len(f.kept) < mostKept {
			f.kept = append(f.kept, q)
		}
		spent := time.Since(start)
		if (drawn%len(batches) == 0 && spent >= least) || (!f.known && drawn >= plansForScans) || (spent >= longestForecast && drawn >= 3) || time.Until(until) < spent/time.Duration(drawn) {
			break
		}
	}
	scale := count / float64(drawn)
	f.time, f.queries, f.scans = f.time+time.Duration(float64(total)*scale), f.queries+float64(sent)*scale, f.scans+float64(scans)*scale
	return nil
}
