package outcome

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func (r *Run) patience() time.Duration {
	return min(podPatience, max(r.Plan.Timeout(), 10*time.Second))
}

// BlockedTooLong returns the Obstacle once it has outlasted the patience.
func (r *Run) BlockedTooLong() *Verdict {
	if !r.stillBlocked() || r.Now.Sub(r.Trial.Status.BlockedSince.Time) <= r.patience() {
		return nil
	}
	return r.Obstacle
}

func (r *Run) stillBlocked() bool {
	return r.Obstacle != nil && r.Trial.Status.BlockedSince != nil && r.Trial.Status.Reason == r.Obstacle.Reason
}

// Misfit finds a pod that the matching nodes would never take.
func (r *Run) Misfit(pool *placement.Pool) *Verdict {
	for _, pod := range r.Pods {
		if pod.Spec.NodeName != "" || condition(pod, corev1.PodScheduled).Status != corev1.ConditionFalse {
			continue
		}
		request, err := placement.ParseRequest(pod, pool.Catalog)
		if err != nil {
			continue
		}
		if obstacle := placement.NewEvaluator(pool, request, r.Now).UnschedulableReason(); obstacle != "" {
			return Failed(v1alpha1.ReasonNoSuitableNode, "pod %s cannot be placed: the matching %s", pod.Name, obstacle)
		}
	}
	return nil
}
