package progress

import (
	"strings"
	"testing"
	"time"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func running(finished int32) State {
	counts := v1alpha1.TrialCounts{Expected: 10, Succeeded: finished}
	return State{Name: "tcp", Status: v1alpha1.BenchmarkStatus{Phase: v1alpha1.BenchmarkRunning, Trials: counts}}
}

func TestALogGetsALineForEachChangeWithTheTimeLeft(t *testing.T) {
	var out strings.Builder
	display := New(&out)
	last := running(4)
	last.SoFar = "new +1.0%"
	last.Status.Message = "no node."
	for i, state := range []State{running(2), running(2), last} {
		display.Update(state, time.Unix(int64(10*i), 0))
	}
	want := "tcp: 2/10 trials\ntcp: 4/10 trials, about 1m0s left; so far: new +1.0%; waiting: no node.\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestATerminalIsRedrawnFromTheFirstLine(t *testing.T) {
	var out strings.Builder
	display := &Display{out: &out, columns: 61}
	state := running(2)
	state.Status.Message = strings.Repeat("x", 70)
	display.Update(state, time.Unix(0, 0))
	lines := strings.Count(out.String(), "\n")
	out.Reset()
	display.Update(running(2), time.Unix(1, 0))
	if up := strings.Count(out.String(), "\x1b[A"); lines != 3 || up != lines {
		t.Errorf("after %d lines it went up by %d", lines, up)
	}
}
