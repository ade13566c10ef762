// Command web measures the HTML report and the dashboard at scale.
//
// Its inputs are those that bench/commands makes and keeps.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/chromedp/chromedp"

	"makespan/bench/figures"
	"makespan/internal/web/chromium"
)

type bench struct{ inputs, scratch string }

func main() {
	only := flag.String("only", "", "measure one `part`: report or dashboard")
	flag.Parse()
	if err := run(figures.Inputs, *only); err != nil {
		log.Fatal(err)
	}
}

func run(folder, only string) error {
	for _, name := range []string{bigRun, smallRun, bigStore} {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			return fmt.Errorf("%w; go run ./bench commands makes it", err)
		}
	}
	scratch, err := os.MkdirTemp("", "makespan-bench-web")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b := bench{folder, scratch}
	if err := figures.Build(scratch); err != nil {
		return err
	}
	figures.Section("Reports and pages")
	if only != "dashboard" {
		err = b.report()
	}
	if only != "report" && err == nil {
		err = b.dashboard()
	}
	return err
}

const bigRun, smallRun, bigStore = "matillion-runs-1-loops-1000.json", "matillion-runs-1.json", "store-10.db"

func (b bench) path(name string) string { return filepath.Join(b.scratch, name) }

func (b bench) makespan(args ...string) *exec.Cmd { return exec.Command(b.path("makespan"), args...) }

func finish(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", command, err, output)
	}
	return nil
}

func row(name, ours string, target figures.Target) {
	figures.Row{Case: name, Ours: ours, Targets: []figures.Target{target}}.Print()
}

// panning presses keys, then pans at each frame for two seconds, and gives the frames a second that showed a new view.
const panning = `(async (keys) => {
  const canvas = document.querySelector("canvas"), figure = canvas.closest("figure");
  const press = (key) => canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));
  canvas.scrollIntoView();
  [...keys].forEach(press);
  await new Promise(requestAnimationFrame);
  const began = performance.now();
  let moved = 0;
  for (let frame = 0; performance.now() - began < 2000; frame++) {
    const before = figure.dataset.view;
    press(frame & 2 ? "ArrowLeft" : "ArrowRight");
    await new Promise(requestAnimationFrame);
    if (figure.dataset.view !== before) moved++;
  }
  return moved * 1000 / (performance.now() - began);
})(%q)`

func (b bench) report() error {
	path := b.path("report.html")
	if err := finish(b.makespan("profile", filepath.Join(b.inputs, bigRun), "-o", path)); err != nil {
		return err
	}
	file, err := os.Stat(path)
	if err != nil {
		return err
	}
	row("Report of 499,001 tasks: size", fmt.Sprintf("%.2f MB", float64(file.Size())/1e6), figures.Target{Text: "15 MB", Met: file.Size() < 15e6})
	tab, stop, err := chromium.Start(context.Background())
	if err != nil {
		return err
	}
	defer stop()
	began := time.Now()
	if err := chromedp.Do(tab, chromedp.Navigate("file://"+path), chromedp.Poll[chromedp.Void](`document.querySelector("figure[data-view]") !== null`)); err != nil {
		return err
	}
	took := time.Since(began)
	row("… until its timeline is drawn", figures.Time(took), figures.Within(2*time.Second, took))
	// The whole run has nowhere to pan to, so zoomed out is half of it.
	for _, zoom := range [][2]string{{"half the run", "0+"}, {"a thousandth of the run", "0++++++++++"}} {
		rate, err := chromedp.Run(tab, chromedp.Evaluate[float64](fmt.Sprintf(panning, zoom[1]), chromedp.EvalAwaitPromise))
		if err != nil {
			return err
		}
		row("… frames a second, panning "+zoom[0], fmt.Sprintf("%.0f", rate), figures.Target{Text: "30", Met: rate >= 30})
	}
	return nil
}
