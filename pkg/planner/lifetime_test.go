package planner

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func hour(n int) time.Time { return time.Date(2026, 1, 1, n, 0, 0, 0, time.UTC) }

// timed was created at hour 0, and has a deadline of 2 hours and a time to live of 3.
func timed() *v1alpha1.Benchmark {
	return &v1alpha1.Benchmark{
		ObjectMeta: metav1.ObjectMeta{Generation: 1, CreationTimestamp: metav1.NewTime(hour(0))},
		Spec:       v1alpha1.BenchmarkSpec{Deadline: "2h", TTLAfterFinished: "3h"},
	}
}

func TestTheDeadlineCountsFromTheLastEdit(t *testing.T) {
	benchmark := timed()
	for _, step := range []struct {
		hour       int
		generation int64
		overdue    bool
	}{
		{hour: 1, generation: 1},
		{hour: 2, generation: 1, overdue: true},
		{hour: 3, generation: 2},
		{hour: 4, generation: 2},
		{hour: 5, generation: 2, overdue: true},
	} {
		benchmark.Generation = step.generation
		benchmark.Status.StartTime = startTimeOf(benchmark, hour(step.hour))
		if got := isOverdue(benchmark, hour(step.hour)); got != step.overdue {
			t.Errorf("%+v: overdue is %v", step, got)
		}
		setUnfinished(benchmark, v1alpha1.BenchmarkRunning, "")
	}
	setFinished(benchmark, v1alpha1.BenchmarkSucceeded, v1alpha1.ReasonCompleted, "")
	if isOverdue(benchmark, hour(9)) {
		t.Error("a Benchmark that has finished is overdue")
	}
}

func TestTheTimeToLiveCountsFromTheFinishOrALaterEdit(t *testing.T) {
	benchmark := timed()
	benchmark.Status.StartTime = startTimeOf(benchmark, hour(0))
	check := func(state string, want time.Time) {
		t.Helper()
		if got := expiryOf(benchmark); !got.Equal(want) {
			t.Errorf("%s, it expires at %v, want %v", state, got, want)
		}
	}
	check("unfinished", time.Time{})
	setFinished(benchmark, v1alpha1.BenchmarkSucceeded, v1alpha1.ReasonCompleted, "")
	benchmark.Status.Conditions[0].LastTransitionTime = metav1.NewTime(hour(1))
	check("finished", hour(4))
	benchmark.Generation++
	check("just edited", time.Time{})
	benchmark.Status.StartTime = startTimeOf(benchmark, hour(2))
	setFinished(benchmark, v1alpha1.BenchmarkSucceeded, v1alpha1.ReasonCompleted, "")
	check("edited with nothing to run", hour(5))
}
