//go:build linux

package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"makespan/internal/sqldb/sqldbtest"
)

// The scenarios mostly wait, so they all run at once, whatever -parallel is.
func TestBatchServers(t *testing.T) {
	var all sync.WaitGroup
	defer all.Wait()
	for name, scenario := range map[string]func(*cluster){
		"killed": aServerIsKilled, "frozen": aServerIsFrozen, "locked": theStoreIsLocked, "fan-in": threeServersFanIn, "cron": threeServersShareACron,
		"trees": treesAreEnded, "edits": theConfigurationIsEdited, "declines": aDefinitionDiffers, "alert": anAlertIsDelivered, "log": nobodyReadsTheLog,
	} {
		for kind, store := range map[string]func(testing.TB) string{"sqlite": func(testing.TB) string { return "" }, "postgres": sqldbtest.Postgres} {
			all.Go(func() {
				t.Run(name+"/"+kind, func(t *testing.T) {
					c := newCluster(t, store(t))
					scenario(c)
					c.check()
				})
			})
		}
	}
	t.Run("restart/postgres", func(t *testing.T) {
		postgres := sqldbtest.StartPostgres(t)
		c := newCluster(t, postgres.URL)
		postgresRestarts(c, postgres)
		c.check()
	})
}

// awaitLost holds the one promise of timing, by the store's own record so that a slow test cannot break it.
func (c *cluster) awaitLost(count int, since time.Time) {
	c.Helper()
	c.await("attempts to be lost", func() bool { return c.count("makespan_attempt WHERE state = 'lost'") >= count })
	for _, a := range c.attempts() {
		if took := time.UnixMilli(a.end).Sub(since); a.state == "lost" && took > 30*time.Second {
			c.Errorf("%v was noticed after %s", a, took)
		}
	}
}

func aServerIsKilled(c *cluster) {
	c.Servers["a"], c.Servers["b"] = allDayPost(2), allDayPost(2)
	c.Jobs["j"] = plannedJob{Tasks: plannedTasks{
		"again": {Run: "first tree", Retries: 1}, "once": {Run: "trap '' TERM; tree"},
		"next": {Run: "true", After: []string{"again"}}, "never": {Run: "true", After: []string{"once"}},
	}}
	c.Jobs["alone"] = plannedJob{Tasks: plannedTasks{"again": {Run: "first tree", Retries: 1}}}
	c.configure()
	a := c.serve("a")
	c.batch("start", "j")
	c.awaitStamps("grown j", 2)
	b, twin := c.serve("b"), c.launch(nil, "a")
	c.awaitLog(twin, "is running already")
	if c.await("the twin to exit", twin.hasExited); twin.ProcessState.Success() {
		c.Error("a second server of one name exited with 0")
	}
	c.signal(syscall.SIGKILL, a)
	c.awaitLost(2, time.Now())
	c.awaitRun("j", "failed")
	c.awaitNoCommands()
	c.expectAttempts("j", "again 1 a lost", "again 2 b succeeded", "next 1 b succeeded", "once 1 a lost")

	// With no peer, it is the next server of the name that notices.
	c.batch("start", "alone")
	c.awaitStamps("grown alone", 1)
	c.signal(syscall.SIGKILL, b)
	c.serve("b")
	c.awaitRun("alone", "succeeded")
	c.expectAttempts("alone", "again 1 b lost", "again 2 b succeeded")
}

func aServerIsFrozen(c *cluster) {
	c.Servers["a"], c.Servers["b"] = allDayPost(3, "only-a"), allDayPost(3)
	c.Jobs["j"] = plannedJob{Tasks: plannedTasks{"again": {Run: "first tree", Retries: 1}, "once": {Run: "tree"}, "unheard": {Run: "gate g"}}}
	c.Jobs["later"] = plannedJob{Tasks: plannedTasks{"t": {Run: "true", Group: "only-a"}}}
	c.configure()
	open, a := c.gate("g"), c.serve("a")
	c.batch("start", "j")
	c.awaitStamps("grown j", 2)
	c.awaitStamps("start j", 3)
	c.serve("b")
	c.freeze(a)
	open() // This success reaches its server only when it is too late.
	c.awaitLost(3, time.Now())
	c.awaitRun("j", "failed")
	c.awaitNoCommands()
	c.must(a.Process.Signal(syscall.SIGCONT))
	c.awaitLog(a, "has joined again")
	c.batch("start", "later")
	c.awaitRun("later", "succeeded")
	c.expectAttempts("j", "again 1 a lost", "again 2 b succeeded", "once 1 a lost", "unheard 1 a lost")
}

