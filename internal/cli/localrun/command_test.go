package localrun

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func mustRun(t *testing.T, text string, timeout time.Duration) *endedCommand {
	t.Helper()
	ended, err := shellCommand{text: text}.run(t.Context(), timeout)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { ended.log.Close() })
	return ended
}

func TestHowACommandEnds(t *testing.T) {
	for text, want := range map[string]struct{ message, log string }{
		"echo out; echo err >&2; echo more >/dev/stdout": {log: "out\nerr\nmore\n"},
		`echo $# "$1"; cat`:    {log: "0 \n"},
		"echo oops; exit 3":    {message: "exited with 3", log: "oops\n"},
		"kill -KILL $$":        {message: "ended by a signal"},
		"if":                   {message: "exited with"},
		"echo >&3 || echo >&4": {message: "exited with"},
	} {
		ended := mustRun(t, text, time.Minute)
		succeeded := ended.termination.Outcome == v1alpha1.OutcomeSucceeded
		if succeeded != (want.message == "") || !strings.Contains(ended.termination.Message, want.message) {
			t.Errorf("%s: got %+v", text, ended.termination)
		}
		if log := ended.log.tail(100); want.log != "" && log != want.log {
			t.Errorf("%s: the log is %q", text, log)
		}
	}
}

func TestACommandThatIgnoresItsTimeoutIsKilled(t *testing.T) {
	if end := mustRun(t, "trap '' INT; sleep 600", 100*time.Millisecond).termination; end.Reason != v1alpha1.ReasonTimeout {
		t.Errorf("got %+v", end)
	}
}

func TestThePeakMemoryIsTheCommandsOwn(t *testing.T) {
	const mebibyte = 1 << 20
	ballast := strings.Repeat("x", 100*mebibyte)
	small := mustRun(t, "true", time.Minute).peakBytes
	large := mustRun(t, "dd if=/dev/zero of=/dev/null bs=52428800 count=1; true", time.Minute).peakBytes
	if small > 20*mebibyte || large < 50*mebibyte || large > 70*mebibyte {
		t.Errorf("beside our %d bytes, got %d for nothing and %d for 50 MiB", len(ballast), small, large)
	}
}

func awaitGone(t *testing.T, pidText string) {
	t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(pidText))
	if err != nil {
		t.Fatal(err)
	}
	isGone := func(context.Context) (bool, error) { return syscall.Kill(pid, 0) != nil, nil }
	if wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, 30*time.Second, true, isGone) != nil {
		t.Errorf("process %d is still there", pid)
	}
}

func TestWhatACommandLeavesRunningIsEnded(t *testing.T) {
	// With job control, a job gets a process group of its own.
	for _, text := range []string{"sleep 600 & echo $!", "bash -c 'set -m; sleep 600 & echo $!'"} {
		awaitGone(t, mustRun(t, text, time.Minute).log.tail(100))
	}
}

func TestAnInterruptEndsTheCommandAndItsChildren(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "pid")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	pids := make(chan []byte, 1)
	go func() {
		pid, _ := os.ReadFile(fifo)
		pids <- pid
		interrupt()
	}()
	command := shellCommand{text: `sleep 600 & echo $! >"$FIFO"; wait`, env: []string{"FIFO=" + fifo}}
	if _, err := command.run(ctx, time.Hour); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	awaitGone(t, string(<-pids))
}
