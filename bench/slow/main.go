// Slow measures how well the rule for slow runs tells doubled runs from ordinary ones, and prints a Markdown table.
//
//	go run ./bench/slow [-seed N] [-jobs N]
//
// synthetic.NewJob says what the histories hold. The rule was tuned on seeds 1 to 3.
package main

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"

	"makespan/bench/slow/synthetic"
	"makespan/internal/alert/learn"
)

var (
	seed  = flag.Uint64("seed", 100, "seed of the histories")
	count = flag.Int("jobs", 1000, "number of jobs, each with a year of daily runs")
)

func main() {
	flag.Parse()
	random := rand.New(rand.NewPCG(*seed, 0))
	var jobs []synthetic.Job
	for range *count {
		jobs = append(jobs, synthetic.NewJob(random))
	}
	fmt.Println("| Rule | Noise | Doubled runs caught | False alarms |\n|---|---|--:|--:|")
	for _, r := range []struct {
		name string
		rule synthetic.Rule
	}{{"`slow`", synthetic.Learnt}, {"Mean plus three deviations", threeDeviations}, {"An oracle that knows each run's true mean and noise", oracle}} {
		var all synthetic.Score
		var bands [4]synthetic.Score
		for _, job := range jobs {
			bands[min(3, int((job.Noise-0.1)/0.025))].Add(job, r.rule)
		}
		for i, band := range bands {
			if r.name == "`slow`" {
				printRow(r.name, fmt.Sprintf("%g to %g%%", 10+2.5*float64(i), 12.5+2.5*float64(i)), band)
			}
			all.Judged += band.Judged
			all.Caught += band.Caught
			all.FalseAlarms += band.FalseAlarms
		}
		printRow(r.name, "all", all)
	}
}

func printRow(rule, noise string, s synthetic.Score) {
	fmt.Printf("| %s | %s | %.1f%% | %.2f%% |\n", rule, noise, s.Share(s.Caught), s.Share(s.FalseAlarms))
}

// threeDeviations uses all earlier runs, and is quiet for as long as the learnt rule.
func threeDeviations(job synthetic.Job, run int) (float64, bool) {
	if run < learn.FewestRuns {
		return 0, false
	}
	var sum, squares float64
	for _, past := range job.Runs[:run] {
		sum += float64(past.Elapsed)
		squares += float64(past.Elapsed) * float64(past.Elapsed)
	}
	n := float64(run)
	return sum/n + 3*math.Sqrt((squares-sum*sum/n)/(n-1)), true
}

// oracle is the likelihood-ratio test, which no rule can beat. Its odds give about one false alarm in 200.
func oracle(job synthetic.Job, run int) (float64, bool) {
	const logOdds = 1.69
	return job.Expected[run] * math.Exp(math.Ln2/2+logOdds*job.Noise*job.Noise/math.Ln2), true
}