func theStoreIsLocked(c *cluster) {
	c.Servers["a"], c.Servers["b"], c.Servers["c"] = allDayPost(1), allDayPost(1), allDayPost(1, "only-c")
	c.Jobs["j"] = plannedJob{Tasks: plannedTasks{"t": plannedTask{Run: "gate g"}.times(2)}}
	c.Jobs["stopped"] = plannedJob{Tasks: plannedTasks{"t": {Run: "trap 'stamp ending' TERM; tree; false", Group: "only-c"}}}
	c.configure()
	open, leaver := c.gate("g"), c.serve("c")
	c.batch("start", "stopped")
	c.awaitStamps("grown", 1)
	c.serve("a")
	c.serve("b")
	c.batch("start", "j")
	c.awaitStamps("start j", 2)
	unlock := c.lock()
	time.Sleep(22 * time.Second) // Longer than a dead server's silence.
	c.must(leaver.Process.Signal(syscall.SIGTERM))
	c.awaitStamps("ending", 1)
	unlock()
	c.awaitRun("stopped", "failed")
	c.await("the server to exit", leaver.hasExited)
	open()
	c.awaitRun("j", "succeeded")
}

func postgresRestarts(c *cluster, postgres *sqldbtest.OwnPostgres) {
	c.Servers["a"], c.Servers["b"], c.Servers["c"] = allDayPost(3), allDayPost(3), allDayPost(1, "only-c")
	c.Jobs["load"] = plannedJob{Tasks: plannedTasks{
		"t": plannedTask{Run: "sleep 0.1", Retries: 3}.times(120), "last": {Run: "true", After: []string{"t"}, Retries: 3},
	}}
	c.Jobs["stopped"] = plannedJob{Tasks: plannedTasks{"t": {Run: "tree", Group: "only-c"}}}
	c.configure()
	leaver := c.serve("c")
	c.batch("start", "stopped")
	c.awaitStamps("grown", 1)
	a := c.serve("a")
	c.serve("b")
	c.batch("start", "load")
	c.awaitStamps("end load", 20)
	postgres.Crash()
	c.awaitLog(a, "cannot be used")
	c.signal(syscall.SIGTERM, leaver)
	c.awaitNoCommands()
	postgres.Restart()
	c.awaitStamps("end load", 70)
	postgres.Crash()
	postgres.Restart()
	c.await("the test's own connection", func() bool { return c.db.Ping() == nil })
	c.awaitRun("load", "succeeded")
	c.awaitRun("stopped", "failed")
	if done := c.count("makespan_attempt WHERE state = 'succeeded'"); done != 121 {
		c.Errorf("%d tasks succeeded", done)
	}
}

func threeServersFanIn(c *cluster) {
	const rounds = 3
	tasks, parents := plannedTasks{}, []string{"a", "b", "c"}
	for _, name := range parents {
		c.Servers[name] = allDayPost(2, "only-"+name)
		tasks[name] = plannedTask{Run: "gate g", Group: "only-" + name}.times(2)
	}
	tasks["join"] = plannedTask{Run: "true", After: parents}
	c.Jobs["j"] = plannedJob{Tasks: tasks}
	c.Jobs["narrow"] = plannedJob{Concurrency: 2, Tasks: plannedTasks{"t": plannedTask{Run: "sleep 0.1"}.times(12)}}
	c.configure()
	// They also make the store's tables at once.
	for _, s := range []*clusterServer{c.launch(nil, "a"), c.launch(nil, "b"), c.launch(nil, "c")} {
		c.awaitLog(s, "has started")
	}
	for run := 1; run <= rounds; run++ {
		open := c.gate("g")
		c.batch("start", "j")
		c.awaitStamps(fmt.Sprint("start j ", run), 6)
		open()
		c.awaitRun("j", "succeeded")
	}
	if joins := c.count("makespan_attempt WHERE label = 'join'"); joins != rounds {
		c.Errorf("%d joins in %d runs", joins, rounds)
	}
	c.batch("start", "narrow")
	c.awaitRun("narrow", "succeeded")
}

