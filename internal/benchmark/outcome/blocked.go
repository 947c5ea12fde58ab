package outcome

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// blockedTimeout is podCreationTimeout, or the trial's timeout if that is shorter, but at least 10 seconds.
func (o *Observation) blockedTimeout() time.Duration {
	return min(podCreationTimeout, max(o.Plan.Timeout(), 10*time.Second))
}

// BlockedTooLong returns the Blocker once it has lasted longer than blockedTimeout, and otherwise nil.
func (o *Observation) BlockedTooLong() *Termination {
	if !o.stillBlocked() || o.Now.Sub(o.Trial.Status.BlockedSince.Time) <= o.blockedTimeout() {
		return nil
	}
	return o.Blocker
}

// stillBlocked reports whether the Trial's status already records the Blocker.
func (o *Observation) stillBlocked() bool {
	return o.Blocker != nil && o.Trial.Status.BlockedSince != nil && o.Trial.Status.Reason == o.Blocker.Reason
}

// Unschedulable returns a Blocker if the matching nodes would not take one of the pods even when free.
func (o *Observation) Unschedulable(pool *placement.Pool) *Termination {
	for _, pod := range o.Pods {
		refused := pod.Spec.NodeName == "" && condition(pod, corev1.PodScheduled).Status == corev1.ConditionFalse
		if !refused {
			continue
		}
		request, err := placement.ParseRequest(pod, pool.Catalog)
		if err != nil {
			continue
		}
		if reason := placement.NewEvaluator(pool, request, o.Now).UnschedulableReason(); reason != "" {
			return Failed(v1alpha1.ReasonNoSuitableNode, "pod %s cannot be placed: the matching %s", pod.Name, reason)
		}
	}
	return nil
}

// schedulerMessage returns why the scheduler has not bound the first pod that is waiting.
func (o *Observation) schedulerMessage() string {
	for _, pod := range o.Pods {
		if pod.Spec.NodeName == "" {
			// What the scheduler adds about preemption and claims never applies to a benchmark pod.
			message := condition(pod, corev1.PodScheduled).Message
			for _, irrelevant := range []string{" no new claims to deallocate", " preemption: "} {
				message, _, _ = strings.Cut(message, irrelevant)
			}
			return message
		}
	}
	return ""
}
