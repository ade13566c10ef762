// Bench runs the whole benchmark, and writes its figures into docs/performance.md.
//
//	go run ./bench [PART...]
//
// Each part is a program in a folder below this one. Run by itself, it only prints, and has flags to choose cases.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/host"
	"github.com/shirou/gopsutil/v4/mem"

	"makespan/bench/figures"
)

const page = "docs/performance.md"

// The inputs of web are made by commands.
var parts = []string{"commands", "web", "flow", "batch", "tune", "slow", "predictions"}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 {
		parts = os.Args[1:]
	}
	for _, part := range parts {
		var output strings.Builder
		command := exec.Command("go", "run", "./bench/"+part)
		command.Stdout, command.Stderr = io.MultiWriter(os.Stdout, &output), os.Stderr
		if err := command.Run(); err != nil {
			log.Fatalf("bench/%s: %v", part, err)
		}
		lines := strings.Split(string(figures.Must(os.ReadFile(page))), "\n")
		for block := range strings.SplitSeq(strings.TrimSpace(output.String()), "\n\n") {
			lines = figures.Must(replace(lines, strings.Split(block, "\n")))
		}
		if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, measuredOn) }); i >= 0 {
			lines[i] = machine()
		}
		figures.Check(os.WriteFile(page, []byte(strings.Join(lines, "\n")), 0o600)) //nolint:gosec // The path is a constant.
	}
}

// replace puts a table, or a section of one, where the page has the one with the same first line.
func replace(lines, block []string) ([]string, error) {
	first := slices.Index(lines, block[0])
	if first < 0 {
		return nil, fmt.Errorf("%s has no line %s", page, block[0])
	}
	end := first + 1
	for end < len(lines) && lines[end] != "" && !strings.HasSuffix(lines[end], "** | | | | | |") {
		end++
	}
	return slices.Replace(lines, first, end, block...), nil
}

const measuredOn = "Measured on "

func machine() string {
	system := figures.Must(host.Info())
	return fmt.Sprintf("%s%d cores of %s with %d GB, under %s %s, built with %s.", measuredOn, runtime.NumCPU(),
		figures.Must(cpu.Info())[0].ModelName, figures.Must(mem.VirtualMemory()).Total>>30, system.Platform, system.PlatformVersion, runtime.Version())
}
