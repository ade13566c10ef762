//go:build unix && !linux

package supervise

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Executable is this program's file.
func Executable() (string, error) { return os.Executable() }

// ProcessSpace is empty, which leaves the host's name to go by.
func ProcessSpace() string { return "" }

func steadyClock() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now)
	return time.Duration(now.Nano())
}

func adoptOrphans() {}

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// signalTree reaches only the processes that have stayed in the command's group.
func signalTree(group int, signal syscall.Signal, _ bool) bool { return signalGroup(group, signal) }
