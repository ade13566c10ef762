package batch

import (
	"testing"
	"time"
)

// settle runs a tuner for ten minutes on a model of some work, and returns the count that it had longest.
func settle(tasks int, slowing func(threads int) float64, load func(threads int) float64) (longest int) {
	now := time.Unix(0, 0)
	t, spent := newTuner(now), map[int]int{}
	for range 600 {
		busy := min(t.threads, tasks)
		for range 2 * busy {
			t.end(t.begin(now), time.Second/2, time.Duration(slowing(busy)*float64(time.Second/2)))
		}
		now = now.Add(time.Second)
		t.observe(now, busy, tasks > busy, "cpu", load(busy))
		if spent[t.threads]++; spent[t.threads] > spent[longest] {
			longest = t.threads
		}
	}
	return longest
}

func TestWhereTheTunerSettles(t *testing.T) {
	beyond := func(limit float64) func(int) float64 { return func(n int) float64 { return max(1, float64(n)/limit) } }
	each := func(percent float64) func(int) float64 {
		return func(n int) float64 { return min(100, percent*float64(n)) }
	}
	for name, c := range map[string]struct{ got, want int }{
		"22 sleepers":                     {settle(22, beyond(1000), each(0)), 24},
		"a database that takes 12":        {settle(1000, beyond(12), each(1)), 12},
		"16 cores":                        {settle(1000, beyond(16), each(100.0/16)), 12},
		"a machine that is full anyway":   {settle(1000, beyond(1), each(100)), 1},
		"nothing to do":                   {settle(0, beyond(1), each(0)), 4},
		"endless work that takes nothing": {settle(1000, beyond(1000), each(0)), mostAuto},
	} {
		if c.got != c.want {
			t.Errorf("%s: %d threads, not %d", name, c.got, c.want)
		}
	}
}
