package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/quietbench/quietbench/test/programs"
)

const isolatedEnv = "QUIETBENCH_LAB_ISOLATED"

// errNotIsolated is why real nodes cannot be started, or nil.
var errNotIsolated = errors.New("real nodes need lab.Isolate to be called first")

// neededPrograms are all that a lab with real nodes runs.
var neededPrograms = []string{
	"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kubectl",
	"containerd", "containerd-shim-runc-v2", "ctr", "runc", "cni-bridge", "ip", "busybox", "sysbench", "iperf3",
}

// Isolate moves the program into private network, mount and process namespaces,
// which real nodes need. There is no route out of them, so it first builds
// quietbench and fetches the lab's programs and the extra ones.
//
// Call it first in main: it runs the program again from the start, returns nil
// in that copy, and exits with the copy's code. On a machine that cannot do this it
// returns ErrUnavailable at once, and only simulated nodes can be used.
func Isolate(ctx context.Context, extraPrograms ...string) error {
	if os.Getenv(isolatedEnv) != "" && os.Getpid() == 1 {
		errNotIsolated = setUpNamespaces(ctx)
	} else {
		errNotIsolated = runIsolated(ctx, extraPrograms)
	}
	return errNotIsolated
}

// Main is a TestMain for packages that use real nodes. Where those cannot run,
// AddRealNodes says why, and the package's other tests are not affected.
func Main(m *testing.M, extraPrograms ...string) {
	_ = Isolate(context.Background(), extraPrograms...)
	os.Exit(m.Run())
}

// RequireRealNodes skips a test that needs real nodes where they cannot run.
func RequireRealNodes(t testing.TB) {
	t.Helper()
	Check(t, errNotIsolated)
}

// runIsolated returns only if the copy could not be started.
func runIsolated(ctx context.Context, extraPrograms []string) error {
	namespaces, err := newNamespaces()
	if err != nil {
		return err
	}
	probe := exec.CommandContext(ctx, "unshare", "--version")
	probe.SysProcAttr = namespaces
	if err := probe.Run(); err != nil {
		return fmt.Errorf("real nodes need root, with the right to make namespaces (%w): %w", err, ErrUnavailable)
	}
	for _, name := range slices.Concat(neededPrograms, extraPrograms) {
		if _, err := programs.Find(ctx, name); err != nil {
			return err
		}
	}
	quietbench, err := Binary(ctx)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), isolatedEnv+"=1", "QUIETBENCH_BINARY="+quietbench, "NO_PROXY=*", "no_proxy=*")
	cmd.SysProcAttr = namespaces

	// The copy is killed when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s) // It may have exited already.
		}
	}()
	_ = cmd.Wait() // Its exit code is passed on below.
	sweep()
	os.Exit(cmd.ProcessState.ExitCode()) //nolint:gocritic // Nothing deferred matters any more.
	return nil
}

func setUpNamespaces(ctx context.Context) error {
	if err := run(exec.CommandContext(ctx, "mount", "--make-rprivate", "/")); err != nil {
		return err
	}
	if err := run(exec.CommandContext(ctx, "mount", "-t", "proc", "proc", "/proc")); err != nil {
		return err
	}
	if err := ip(ctx, "link set lo up"); err != nil {
		return err
	}
	// This namespace routes between the nodes' pod networks.
	return os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0)
}

// run includes the command's output in its error.
func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, out)
	}
	return nil
}
