package outcome

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/pool/holds"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// blockedTimeout is podCreationTimeout, or the trial's timeout if that is shorter, but at least 10 seconds.
func (o *Observation) blockedTimeout() time.Duration {
	return min(podCreationTimeout, max(o.Plan.Timeout(), 10*time.Second))
}

// BlockedTooLong returns the Blocker once it has lasted too long, and otherwise nil.
func (o *Observation) BlockedTooLong() *Termination {
	if !o.stillBlocked() {
		return nil
	}
	if o.Now.Sub(o.Trial.Status.BlockedSince.Time) <= o.patience() {
		return nil
	}
	return o.Blocker
}

// patience returns how long the Blocker may last.
func (o *Observation) patience() time.Duration { return cmp.Or(o.Blocker.patience, o.blockedTimeout()) }

// stillBlocked reports whether the Trial's status already records the Blocker.
func (o *Observation) stillBlocked() bool {
	return o.Blocker != nil && o.Trial.Status.BlockedSince != nil && o.Trial.Status.Reason == o.Blocker.Reason
}

// Unschedulable returns a Blocker if the matching nodes would not take one of the pods even when free,
// or if a pod cannot join the others on the nodes that they hold.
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
		evaluator := placement.NewEvaluator(pool, request, o.Now)
		if reason := evaluator.UnschedulableReason(); reason != "" {
			return Failed(v1alpha1.ReasonNoSuitableNode, "pod %s cannot be placed: the matching %s", pod.Name, reason)
		}
		// Until a pod is bound, the extender ends such a hold by itself.
		if len(o.Nodes) > 0 && evaluator.RulesOutHeldNodes() {
			return o.ruledOut(pod, pool.HeldBy(request.Group), pool.Limits.StartDeadline)
		}
	}
	return nil
}

func (o *Observation) ruledOut(pod *corev1.Pod, held []*v1alpha1.BenchNode, startDeadline time.Duration) *Termination {
	blocker := Disturbed(v1alpha1.ReasonNodesRuledOut,
		"pod %s cannot run on its group's nodes; a placement can select nodes that suit all pods: %s",
		pod.Name, refusalOf(pod))
	// The trial's timeout is running, and would count against the variant.
	blocker.patience = min(startDeadline, o.Plan.Timeout()/2)
	for _, bench := range lo.Slice(held, 0, maxRuledOutNodes) {
		blocker.ruledOut = append(blocker.ruledOut, bench.Name)
	}
	return blocker
}

// schedulerMessage returns why the scheduler has not bound the first pod that is waiting.
func (o *Observation) schedulerMessage() string {
	for _, pod := range o.Pods {
		if holds.IsGated(pod) {
			return fmt.Sprintf("pod %s waits its turn for a held node", pod.Name)
		}
		if pod.Spec.NodeName == "" {
			return refusalOf(pod)
		}
	}
	return ""
}

func refusalOf(pod *corev1.Pod) string {
	// What the scheduler adds about preemption and claims never applies to a benchmark pod.
	message := condition(pod, corev1.PodScheduled).Message
	for _, irrelevant := range []string{" no new claims to deallocate", " preemption: "} {
		message, _, _ = strings.Cut(message, irrelevant)
	}
	return message
}
