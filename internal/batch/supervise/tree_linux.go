package supervise

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Executable is this very program, even after an upgrade has replaced its file.
func Executable() (string, error) { return "/proc/" + strconv.Itoa(os.Getpid()) + "/exe", nil }

// ProcessSpace is the same for processes to which a process id means the same.
func ProcessSpace() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return strings.TrimSpace(string(boot)) + namespace
}

// This clock goes on while the machine is suspended.
func steadyClock() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now)
	return time.Duration(now.Nano())
}

// adoptOrphans keeps every process that a command starts below this one, even a daemon.
func adoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// signalTree signals every process below this one, and reports whether there was any.
// Once the command has been waited for, it reaps the rest.
func signalTree(_ int, signal syscall.Signal, waited bool) bool {
	for waited {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			return false
		}
		waited = pid > 0
	}
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			// The state and the parent follow the name, which is in brackets and may hold anything.
			stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
			if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 1 {
				parent, _ := strconv.Atoi(fields[1])
				children[parent] = append(children[parent], pid)
			}
		}
	}
	for below := children[os.Getpid()]; len(below) > 0; below = append(below[1:], children[below[0]]...) {
		_ = syscall.Kill(below[0], signal)
	}
	return true
}
