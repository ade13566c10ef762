package web_test

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"makespan/internal/config"
	"makespan/internal/web/chromium"
)

// A browser notes all that a page should never do.
type browser struct {
	*testing.T
	tab    context.Context
	mutex  *sync.Mutex
	faults *[]string
}

func (b browser) watch(origin string) {
	if err := chromedp.Listen(b.tab, func(event any) {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		switch e := event.(type) {
		case *runtime.EventConsoleAPICalled:
			*b.faults = append(*b.faults, "console."+string(e.Type))
		case *runtime.EventExceptionThrown:
			*b.faults = append(*b.faults, fmt.Sprintf("exception: %s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
		case *log.EventEntryAdded: // Breaches of the policy, and failed requests.
			if e.Entry.Level == "error" || e.Entry.Source == "security" {
				*b.faults = append(*b.faults, e.Entry.Text+" "+e.Entry.URL)
			}
		case *page.EventJavascriptDialogOpening:
			*b.faults = append(*b.faults, "a dialogue opened")
		case *network.EventRequestWillBeSent:
			if u := e.Request.URL; !strings.HasPrefix(u, origin+"/") && !strings.HasPrefix(u, "data:") && (e.Type != "Document" || !strings.HasPrefix(u, "file:")) {
				*b.faults = append(*b.faults, "a request for "+u)
			}
		}
	}); err != nil {
		b.Fatal(err)
	}
}

func (b browser) takeFaults() (faults []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	faults, *b.faults = *b.faults, nil
	return faults
}

func (b browser) run(name string, test func(browser)) {
	b.Run(name, func(t *testing.T) {
		b.T = t
		defer func() {
			for _, fault := range b.takeFaults() {
				t.Error(fault)
			}
		}()
		test(b)
	})
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.tab, steps...); err != nil {
		b.Fatal(err)
	}
}

func value[T any](b browser, expression string) T {
	b.Helper()
	result, err := chromedp.Run(b.tab, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return result
}

// await polls from outside, since the page's policy forbids making code of text.
func (b browser) await(condition string) {
	b.Helper()
	for began := time.Now(); !value[bool](b, "Boolean("+condition+")"); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 20*time.Second {
			b.Fatalf("never true: %s", condition)
		}
	}
}

const drawn = `!document.querySelector("figure[data-bars]:not([data-view])")`

// open loads a page as a phone would, checks what holds of every page, and returns its text.
func (b browser) open(address string) string {
	b.Helper()
	b.do(chromedp.EmulateViewport(390, 800), chromedp.Navigate(address))
	b.await(drawn)
	if !value[bool](b, `document.scripts.length === 1 && !document.querySelector(".injected") && !!document.querySelector("h1")`) {
		b.Errorf("%s has markup from a name, or no headline", address)
	}
	if over := value[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); over > 0 {
		b.Errorf("%s scrolls sideways by %d px", address, over)
	}
	return value[string](b, `document.querySelector("main").textContent`)
}

type view struct{ from, to, rows int }

// after returns what the first timeline shows once some steps have been drawn.
func (b browser) after(steps ...chromedp.Action[chromedp.Void]) (v view) {
	b.Helper()
	b.do(steps...)
	text := value[string](b, `new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(document.querySelector("figure.timeline").dataset.view))))`)
	must(fmt.Sscan(text, &v.from, &v.to, &v.rows))
	return v
}

func (b browser) expect(what string, holds bool, got any) {
	if b.Helper(); !holds {
		b.Errorf("%s: got %+v", what, got)
	}
}

func TestInBrowser(t *testing.T) {
	s := filledSite(t)
	origin := s.serve(config.Access{})
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	tab, stop, err := chromium.Start(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	b := browser{t, tab, &sync.Mutex{}, new([]string)}
	b.watch(origin)
	report := func(command string, args ...string) string {
		s.makespan(append([]string{command, "-o", s.path(command + ".html")}, args...)...)
		return "file://" + s.path(command+".html")
	}
	profile := report("profile", "--job", nightly)

	b.run("faults are noticed", func(b browser) {
		b.do(chromedp.Navigate("file://" + s.write("faulty.html", []byte(`<meta http-equiv="Content-Security-Policy" content="style-src 'none'">`+
			`<style>p{}</style><img src="absent.png"><script>console.error(1); throw 1</script>`))))
		b.await(`document.images[0].complete`)
		faults := strings.Join(b.takeFaults(), "\n")
		for _, want := range []string{"console.error", "exception", "Content Security Policy", "a request for"} {
			b.expect(want, strings.Contains(faults, want), faults)
		}
	})
	b.run("dashboard", func(b browser) { followLinks(b, origin) })
	b.run("reports", func(b browser) {
		for _, address := range []string{profile, report("diff", "--job", nightly), report("whatif", "--job", nightly, "--threads", "4"), report("capacity")} {
			b.expect("a name, as text", strings.Contains(b.open(address), "class=injected"), address)
		}
		b.open(report("capacity", "../../examples/dynamics-synthetic.csv", "--timezone", "UTC", "--metrics", "../../examples/perfmon-synthetic.csv"))
		b.await(`document.querySelector("table.heat")`)
	})
	b.run("timeline", func(b browser) { useTimeline(b, profile) })
	b.run("sorting", func(b browser) { sortTable(b, profile) })
	b.run("slider", func(b browser) { moveSlider(b, origin) })
}

// followLinks opens a few pages of each kind that can be reached from the first.
func followLinks(b browser, origin string) {
	queue, opened, named := []string{origin + "/"}, map[string]int{}, map[string]bool{}
	for i := 0; i < len(queue); i++ {
		path := must(url.Parse(queue[i])).Path
		if opened[path]++; opened[path] > 3 {
			continue
		}
		text := b.open(queue[i])
		named[path] = named[path] || strings.Contains(text, "class=injected")
		for _, link := range value[[]string](b, `[...document.querySelectorAll("a[href]")].map((a) => new URL(a.getAttribute("href"), location).href)`) {
			if !strings.HasPrefix(link, origin+"/") {
				b.Errorf("%s links to %s", path, link)
			} else if !slices.Contains(queue, link) {
				queue = append(queue, link)
			}
		}
	}
	for _, path := range []string{"/", "/night", "/jobs", "/job", "/run", "/diff", "/whatif", "/failures", "/alerts"} {
		b.expect("visits to "+path+", which should show a name as text", named[path], opened[path])
	}
	b.expect("visits to /batch", opened["/batch"] > 0, 0)
}

func useTimeline(b browser, address string) {
	b.open(address)
	keys, detail := chromedp.KeyEvent, func() string { return value[string](b, `document.querySelector(".detail").textContent`) }
	whole := b.after(chromedp.EmulateViewport(1280, 900), chromedp.Focus("figure canvas"))
	b.expect("at first", whole == view{0, 83 * 60_000, 3}, whole)
	half := b.after(keys("+"))
	b.expect("zoomed in", half == view{whole.to / 4, whole.to * 3 / 4, 3}, half)
	v := b.after(keys(kb.ArrowRight))
	b.expect("panned", v.from > half.from && v.to-v.from == half.to-half.from, v)
	at := value[[2]float64](b, `(({ x, y }) => [x, y])(document.querySelector("canvas").getBoundingClientRect())`)
	x, y := at[0]+200, at[1]+60 // On the parent, in the first row.
	dragged := b.after(chromedp.MouseEvent("mousePressed", x, y, chromedp.ButtonLeft), chromedp.MouseEvent("mouseMoved", x+100, y, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", x+100, y, chromedp.ButtonLeft))
	b.expect("dragged", dragged.from < v.from, dragged)
	v = b.after(keys("0"), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	b.expect("folded by a double click", v == view{0, whole.to, 1}, v)
	v = b.after(keys(kb.Enter))
	b.expect("unfolded by Enter", v == whole, v)
	b.after(keys("n"))
	b.expect("the next task", strings.HasPrefix(detail(), "part "), detail())
	v = b.after(chromedp.Click(`button[data-key="f"]`), chromedp.SendKeys("figure input", "PART 7"))
	b.expect("searched while folded", v.rows == 1 && strings.HasPrefix(detail(), "1 found"), detail())
	v = b.after(keys(kb.Enter))
	b.expect("unfolded to what was found", v.rows == 3 && v.from <= 60*60_000 && v.to >= 80*60_000, v)
	b.expect("its name, as text", strings.HasPrefix(detail(), "part 7</script><script>") && !value[bool](b, `!!document.querySelector(".injected")`), detail())
}

func sortTable(b browser, address string) {
	b.open(address)
	// Each row is given a length of time, in units that do not sort as text.
	value[bool](b, `{
	  const header = [...document.querySelectorAll("th.r")].find((th) => th.textContent && th.closest("table").tBodies[0].rows.length >= 8);
	  const lengths = ["9.0s", "1h 02m", "950ms", "10m 00s", "-3.0s", "2m 05s"], rows = [...header.closest("table").tBodies[0].rows];
	  rows.forEach((row, i) => i < lengths.length ? (row.cells[header.cellIndex].textContent = lengths[i]) : row.remove());
	  header.id = "sorted";
	  true }`)
	const column = `[sorted.ariaSort, ...[...sorted.closest("table").tBodies[0].rows].map((row) => row.cells[sorted.cellIndex].textContent)].join()`
	b.do(chromedp.Focus("#sorted button"))
	for _, want := range []string{"descending,1h 02m,10m 00s,2m 05s,9.0s,950ms,-3.0s", "ascending,-3.0s,950ms,9.0s,2m 05s,10m 00s,1h 02m"} {
		b.do(chromedp.KeyEvent(kb.Enter))
		got := value[string](b, column)
		b.expect(want, got == want, got)
	}
}

func moveSlider(b browser, origin string) {
	const prediction = `[...document.querySelectorAll("figure.timeline")].at(-1)`
	before, bars := b.open(origin+"/whatif"+aRun), value[string](b, prediction+".dataset.bars")
	b.do(chromedp.Focus("#threads"), chromedp.KeyEvent(kb.ArrowRight+kb.ArrowLeft+kb.ArrowLeft))
	b.await(`location.search.includes("threads=1") && ` + drawn)
	after := value[string](b, `document.querySelector("main").textContent`)
	b.expect("the prediction", after != before && strings.Contains(after, "On 1 thread") && value[string](b, prediction+".dataset.bars") != bars, after)
	b.expect("the focus", value[bool](b, `document.activeElement.id === "threads"`), "elsewhere")
}
