package launch

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestWhyMeasureAgain(t *testing.T) {
	const tag, digest = "app:pr", "app@sha256:ab"
	const running, finished = v1alpha1.BenchmarkRunning, v1alpha1.BenchmarkSucceeded
	now := time.Now()
	for name, tc := range map[string]struct {
		image, serverImage string
		phase              v1alpha1.BenchmarkPhase
		// ended is when the Trial did, counted from when the Benchmark last began or finished.
		ended                     time.Duration
		outdated, hasOtherObjects bool
		want                      string
	}{
		"digests":                 {image: digest, serverImage: digest, phase: finished},
		"a tag":                   {image: tag, serverImage: digest, phase: finished, want: "digest"},
		"a tag in the server":     {image: digest, serverImage: tag, phase: finished, want: "digest"},
		"under way":               {image: tag, serverImage: tag, phase: running, ended: time.Minute},
		"under way after an edit": {image: tag, serverImage: tag, phase: running, ended: -time.Hour, want: "digest"},
		"suspended": {
			image: tag, serverImage: tag, phase: v1alpha1.BenchmarkSuspended, ended: time.Minute, want: "digest",
		},
		"a Deployment in the file": {
			image: digest, serverImage: digest, phase: finished, hasOtherObjects: true, want: "not tracked",
		},
		"the cluster's profile has changed": {
			image: digest, serverImage: digest, phase: finished, outdated: true, want: "profile",
		},
	} {
		benchmark := &v1alpha1.Benchmark{}
		benchmark.Spec.Workload.Template = fmt.Sprintf("template: {spec: {containers: [{name: c, image: %q}]}}", tc.image)
		benchmark.Spec.Workload.Server = fmt.Sprintf("containers: [{name: c, image: %q}]", tc.serverImage)
		condition := metav1.Condition{
			Type: v1alpha1.ConditionFinished, Status: metav1.ConditionFalse, LastTransitionTime: metav1.NewTime(now),
		}
		if tc.phase == finished {
			condition.Status = metav1.ConditionTrue
		}
		benchmark.Status = v1alpha1.BenchmarkStatus{Phase: tc.phase, Conditions: []metav1.Condition{condition}}
		p, err := plan.New(benchmark, plan.Inputs{})
		if err != nil {
			t.Fatal(err)
		}
		trial := p.Preview(p.Variants[0])
		trial.Status.Outcome = v1alpha1.OutcomeSucceeded
		trial.Status.EndTime = new(metav1.NewMicroTime(now.Add(tc.ended)))
		if tc.outdated {
			trial.Spec.Revision = "other"
		}
		got := whyMeasureAgain(benchmark, []v1alpha1.Trial{*trial}, p, tc.hasOtherObjects)
		if (got == "") != (tc.want == "") || !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestAReplacedBenchmarkIsNotTheSame(t *testing.T) {
	given := &v1alpha1.Benchmark{ObjectMeta: metav1.ObjectMeta{UID: "first", Generation: 1}}
	replaced := &v1alpha1.Benchmark{ObjectMeta: metav1.ObjectMeta{UID: "second", Generation: 1}}
	if err := checkSame(given, replaced); !strings.Contains(fmt.Sprint(err), "replaced by someone else") {
		t.Errorf("got %v", err)
	}
}
