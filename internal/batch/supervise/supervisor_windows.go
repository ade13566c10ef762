package supervise

import (
	"errors"
	"syscall"
	"time"
)

// Supported is nil where commands can be supervised.
var Supported = errors.New("batch jobs cannot be run on Windows yet, since ending a task's whole process tree has not been tested there")

// Executable fails, as nothing is supervised here.
func Executable() (string, error) { return "", Supported }

// Exists cannot tell.
func Exists(int) bool { return true }

// ProcessSpace is empty, as Exists cannot tell.
func ProcessSpace() string { return "" }

// Main does nothing.
func Main() {}

func steadyClock() time.Duration       { return 0 }
func ownSession() *syscall.SysProcAttr { return nil }
func killGroup(int)                    {}
