package doctor

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestOnlyLastingNoiseIsAFault(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	node := func(name string, quiet metav1.ConditionStatus, lasted time.Duration) v1alpha1.BenchNode {
		return v1alpha1.BenchNode{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Status: v1alpha1.BenchNodeStatus{
				Backend: v1alpha1.BackendAgent, Heartbeat: new(metav1.NewTime(now)),
				Conditions: []metav1.Condition{{
					Type: v1alpha1.ConditionQuiet, Status: quiet, Message: "from service hog.service",
					LastTransitionTime: metav1.NewTime(now.Add(-lasted)),
				}},
			},
		}
	}
	got := describeLastingNoise([]v1alpha1.BenchNode{
		node("quiet", metav1.ConditionTrue, time.Hour),
		node("pulling", metav1.ConditionFalse, time.Minute),
		node("busy", metav1.ConditionFalse, time.Hour),
		{},
	}, now)
	if diff := cmp.Diff([]string{"busy has not been quiet for 1h0m0s: from service hog.service"}, got); diff != "" {
		t.Error(diff)
	}
}