func threeServersShareACron(c *cluster) {
	c.Servers["a"], c.Servers["b"], c.Servers["c"] = allDayPost(2), allDayPost(2), allDayPost(2)
	job := plannedJob{Overlap: true, Tasks: plannedTasks{"t": {Run: `echo "$MAKESPAN_DUE" >> ../due`}}}
	c.Jobs["j"] = job
	c.configure()
	servers := []*clusterServer{c.serve("a"), c.serve("b"), c.serve("c")}
	job.Cron = "* * * * * *"
	c.Jobs["j"] = job
	c.configure(servers...)
	c.awaitStamps("end j", 8)
	c.batch("hold", "j")
	c.stop(servers...)
	// A time that passed while all were held up is in the next record of a skip.
	var due, last int64
	var why string
	c.each("SELECT due_ms, cancelled FROM makespan_batch_run ORDER BY number", []any{&due, &why}, func() {
		if last != 0 && due != last+1000 && (due <= last || !strings.Contains(why, "times from")) {
			c.Errorf("the run after that for %d is for %d", last, due)
		}
		last = due
	})
	ran := map[string]bool{}
	for line := range strings.Lines(c.read("due")) {
		if ran[line] {
			c.Error("two runs for ", line)
		}
		ran[line] = true
	}
}

func treesAreEnded(c *cluster) {
	c.Servers["a"] = allDayPost(8)
	for job, timeout := range map[string]string{"cancelled": "", "late": "5s", "stopped": ""} {
		c.Jobs[job] = plannedJob{Tasks: plannedTasks{"meek": {Run: "tree; false", Timeout: timeout}, "deaf": {Run: "trap '' TERM; tree", Timeout: timeout}}}
	}
	c.Jobs["untidy"] = plannedJob{Tasks: plannedTasks{"t": {Run: "(setsid sleep 300 &)"}}}
	c.configure()
	a := c.serve("a")
	for _, job := range []string{"cancelled", "late", "untidy"} {
		c.batch("start", job)
	}
	c.awaitStamps("grown cancelled", 2)
	c.batch("cancel", "cancelled")
	c.awaitRun("cancelled", "cancelled")
	c.awaitRun("late", "failed")
	c.awaitRun("untidy", "succeeded")
	if left := processesIn(c.path("work")); left > 0 {
		c.Errorf("%d processes outlived their attempts", left)
	}
	c.batch("start", "stopped")
	c.awaitStamps("grown stopped", 2)
	if c.stop(a); processesIn(c.path("work")) > 0 {
		c.Error("processes outlived their server")
	}
	c.expectAttempts("cancelled", "deaf 1 a cancelled", "meek 1 a cancelled")
	c.expectAttempts("late", "deaf 1 a failed", "meek 1 a failed")
	c.expectAttempts("stopped", "deaf 1 a lost", "meek 1 a lost")
}

