//go:build !linux

package localrun

import (
	"os/exec"
	"time"
)

// maxRSSUnit is the unit of the peak memory that wait4 reports on macOS.
const maxRSSUnit = 1

func shellFor(args ...string) *exec.Cmd { return exec.Command(args[0], args[1:]...) }

// cpuTimeOf is known on Linux only.
func cpuTimeOf(int) time.Duration { return 0 }

// adopt leaves the waiting to us. The program is our child already.
func adopt(program *exec.Cmd) error { return program.Process.Release() }
