package benchnode

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestATunedNodeIsRestoredOnlyIfItsBackendSaysSo(t *testing.T) {
	const generation = 5
	restoredWithRun := func(phase v1alpha1.RunPhase) v1alpha1.BenchNodeStatus {
		return v1alpha1.BenchNodeStatus{
			Conditions: []metav1.Condition{{Type: v1alpha1.ConditionRestored, Status: metav1.ConditionTrue}},
			Run:        &v1alpha1.RunStatus{Phase: phase},
		}
	}
	for name, c := range map[string]struct {
		tuned  bool
		status v1alpha1.BenchNodeStatus
		want   bool
	}{
		"never tuned, and no agent":         {want: true},
		"tuned, and the agent is silent":    {tuned: true},
		"the agent stopped while preparing": {tuned: true, status: restoredWithRun(v1alpha1.RunPreparing)},
		"the agent interrupted the run":     {tuned: true, status: restoredWithRun(v1alpha1.RunInterrupted), want: true},
		"the agent closed the run":          {tuned: true, status: restoredWithRun(v1alpha1.RunClosed), want: true},
		"the agent has answered the release": {
			tuned: true, status: v1alpha1.BenchNodeStatus{ObservedGeneration: generation}, want: true,
		},
	} {
		bench := &v1alpha1.BenchNode{
			ObjectMeta: metav1.ObjectMeta{Generation: generation},
			Spec:       v1alpha1.BenchNodeSpec{Hold: &v1alpha1.Hold{Releasing: true, Tuned: c.tuned}},
			Status:     c.status,
		}
		if got := Restored(bench, time.Time{}); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
