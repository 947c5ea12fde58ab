package localrun

import (
	"os/exec"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// maxRSSUnit is the unit of the peak memory that wait4 reports.
const maxRSSUnit = 1024

// shellFor starts a program through another shell. Linux counts a parent's memory towards
// the peak of its child, so no direct child of ours could show less than we use ourselves.
func shellFor(args ...string) *exec.Cmd {
	return exec.Command("/bin/sh", append([]string{"-c", `"$@"; exit`, "sh"}, args...)...)
}

// cpuTimeOf is 0 if the kernel does not tell.
func cpuTimeOf(pid int) time.Duration {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	times, _ := process.Schedstat()
	return time.Duration(times.RunningNanoseconds)
}

// adopt ends the shell in between, so that the program becomes our child.
func adopt(between *exec.Cmd) error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	if err := between.Process.Kill(); err != nil {
		return err
	}
	_, err := between.Process.Wait()
	return err
}
