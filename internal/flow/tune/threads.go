package tune

import (
	"cmp"
	"context"
	"math"
	"sync"
	"time"

	"makespan/internal/timeline"
)

const (
	threadWindow = 700 * time.Millisecond
	// worthAThread is the least gain for which threads are doubled.
	worthAThread = 1.15
)

// tryThreads doubles the threads until they stop paying. It repeats the forecasts' batches, which are warm by now.
func (t *tuner) tryThreads(ctx context.Context) error {
	if !t.Options.Load || t.After.Database == nil || t.After.Queries == 0 {
		return nil
	}
	one, err := t.throughput(ctx, t.after, 1)
	if err != nil {
		return err
	}
	best := Trial{1, 1}
	t.ThreadTrials = append(t.ThreadTrials, best)
	for best.Threads < t.Result.Threads {
		threads := min(2*best.Threads, t.Result.Threads)
		rate, err := t.throughput(ctx, t.after, threads)
		if err != nil {
			return err
		}
		// More than a gain in proportion is noise.
		trial := Trial{threads, math.Round(100*min(rate/one, float64(threads))) / 100}
		if t.ThreadTrials = append(t.ThreadTrials, trial); trial.SpeedUp < best.SpeedUp*worthAThread {
			break
		}
		best = trial
	}
	t.Result.Threads, t.ThreadsBasis = best.Threads, Measured
	t.After.Elapsed = scaled(t.After.Database, max(1/best.SpeedUp, t.largest))
	if t.Before.Threads == 1 || t.Before.Database == nil {
		return nil
	}
	if one, err = t.throughput(ctx, t.before, 1); err != nil {
		return err
	}
	rate, err := t.throughput(ctx, t.before, t.Before.Threads)
	if err == nil {
		share := max(one/rate, 1/float64(t.Before.Threads))
		if own := t.ownPartitionKey(); own != nil {
			share = max(share, own.Largest)
		}
		t.Before.Elapsed = scaled(t.Before.Database, share)
	}
	return err
}

func scaled(d *timeline.Millis, by float64) *timeline.Millis {
	return new(timeline.Millis(math.Round(float64(*d) * by)))
}

// throughput is how many batches a second some threads take through all the lookups.
func (t *tuner) throughput(ctx context.Context, forecasts []forecast, threads int) (total float64, err error) {
	rates, errs := make([]float64, threads), make([]error, threads)
	var connected, done sync.WaitGroup
	connected.Add(threads)
	for thread := range threads {
		done.Go(func() {
			l := newLink(t.link.deadline)
			defer l.close()
			batch := func(n int) {
				for _, f := range forecasts {
					if len(f.kept) > 0 && errs[thread] == nil {
						_, _, errs[thread] = f.secondary.run(ctx, l, f.kept[n%len(f.kept)], l.left())
					}
				}
			}
			batch(thread) // A new connection's first query is slow.
			connected.Done()
			connected.Wait()
			start, n := time.Now(), 0
			for ; errs[thread] == nil && time.Since(start) < threadWindow; n++ {
				batch(7*thread + n)
			}
			rates[thread] = float64(n) / time.Since(start).Seconds()
		})
	}
	done.Wait()
	for _, rate := range rates {
		total += rate
	}
	return total, cmp.Or(errs...)
}
