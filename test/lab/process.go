package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/quietbench/quietbench/test/programs"
)

// processGroup is led by a shell that kills the group when its input closes,
// which also happens when we are killed. Ctrl-C does not reach the group, so
// its members can be stopped in order.
type processGroup struct {
	leader      *exec.Cmd
	leaderInput io.Closer
}

func newProcessGroup() (*processGroup, error) {
	leader := exec.Command("/bin/sh", "-c", "read -r _; kill -s KILL 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leaderInput, err := leader.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &processGroup{leader: leader, leaderInput: leaderInput}, leader.Start()
}

func (g *processGroup) kill() error {
	err := g.leaderInput.Close()
	_ = g.leader.Wait() // It kills itself too.
	return err
}

// Process is a program that the lab supervises.
type Process struct {
	// LogFile collects its stdout and stderr, across restarts.
	LogFile string

	argv  []string
	env   []string
	group *processGroup

	mu      sync.Mutex
	current *execution
}

// execution is one start of a Process.
type execution struct {
	process *os.Process
	done    chan struct{}
	err     error
}

// StartProcess runs a program until it is stopped or the lab ends. The name is for its log.
func (c *Cluster) StartProcess(name, path string, args ...string) (*Process, error) {
	return c.startProcess(name, nil, append([]string{path}, args...))
}

// StartQuietbench runs the quietbench binary, with the administrator's
// kubeconfig unless the arguments name another.
func (c *Cluster) StartQuietbench(ctx context.Context, name string, args ...string) (*Process, error) {
	path, err := Binary(ctx)
	if err != nil {
		return nil, err
	}
	return c.StartProcess(name, path, args...)
}

// StartProgram runs a program that package programs can find.
func (c *Cluster) StartProgram(ctx context.Context, program string, args ...string) (*Process, error) {
	path, err := programs.Find(ctx, program)
	if err != nil {
		return nil, err
	}
	return c.StartProcess(program, path, args...)
}

func (c *Cluster) startProcess(name string, env, argv []string) (*Process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &Process{
		LogFile: filepath.Join(c.Dir, name+".log"),
		argv:    argv,
		env:     slices.Concat(os.Environ(), []string{"KUBECONFIG=" + c.Kubeconfig}, env),
		group:   c.group,
	}
	sharesLog := func(other *Process) bool { return other.LogFile == p.LogFile }
	for n := 2; slices.ContainsFunc(c.processes, sharesLog); n++ {
		p.LogFile = filepath.Join(c.Dir, fmt.Sprintf("%s.%d.log", name, n))
	}
	if err := p.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	c.processes = append(c.processes, p)
	c.cleanups = append(c.cleanups, func() error { p.Kill(); return nil })
	return p, nil
}

var binary struct {
	sync.Mutex
	path string
}

// Binary returns the path of the quietbench binary, which it builds at most once.
func Binary(ctx context.Context) (path string, err error) {
	binary.Lock()
	defer binary.Unlock()
	if binary.path == "" {
		if path, err = programs.Quietbench(ctx); err != nil {
			return "", err
		}
		binary.path = path
	}
	return binary.path, nil
}

// Start starts the process again, unless it is running.
func (p *Process) Start() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current != nil && !closed(p.current.done) {
		return nil
	}
	log, err := os.OpenFile(p.LogFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	cmd.Env = p.env
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: p.group.leader.Process.Pid}
	if err := cmd.Start(); err != nil {
		return err
	}
	started := &execution{process: cmd.Process, done: make(chan struct{})}
	go func() {
		started.err = cmd.Wait()
		close(started.done)
	}()
	p.current = started
	return nil
}

func (p *Process) latest() *execution {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current
}

// PID is the ID of the process as last started.
func (p *Process) PID() int { return p.latest().process.Pid }

// Done is closed when the process, as last started, has exited.
func (p *Process) Done() <-chan struct{} { return p.latest().done }

// Stop sends SIGTERM and waits. It fails unless the process exits with 0 within 30 seconds.
func (p *Process) Stop() error {
	current := p.latest()
	_ = current.process.Signal(syscall.SIGTERM) // It may have exited already.
	select {
	case <-current.done:
		return current.err
	case <-time.After(30 * time.Second):
		p.Kill()
		return fmt.Errorf("%s ignored SIGTERM", p.argv[0])
	}
}

// Kill sends SIGKILL and waits.
func (p *Process) Kill() {
	current := p.latest()
	_ = current.process.Kill() // It may have exited already.
	<-current.done
}

// Restart kills the process and starts it again.
func (p *Process) Restart() error {
	p.Kill()
	return p.Start()
}

// Await is like the function Await, but fails as soon as the process exits, and quotes its log.
func (p *Process) Await(ctx context.Context, check func(context.Context) error) error {
	return p.await(ctx, Await, check)
}

// awaitFunc is Await or AwaitVM.
type awaitFunc func(ctx context.Context, check func(context.Context) error) error

func (p *Process) await(ctx context.Context, await awaitFunc, check func(context.Context) error) error {
	current := p.latest()
	var exited error
	err := await(ctx, func(ctx context.Context) error {
		if closed(current.done) {
			exited = errors.Join(errors.New("it exited"), current.err)
			return nil
		}
		return check(ctx)
	})
	if err = errors.Join(err, exited); err != nil {
		name := strings.TrimSuffix(filepath.Base(p.LogFile), ".log")
		return fmt.Errorf("waiting for %s: %w\n%s", name, err, p.Tail())
	}
	return nil
}

// Tail returns the last lines of the log.
func (p *Process) Tail() string {
	log, err := os.ReadFile(p.LogFile)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	lines = lines[max(0, len(lines)-15):]
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%.500s", line)
	}
	return strings.Join(lines, "\n")
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