func theConfigurationIsEdited(c *cluster) {
	c.Servers["a"] = allDayPost(3)
	c.Jobs["j"] = plannedJob{Tasks: plannedTasks{"t": plannedTask{Run: "gate $MAKESPAN_ITEM"}.times(7)}}
	c.configure()
	var gates []func()
	for i := range 7 {
		gates = append(gates, c.gate(fmt.Sprint("i", i)))
	}
	// A thread is filled in the transaction that frees it, so there is no need to wait for what must not start.
	finish := func(item, wantStarted int) {
		c.Helper()
		gates[item]()
		c.await("an item to end", func() bool { return c.count("makespan_attempt WHERE state = 'succeeded'") > item })
		if started := c.count("makespan_attempt"); started != wantStarted {
			c.Errorf("after item %d, %d have started and not %d", item, started, wantStarted)
		}
	}
	a := c.serve("a")
	c.batch("start", "j")
	c.awaitStamps("start j", 3)
	c.Servers["a"] = allDayPost(1)
	c.configure(a)
	finish(0, 3)

	now := time.Now().UTC()
	c.Servers["a"] = plannedPost{[]string{"default"}, []plannedWindow{{now.Add(time.Hour).Format("15:04"), now.Add(-time.Hour).Format("15:04"), 3}}}
	c.configure(a)
	finish(1, 3)
	finish(2, 3)

	c.Servers["a"] = allDayPost(2)
	c.configure(a)
	c.awaitStamps("start j", 5)
	c.write("makespan.yaml", "jobs: [")
	c.awaitLog(a, "stays as it was")
	finish(3, 6)
	c.Servers["a"], c.Channels = allDayPost(4), map[string]any{"team": map[string]string{"type": "webhook", "url": "${MAKESPAN_TEST_UNSET}"}}
	c.writePlan("makespan.yaml")
	c.awaitLog(a, "MAKESPAN_TEST_UNSET")
	for _, open := range gates {
		open()
	}
	c.awaitRun("j", "succeeded")
}

func aDefinitionDiffers(c *cluster) {
	c.Servers["a"], c.Servers["b"] = allDayPost(1), allDayPost(1)
	c.Jobs["j"] = plannedJob{Tasks: plannedTasks{"t": {Run: "false"}}}
	c.writePlan("other.yaml")
	c.Jobs["j"] = plannedJob{Tasks: plannedTasks{"t": {Run: "true"}}}
	c.configure()
	b := c.serve("b", "--config", "other.yaml")
	c.batch("start", "j")
	c.awaitLog(b, "declining the tasks of j, run 1: this server's definition")
	if status := c.batch("status", "--format", "json"); !strings.Contains(status, "b declines it") {
		c.Error(status)
	}
	c.serve("a")
	c.awaitRun("j", "succeeded")
	c.expectAttempts("j", "t 1 a succeeded")
}

func anAlertIsDelivered(c *cluster) {
	var told atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "out of cheese") {
			told.Add(1)
		}
	}))
	c.Cleanup(receiver.Close)
	c.Servers["a"], c.Servers["b"] = allDayPost(1), allDayPost(1)
	c.Jobs["j"] = plannedJob{Tasks: plannedTasks{"t": {Run: "echo out of cheese; false", Retries: 1}}}
	c.Channels = map[string]any{"team": map[string]string{"type": "webhook", "url": receiver.URL}}
	c.configure()
	a, b := c.serve("a"), c.serve("b")
	c.batch("start", "j")
	c.awaitRun("j", "failed")
	c.await("the alert", func() bool { return told.Load() > 0 })
	if c.stop(a, b); told.Load() != 1 {
		c.Errorf("it was told %d times", told.Load())
	}
}

func nobodyReadsTheLog(c *cluster) {
	c.Servers["closed"], c.Servers["full"] = allDayPost(1, "closed"), allDayPost(1, "full")
	c.Jobs["j"] = plannedJob{Tasks: plannedTasks{"x": {Run: "true", Group: "closed"}, "y": {Run: "true", Group: "full"}}}
	c.configure()
	for name := range c.Servers {
		read, write, err := os.Pipe()
		c.must(err)
		c.Cleanup(func() { _, _ = read.Close(), write.Close() })
		size, err := unix.FcntlInt(write.Fd(), unix.F_GETPIPE_SZ, 0)
		c.must(err)
		_, err = write.Write(make([]byte, size))
		if c.must(err); name == "closed" {
			c.must(read.Close())
		}
		c.awaitLog(c.launch(write, name), "has started")
	}
	c.batch("start", "j")
	c.awaitRun("j", "succeeded")
}
