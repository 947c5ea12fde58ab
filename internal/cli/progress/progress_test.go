package progress

import (
	"strings"
	"testing"
	"time"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestALogGetsALineForEachChangeWithTheTimeLeft(t *testing.T) {
	var out strings.Builder
	display, benchmark := New(&out), &v1alpha1.Benchmark{}
	benchmark.Name = "tcp"
	for i, finished := range []int32{2, 2, 4} {
		benchmark.Status = v1alpha1.BenchmarkStatus{Phase: v1alpha1.BenchmarkRunning, Trials: v1alpha1.TrialCounts{Expected: 10, Succeeded: finished}}
		display.Update(benchmark, time.Unix(int64(10*i), 0))
	}
	if want := "tcp: 2/10 trials\ntcp: 4/10 trials, about 1m0s left\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
