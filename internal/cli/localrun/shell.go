package localrun

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// gatedScript reports its process ID, and waits for a line before it runs the command.
// So the time to start a shell is not part of the command's.
const gatedScript = `echo $$ >&3; read -r _ <&4 || exit; exec 3>&- 4<&-; eval "shift; $1"`

// shell is a child process that is ready to run its command.
type shell struct {
	pid int
	// session is that of the shell and all that it starts. Some programs, such as timeout, make their own group.
	session int
	gate    *os.File
}

// shellExit is how a shell ended, and what it used.
type shellExit struct {
	status   syscall.WaitStatus
	usage    syscall.Rusage
	duration time.Duration
	// startup is the CPU time that the shell had used before its command.
	startup time.Duration
}

// startShell gives the command no input, and joins its output and its errors as a pod's log does.
func startShell(command shellCommand, output *os.File) (*shell, error) {
	pidReader, pidWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer pidReader.Close()
	defer pidWriter.Close()
	gateReader, gate, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer gateReader.Close()

	cmd := shellFor("/bin/sh", "-c", gatedScript, "sh", command.text)
	cmd.Env = append(os.Environ(), command.env...)
	cmd.Stdout = output
	cmd.Stderr = output
	cmd.ExtraFiles = []*os.File{pidWriter, gateReader}
	// Without a terminal, a command that asks for a password fails at once and does not hang.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, gate.Close())
	}
	pidWriter.Close()
	sh := &shell{session: cmd.Process.Pid, gate: gate}
	if err := sh.takeOver(cmd, pidReader); err != nil {
		sh.endChildren()
		return nil, err
	}
	return sh, nil
}

// takeOver learns the gated shell's process ID, and makes that shell ours to wait for.
func (s *shell) takeOver(cmd *exec.Cmd, pidReader *os.File) error {
	if _, err := fmt.Fscanln(pidReader, &s.pid); err != nil {
		return err
	}
	return adopt(cmd)
}

// runUntil lets the command run, and waits for it. If the context ends first, it interrupts and then kills it.
func (s *shell) runUntil(ctx context.Context) (shellExit, error) {
	exited := make(chan struct{})
	defer close(exited)
	defer context.AfterFunc(ctx, func() { s.stop(exited) })()

	exit := shellExit{startup: cpuTimeOf(s.pid)}
	started := time.Now()
	// If this fails the shell has been ended, which its status shows.
	_, _ = s.gate.WriteString("\n")
	err := waitFor(s.pid, &exit.status, &exit.usage)
	exit.duration = time.Since(started)
	return exit, err
}

func (s *shell) stop(exited <-chan struct{}) {
	s.signal(syscall.SIGINT)
	select {
	case <-exited:
	case <-time.After(stopTimeout):
		s.signal(syscall.SIGKILL)
	}
}

// signal returns the processes of the session that it has reached. It cannot reach those of another user.
func (s *shell) signal(signal syscall.Signal) []int {
	pids, err := process.Pids()
	if err != nil {
		pids = []int32{int32(s.pid)}
	}
	var reached []int
	for _, pid := range pids {
		session, err := unix.Getsid(int(pid))
		if err == nil && session == s.session && syscall.Kill(int(pid), signal) == nil {
			reached = append(reached, int(pid))
		}
	}
	return reached
}

// endChildren kills what is left of the session, which would disturb the next run.
func (s *shell) endChildren() {
	// A process can start another before it is killed, and becomes ours to wait for only once its parent has gone.
	const maxRounds = 100
	s.gate.Close()
	for range maxRounds {
		killed := s.signal(syscall.SIGKILL)
		if len(killed) == 0 {
			return
		}
		for _, pid := range killed {
			_ = waitFor(pid, nil, nil)
		}
	}
}

func waitFor(pid int, status *syscall.WaitStatus, usage *syscall.Rusage) error {
	for {
		if _, err := syscall.Wait4(pid, status, 0, usage); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}
