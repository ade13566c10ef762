// Package chromium starts a headless browser for the tests and the benchmark. The program does not use it.
package chromium

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"

	"github.com/chromedp/chromedp"
)

// Start returns the context of a tab, and what closes the browser.
func Start(ctx context.Context) (context.Context, func(), error) {
	for _, name := range []string{os.Getenv("MAKESPAN_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
			chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Root cannot have the sandbox.
		})
		allocator, stop := chromedp.NewExecAllocator(ctx, options...)
		tab, closeTab := chromedp.NewContext(allocator)
		if err := chromedp.Do(tab); err != nil {
			closeTab()
			stop()
			return nil, nil, err
		}
		return tab, func() { closeTab(); stop() }, nil
	}
	return nil, nil, errors.New("no Chromium was found; install it (on Debian: sudo apt-get install chromium), or set MAKESPAN_CHROMIUM to its path")
}
