//go:build linux

package cli_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// A clusterPlan is a configuration, in a form that the checker can read too.
type clusterPlan struct {
	Store    string                 `json:"store"`
	Timezone string                 `json:"timezone"`
	Servers  map[string]plannedPost `json:"servers"`
	Jobs     map[string]plannedJob  `json:"jobs"`
	Channels map[string]any         `json:"channels,omitempty"`
}

type plannedPost struct {
	Groups   []string        `json:"groups"`
	Schedule []plannedWindow `json:"schedule"`
}

type plannedWindow struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Threads int    `json:"threads"`
}

type plannedJob struct {
	Cron        string       `json:"cron,omitempty"`
	Overlap     bool         `json:"overlap,omitempty"`
	Concurrency int          `json:"concurrency,omitempty"`
	Tasks       plannedTasks `json:"tasks"`
	Shell       []string     `json:"shell"`
	Dir         string       `json:"dir"`
	Backoff     string       `json:"backoff"`
}

type plannedTasks map[string]plannedTask

type plannedTask struct {
	Run        string   `json:"run"`
	After      []string `json:"after,omitempty"`
	Group      string   `json:"group,omitempty"`
	Retries    int      `json:"retries,omitempty"`
	Timeout    string   `json:"timeout,omitempty"`
	ForEach    []string `json:"for_each,omitempty"`
	Concurrent bool     `json:"concurrent,omitempty"`
}

func allDayPost(threads int, groups ...string) plannedPost {
	return plannedPost{append(groups, "default"), []plannedWindow{{"06:00", "18:00", threads}, {"18:00", "06:00", threads}}}
}

func (t plannedTask) times(count int) plannedTask {
	for i := range count {
		t.ForEach, t.Concurrent = append(t.ForEach, fmt.Sprint("i", i)), true
	}
	return t
}

// taskShell runs every task. All of an attempt's processes inherit its lock, so a retry can tell if any is left.
const taskShell = `label=$MAKESPAN_TASK${MAKESPAN_ITEM:+[$MAKESPAN_ITEM]}
stamp() { echo "$1 $MAKESPAN_JOB $MAKESPAN_RUN $label $MAKESPAN_ATTEMPT $TEST_SERVER $(date +%s%3N)" >> ../stamps; }
gate() { flock -s "$1.gate" true; }
tree() { (setsid sleep 300 &); sleep 300 & stamp grown; wait; }
first() { [ "$MAKESPAN_ATTEMPT" != 1 ] || "$@"; }
exec 9> "$MAKESPAN_JOB-$MAKESPAN_RUN-$label.lock"
flock -n 9 || stamp overlap
stamp start
eval "$1" && stamp end
`

// A cluster is a store, and servers that are processes of their own.
type cluster struct {
	*testing.T
	clusterPlan
	folder  string
	db      *sql.DB
	servers []*clusterServer
	epochs  []planEpoch
	// outcomes are the attempts as they were when first seen to have ended.
	outcomes map[attemptKey]attemptSpan
}

type clusterServer struct {
	*exec.Cmd
	log    string
	exited chan struct{}
}

func newCluster(t *testing.T, store string) *cluster {
	c := &cluster{T: t, outcomes: map[attemptKey]attemptSpan{}}
	var err error
	c.folder, err = filepath.EvalSymlinks(t.TempDir())
	c.must(err)
	driver, address := "pgx", store
	if store == "" {
		store = c.path("makespan.db")
		driver, address = "sqlite", "file:"+store+"?_txlock=immediate&_pragma=busy_timeout(60000)"
	}
	c.clusterPlan = clusterPlan{Store: store, Timezone: "UTC", Servers: map[string]plannedPost{}, Jobs: map[string]plannedJob{}}
	c.db, err = sql.Open(driver, address)
	c.must(err)
	c.must(os.Mkdir(c.path("work"), 0o700))
	c.write("shell", taskShell)
	c.write("stamps", "")
	t.Cleanup(func() {
		for _, s := range c.servers {
			_ = s.Process.Kill()
			if <-s.exited; t.Failed() {
				t.Logf("%s:\n%s", s.log, c.read(s.log))
			}
		}
		_ = c.db.Close()
		c.await("every process to end", func() bool { return processesIn(c.folder)+processesIn(c.path("work")) == 0 })
	})
	return c
}

func (c *cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) path(name string) string { return filepath.Join(c.folder, name) }

func (c *cluster) write(name, text string) { c.must(os.WriteFile(c.path(name), []byte(text), 0o600)) }

func (c *cluster) read(name string) string {
	text, err := os.ReadFile(c.path(name))
	c.must(err)
	return string(text)
}

func (c *cluster) await(what string, met func() bool) {
	c.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !met(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatal("gave up waiting for ", what)
		}
	}
}

func (c *cluster) writePlan(name string) []byte {
	for name, job := range c.Jobs {
		job.Shell, job.Dir, job.Backoff = []string{"/bin/sh", c.path("shell")}, c.path("work"), "10ms"
		c.Jobs[name] = job
	}
	text, err := json.Marshal(c.clusterPlan)
	c.must(err)
	c.write(name, string(text))
	return text
}

// configure writes the plan, and waits for the servers to take it up.
func (c *cluster) configure(running ...*clusterServer) {
	const taken = "has been read again"
	var before []int
	for _, s := range running {
		before = append(before, strings.Count(c.read(s.log), taken))
	}
	epoch := planEpoch{from: time.Now().UnixMilli(), to: stillOpen}
	c.must(json.Unmarshal(c.writePlan("makespan.yaml"), &epoch.clusterPlan))
	for i, s := range running {
		c.await("a reload", func() bool { return strings.Count(c.read(s.log), taken) > before[i] })
	}
	if len(c.epochs) > 0 {
		c.epochs[len(c.epochs)-1].to = time.Now().UnixMilli()
	}
	c.epochs = append(c.epochs, epoch)
}

