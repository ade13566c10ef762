//go:build linux

package main

import (
	"bytes"
	"io"
	"os"

	"makespan/bench/figures"
)

// exampleCases are the commands that no other case times, and those that other parts time only at scale.
func exampleCases() []comparison {
	site := input{"site", func(path string) error {
		_, err := figures.Shell(".", `cp -r "$EXAMPLES" "$OUTPUT" && cd "$OUTPUT" && mkdir empty && cat > makespan.yaml <<'END'
channels: {hook: {type: webhook, url: "${RECEIVER}"}}
jobs: {nothing: {tasks: {t: {run: ':'}}}}
END`, "OUTPUT="+path)
		return err
	}}
	log := func(name string, size int) input {
		return written(name, func(w io.Writer) {
			text := figures.Must(os.ReadFile("examples/pega-alerts-synthetic.log"))
			figures.Must(w.Write(bytes.Repeat(text, size/len(text))))
		})
	}
	cases := []comparison{{name: "`profile`, a Pega alert log of 100 MB (1 MB)", input: log("pega-100.log", 100e6), small: new(log("pega-1.log", 1e6)), ours: `makespan profile "$INPUT"`}}
	for _, c := range [][2]string{
		{"`capacity --metrics`, the example", "makespan capacity dynamics-synthetic.csv --timezone UTC --metrics perfmon-synthetic.csv"},
		{"`flow run`, the example", "makespan flow run flow/customers.yaml"},
		{"`flow tune`, the example", "makespan flow tune flow/customers.yaml"},
		{"`batch run`, one task", "makespan batch run nothing"},
		{"`batch start` and `cancel`", "makespan batch start nothing && makespan batch cancel nothing"},
		{"`batch hold` and `release`", "makespan batch hold nothing && makespan batch release nothing"},
		{"`alerts test`", "makespan alerts test"},
		{"`init`", "cd empty && makespan init && rm makespan.yaml"},
	} {
		cases = append(cases, comparison{name: c[0], input: site, receiver: true, ours: `cd "$INPUT" && ` + c[1]})
	}
	return cases
}
