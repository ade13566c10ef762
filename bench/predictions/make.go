package main

import (
	"cmp"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"makespan/bench/figures"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// A workload is a kind of task to run under make.
type workload struct {
	name    string
	graphs  int
	threads []int
	// atOnce is how many runs may share the machine.
	atOnce  int
	command func(seconds float64) string
}

var (
	sleeping  = workload{"sleeping", 12, []int{2, 3, 4, 8}, 16, func(seconds float64) string { return fmt.Sprintf("sleep %.3f", seconds) }}
	computing = workload{"computing", 8, []int{1, 2, 4, 8}, 1, func(seconds float64) string {
		return fmt.Sprintf("for ((i = 0; i < %.0f; i++)); do :; done", seconds*250_000)
	}}
)

// makefile returns a random graph of 20 to 50 tasks, each of which logs itself as a row of a task table.
func makefile(seed uint64, w workload) string {
	random := rand.New(rand.NewPCG(seed, 9))
	tasks, density := 20+random.IntN(31), 0.5+1.5*random.Float64()
	var rules strings.Builder
	var all []string
	for task := range tasks {
		var needs []string
		for _, earlier := range all {
			if random.Float64() < density/float64(task+2) {
				needs = append(needs, earlier)
			}
		}
		all = append(all, fmt.Sprint("t", task))
		fmt.Fprintf(&rules, "t%d: %s\n\t@began=$$EPOCHREALTIME; %s; echo \"$(RUN),graph,$@,$$began,$$EPOCHREALTIME,%s\"\n",
			task, strings.Join(needs, " "), w.command(0.1+min(2, 0.4*random.ExpFloat64())), strings.Join(needs, "|"))
	}
	return fmt.Sprintf("SHELL = bash\n.PHONY: all %[1]s\nall: %[1]s\n%s", strings.Join(all, " "), &rules)
}

// runs returns each graph's real runs by their thread counts, running those that were not kept from before.
func (w workload) runs() (graphs []map[int]*timeline.Run) {
	path := func(graph, threads int) string {
		return filepath.Join(*folder, fmt.Sprintf("make-%s-%d-%d.csv", w.name, *seed+uint64(graph), threads))
	}
	var group errgroup.Group
	group.SetLimit(w.atOnce)
	for graph := range w.graphs {
		for _, threads := range w.threads {
			group.Go(func() error {
				if _, err := os.Stat(path(graph, threads)); err == nil {
					return nil
				}
				command := exec.Command("make", "-f", "-", fmt.Sprint("-j", threads), fmt.Sprint("RUN=", threads))
				command.Stdin, command.Env = strings.NewReader(makefile(*seed+uint64(graph), w)), append(os.Environ(), "LC_ALL=C")
				rows, err := command.Output()
				return cmp.Or(err, os.MkdirAll(*folder, 0o750), os.WriteFile(path(graph, threads), append([]byte("run,job,task,start,end,depends_on\n"), rows...), 0o600))
			})
		}
	}
	if err := group.Wait(); err != nil {
		log.Fatal(err)
	}
	for graph := range w.graphs {
		graphs = append(graphs, map[int]*timeline.Run{})
		for _, threads := range w.threads {
			graphs[graph][threads] = read(path(graph, threads))[0]
		}
	}
	return graphs
}

// underMake predicts every thread count that is not given, from each set of one or two that are.
func underMake(t *tally, w workload, given int, withheld bool) {
	for graph, runs := range w.runs() {
		for _, run := range runs {
			if withheld {
				run.Dependencies, run.HasDependencies = nil, false
			}
		}
		for i, first := range w.threads {
			for _, second := range w.threads[i:] {
				if (first == second) != (given == 1) {
					continue
				}
				model := figures.Must(simulate.Calibrate(runs[second], []*timeline.Run{runs[first]}, simulate.Options{}))
				for _, to := range slices.DeleteFunc(slices.Clone(w.threads), func(threads int) bool { return threads == first || threads == second }) {
					t.add(fmt.Sprint("graph ", graph, " from ", first, second, " to ", to), model.Predict(simulate.Scenario{Threads: to}), runs[to].Elapsed(), runs[to].Elapsed())
				}
			}
		}
	}
}