func (c *cluster) batch(args ...string) string {
	c.Helper()
	stdout, stderr, status := makespan(slices.Concat([]string{"batch"}, args, []string{"--config", c.path("makespan.yaml")})...)
	if status != 0 {
		c.Fatalf("%s: %s", args, stderr)
	}
	return stdout
}

// launch starts a server. Its standard output is its log, unless another is given.
func (c *cluster) launch(stdout *os.File, name string, args ...string) *clusterServer {
	s := &clusterServer{exec.Command("makespan", append([]string{"batch", "server", name, "-v"}, args...)...), fmt.Sprint(name, len(c.servers), ".log"), make(chan struct{})}
	log, err := os.Create(c.path(s.log))
	c.must(err)
	defer log.Close()
	if s.Dir, s.Env, s.Stdout, s.Stderr = c.folder, append(os.Environ(), "TEST_SERVER="+name), log, log; stdout != nil {
		s.Stdout = stdout
	}
	// It must not outlive tests that time out.
	s.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	c.must(s.Start())
	go func() { _ = s.Wait(); close(s.exited) }()
	c.servers = append(c.servers, s)
	return s
}

func (c *cluster) serve(name string, args ...string) *clusterServer {
	c.Helper()
	s := c.launch(nil, name, args...)
	c.awaitLog(s, "has started")
	return s
}

func (s *clusterServer) hasExited() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

func (c *cluster) awaitLog(s *clusterServer, text string) {
	c.Helper()
	c.await(text, func() bool {
		exited, found := s.hasExited(), strings.Contains(c.read(s.log), text)
		if exited && !found {
			c.Fatalf("the server exited without saying %q", text)
		}
		return found
	})
}

// signal waits for the servers to exit.
func (c *cluster) signal(signal syscall.Signal, servers ...*clusterServer) {
	c.Helper()
	for _, s := range servers {
		c.must(s.Process.Signal(signal))
	}
	for _, s := range servers {
		c.await("a server to exit", s.hasExited)
	}
}

func (c *cluster) stop(servers ...*clusterServer) {
	c.Helper()
	c.signal(syscall.SIGTERM, servers...)
	for _, s := range servers {
		if !s.ProcessState.Success() {
			c.Errorf("%s: %s", s.log, s.ProcessState)
		}
	}
}

// lock takes the store's lock, as a long import does.
func (c *cluster) lock() (unlock func()) {
	tx, err := c.db.BeginTx(context.Background(), nil)
	c.must(err)
	unlock = func() { _ = tx.Rollback() }
	c.Cleanup(unlock)
	_, err = tx.Exec("UPDATE makespan_store SET change = change")
	c.must(err)
	return unlock
}

// freeze stops a server outside any write, since on SQLite that would hold up the others.
func (c *cluster) freeze(s *clusterServer) {
	defer c.lock()()
	c.must(s.Process.Signal(syscall.SIGSTOP))
	c.await("the server to freeze", func() bool {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", s.Process.Pid))
		return !slices.ContainsFunc(threads, func(path string) bool {
			stat, _ := os.ReadFile(path)
			return !strings.Contains(string(stat), ") T ")
		})
	})
}

// gate holds the tasks that run "gate NAME", and lets them all go at once.
func (c *cluster) gate(name string) (open func()) {
	lock := flock.New(c.path("work/" + name + ".gate"))
	c.must(lock.Lock())
	open = func() { _ = lock.Unlock() }
	c.Cleanup(open)
	return open
}

// processesIn counts by working folder, which a daemon keeps when it leaves its parent and session.
func processesIn(folder string) (count int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if target, _ := os.Readlink("/proc/" + entry.Name() + "/cwd"); target == folder {
			count++
		}
	}
	return count
}

func (c *cluster) awaitNoCommands() {
	c.Helper()
	c.await("the commands' processes to end", func() bool { return processesIn(c.path("work")) == 0 })
}

func (c *cluster) awaitStamps(prefix string, count int) {
	c.Helper()
	c.await(fmt.Sprint(count, " of ", prefix), func() bool { return strings.Count("\n"+c.read("stamps"), "\n"+prefix+" ") >= count })
}

func (c *cluster) each(query string, targets []any, use func()) {
	c.Helper()
	rows, err := c.db.Query(query)
	c.must(err)
	defer rows.Close()
	for rows.Next() {
		c.must(rows.Scan(targets...))
		use()
	}
	c.must(rows.Err())
}

func (c *cluster) count(from string) (count int) {
	c.Helper()
	c.each("SELECT count(*) FROM "+from, []any{&count}, func() {})
	return count
}

// awaitRun waits for a job's latest run to end in a state.
func (c *cluster) awaitRun(job, want string) {
	c.Helper()
	c.await(job+" to end", func() bool { return c.count("makespan_batch_run WHERE end_ms IS NULL AND job = '"+job+"'") == 0 })
	var state string
	if c.each("SELECT state FROM makespan_batch_run WHERE job = '"+job+"' ORDER BY number", []any{&state}, func() {}); state != want {
		c.Errorf("%s is %s, not %s: %v", job, state, want, c.attempts())
	}
}

// expectAttempts takes each attempt of a job as "TASK NUMBER SERVER STATE".
func (c *cluster) expectAttempts(job string, want ...string) {
	c.Helper()
	var got []string
	for _, a := range c.attempts() {
		if a.job == job {
			got = append(got, fmt.Sprint(a.label, " ", a.number, " ", a.server, " ", a.state))
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		c.Errorf("the attempts of %s are %q, not %q", job, got, want)
	}
}
