//go:build unix

package supervise

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Supported is nil where commands can be supervised.
var Supported error

const (
	// grace is how long a command that is stopped has between SIGTERM and SIGKILL.
	grace = 5 * time.Second
	// Output is reported this often while it grows.
	progressEvery = 2 * time.Second
	watchEvery    = 100 * time.Millisecond
)

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func killGroup(group int) { signalGroup(group, syscall.SIGKILL) }

func signalGroup(group int, signal syscall.Signal) (exists bool) {
	return group > 0 && syscall.Kill(-group, signal) == nil
}

// Exists reports whether there is a process with an id.
func Exists(pid int) bool { return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }

// Main is a supervisor: it runs one command at a time, as its standard input orders.
func Main() {
	runtime.LockOSThread() // A command dies with the thread that started it.
	adoptOrphans()
	// A service manager signals every process. It is for the server to say what follows.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGPIPE)
	orders, reports := make(chan order), gob.NewEncoder(os.Stdout)
	go func() {
		defer close(orders)
		// A pipe that Go polls does not hold the process's one thread.
		_ = syscall.SetNonblock(0, true)
		for decoder := gob.NewDecoder(os.NewFile(0, "orders")); ; {
			var o order
			if decoder.Decode(&o) != nil {
				return
			}
			orders <- o
		}
	}()
	for o := range orders {
		if o.Start != nil {
			a := &attempt{orders: orders, reports: reports, lease: o.Lease}
			report := a.run(o.Start)
			a.sending.Lock()
			_ = reports.Encode(report)
		}
	}
}

type attempt struct {
	orders  <-chan order
	reports *gob.Encoder
	// sending is held while a report is written, which a frozen server can make last for ever.
	sending sync.Mutex
	lease   time.Duration
	output  excerpt
	copying sync.WaitGroup
	pipes   []*os.File
	Report
}

func (a *attempt) pipeTo(w io.Writer) (*os.File, error) {
	read, write, err := os.Pipe()
	if err == nil {
		a.pipes = append(a.pipes, read)
		a.copying.Go(func() { _, _ = io.CopyBuffer(w, struct{ io.Reader }{read}, make([]byte, 8<<10)) })
	}
	return write, err
}

func (a *attempt) start(c *Command, captured io.Writer) (*os.Process, error) {
	path, err := lookPath(c)
	if err != nil {
		return nil, err
	}
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer nothing.Close()
	stderr, err := a.pipeTo(&a.output)
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	stdout := stderr
	if c.Capture {
		if stdout, err = a.pipeTo(captured); err != nil {
			return nil, err
		}
		defer stdout.Close()
	}
	return os.StartProcess(path, c.Arguments, &os.ProcAttr{Dir: c.Dir, Env: append([]string{}, c.Environment...), Files: []*os.File{nothing, stdout, stderr}, Sys: ownGroup()})
}

// lookPath uses the command's PATH, since a supervisor has none.
func lookPath(c *Command) (string, error) {
	for _, variable := range c.Environment {
		if path, ok := strings.CutPrefix(variable, "PATH="); ok {
			_ = os.Setenv("PATH", path)
		}
	}
	if strings.Contains(c.Arguments[0], "/") {
		return c.Arguments[0], nil
	}
	return exec.LookPath(c.Arguments[0])
}

func (a *attempt) run(c *Command) Report {
	if a.Ended = true; Now() >= a.lease {
		a.Lost, a.Failure = true, noLease
		return a.Report
	}
	var captured capture
	if process, err := a.start(c, &captured); err != nil {
		a.Failure = fmt.Sprint("it could not be started: ", err)
	} else {
		a.watch(process)
	}
	// A process that was handed a pipe, as an ssh master is, may keep it open for ever.
	for _, pipe := range a.pipes {
		_ = pipe.SetReadDeadline(time.Now().Add(time.Second))
		defer pipe.Close()
	}
	a.copying.Wait()
	if a.Captured = captured.data; len(a.Captured) > MostCaptured {
		a.Captured, a.Failure = nil, cmp.Or(a.Failure, fmt.Sprintf("it wrote over %d MB", MostCaptured>>20))
	}
	a.Output, _ = a.output.bytes()
	return a.Report
}

const noLease = "its server was frozen, or could not reach the store"

// progress sends nothing while the last report is unread.
func (a *attempt) progress(report Report) (sent bool) {
	if !a.sending.TryLock() {
		return false
	}
	go func() {
		defer a.sending.Unlock()
		_ = a.reports.Encode(report)
	}()
	return true
}

// watch returns once the process has ended, and all that it started.
func (a *attempt) watch(process *os.Process) {
	a.Group = process.Pid
	a.progress(Report{Group: a.Group})
	exited := make(chan *os.ProcessState, 1)
	go func() {
		state, _ := process.Wait()
		exited <- state
	}()
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	var killAt, reportedAt time.Duration
	var reported int64
	for reportedAt = Now(); ; {
		select {
		case o, alive := <-a.orders:
			if a.lease = o.Lease; !alive {
				a.orders = nil
			} else if o.Stop && exited != nil && !a.Stopped {
				a.Stopped, killAt = true, Now()+grace
				signalTree(a.Group, syscall.SIGTERM, false)
			}
		case state := <-exited:
			if exited = nil; !state.Success() {
				a.Failure = cmp.Or(a.Failure, state.String())
			}
			if killAt == 0 && signalTree(a.Group, syscall.SIGTERM, true) {
				killAt = Now() + grace
			}
		case <-tick.C:
			if Now() >= reportedAt+progressEvery {
				output, total := a.output.bytes()
				if reportedAt = Now(); total > reported && a.progress(Report{Group: a.Group, Output: output}) {
					reported = total
				}
			}
		}
		if Now() >= a.lease {
			if killAt = Now(); exited != nil {
				a.Lost, a.Failure = true, noLease
			}
		}
		signal := syscall.Signal(0)
		if killAt != 0 && Now() >= killAt {
			signal = syscall.SIGKILL
		}
		if (signal != 0 || exited == nil) && !signalTree(a.Group, signal, exited == nil) && exited == nil {
			return
		}
	}
}
