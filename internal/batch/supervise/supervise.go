// Package supervise runs each command under a small process of its own, which ends the command's whole process tree when
// it is told to, when its server dies, and when its server stops renewing its lease.
package supervise

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// Argument must lead the program to Main, when it has no other.
const Argument = "supervise-a-task"

// Command is what to run.
type Command struct {
	Arguments, Environment []string
	Dir                    string
	// Capture keeps standard output whole and apart from the rest.
	Capture bool
}

// Report is what has become of a command.
type Report struct {
	// Output is the start and end of what it has written, and Captured its standard output if that was asked for.
	Output, Captured []byte
	Ended            bool
	// Failure is empty for the exit status 0.
	Failure string
	// Stopped is set if it was ended on request, and Lost if that was for want of a lease or a supervisor.
	Stopped, Lost bool
	// Group is its process group.
	Group int
}

// An order goes from the server to a supervisor.
type order struct {
	Start *Command
	Stop  bool
	// Lease is when, on the machine's steady clock, the command must be dead.
	Lease time.Duration
}

// Lease is how long a server's commands may go on without word from it.
type Lease struct {
	until   atomic.Int64
	revoked atomic.Bool
}

// Now reads a clock that all processes of this machine share, and that nobody sets.
func Now() time.Duration { return steadyClock() }

// Extend moves the lease's end to a time on that clock.
func (l *Lease) Extend(until time.Duration) { l.until.Store(int64(until)) }

// Expired reports whether the lease has run out.
func (l *Lease) Expired() bool { return Now() >= l.end() }

// Revoke ends the lease for good, whatever extension is on its way.
func (l *Lease) Revoke() { l.revoked.Store(true) }

// Revoked reports whether Revoke has been called.
func (l *Lease) Revoked() bool { return l.revoked.Load() }

func (l *Lease) end() time.Duration {
	if l.Revoked() {
		return 0
	}
	return time.Duration(l.until.Load())
}

const (
	renewal = time.Second
	// idleFor is how long a supervisor waits for another command. Starting one costs several times a short command.
	idleFor = 30 * time.Second
)

// Pool lends each command a supervisor. Its zero value is ready, and safe for concurrent use.
type Pool struct {
	mutex sync.Mutex
	idle  []*supervisor
}

type supervisor struct {
	process *exec.Cmd
	input   io.Closer
	orders  *gob.Encoder
	reports chan Report
	since   time.Time
}

func startSupervisor() (*supervisor, error) {
	self, err := Executable()
	if err != nil {
		return nil, err
	}
	s := &supervisor{process: exec.Command(self, Argument), reports: make(chan Report)}
	s.process.Env, s.process.Stderr, s.process.SysProcAttr = []string{"GOMAXPROCS=1"}, os.Stderr, ownSession()
	s.process.Args[0] = os.Args[0]
	input, inputErr := s.process.StdinPipe()
	output, outputErr := s.process.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, s.process.Start()); err != nil {
		return nil, err
	}
	s.input, s.orders = input, gob.NewEncoder(input)
	go func() {
		defer close(s.reports)
		for decoder := gob.NewDecoder(output); ; {
			var report Report
			if decoder.Decode(&report) != nil {
				_ = s.process.Wait()
				return
			}
			s.reports <- report
		}
	}()
	return s, nil
}

func (p *Pool) take() (*supervisor, error) {
	p.mutex.Lock()
	for len(p.idle) > 0 {
		s := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		select {
		case <-s.reports: // It has been killed.
		default:
			p.mutex.Unlock()
			return s, nil
		}
	}
	p.mutex.Unlock()
	return startSupervisor()
}

// Trim dismisses the supervisors that have long been idle, or all that are.
func (p *Pool) Trim(all bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for len(p.idle) > 0 && (all || time.Since(p.idle[0].since) > idleFor) {
		_ = p.idle[0].input.Close()
		p.idle = p.idle[1:]
	}
}

// Run runs a command until it ends or the context does, and returns once none of its processes is left.
// Progress is called now and then with its output so far.
func (p *Pool) Run(ctx context.Context, command Command, lease *Lease, progress func(output []byte)) Report {
	if ctx.Err() != nil {
		return Report{Ended: true, Stopped: true}
	}
	s, err := p.take()
	if err != nil {
		return Report{Failure: fmt.Sprint("its supervisor could not be started: ", err)}
	}
	// If an order cannot be sent, the reports end.
	send := func(o order) { o.Lease = lease.end(); _ = s.orders.Encode(o) }
	send(order{Start: &command})
	renew := time.NewTicker(renewal)
	defer renew.Stop()
	var latest Report
	for stop := ctx.Done(); ; {
		select {
		case <-stop:
			stop = nil
			send(order{Stop: true})
		case <-renew.C:
			send(order{})
		case report, alive := <-s.reports:
			switch {
			case !alive:
				killGroup(latest.Group)
				return Report{Output: latest.Output, Lost: true, Failure: "its supervisor was killed"}
			case report.Ended:
				p.mutex.Lock()
				s.since, p.idle = time.Now(), append(p.idle, s)
				p.mutex.Unlock()
				return report
			case len(report.Output) > 0:
				progress(report.Output)
			}
			latest = report
		}
	}
}
