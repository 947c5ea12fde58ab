package outcome

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// The kubelet's reasons in a pod's status.
const (
	podEvicted          = "Evicted"
	podDeadlineExceeded = "DeadlineExceeded"
)

// ownUsePhrases are in the kubelet's message if it evicts a pod that uses more than its request
// or its limit. Nothing else in a pod's status says so. See pkg/kubelet/eviction/helpers.go.
var ownUsePhrases = []string{" was using ", " exceeds the ", " exceeded its "}

// restart ends a trial in which a container has started twice. Its log and its times are those of the last start.
func (o *Observation) restart() *Termination {
	for _, pod := range o.Pods {
		for _, container := range statusesOf(pod) {
			if container.RestartCount == 0 {
				continue
			}
			message := "container " + container.Name + " in pod " + pod.Name + " restarted"
			if last := container.LastTerminationState.Terminated; last != nil {
				message += " after it " + describeExit(last)
			}
			if o.injected(pod, container.Name) {
				return Disturbed(v1alpha1.ReasonInterrupted, "injected %s", message)
			}
			return Failed(v1alpha1.ReasonRestarted, "%s", message)
		}
	}
	return nil
}

// kubeletTermination ends a trial with a pod that the kubelet has evicted, or stopped at its deadline.
func (o *Observation) kubeletTermination() *Termination {
	for _, pod := range o.Pods {
		message := strings.TrimSpace(pod.Status.Message)
		switch pod.Status.Reason {
		case podDeadlineExceeded:
			return Failed(v1alpha1.ReasonDeadlineExceeded, "pod %s ran longer than its activeDeadlineSeconds", pod.Name)
		case podEvicted:
			if slices.ContainsFunc(ownUsePhrases, func(phrase string) bool { return strings.Contains(message, phrase) }) {
				return Failed(v1alpha1.ReasonEvicted, "pod %s was evicted for its own use: %s", pod.Name, message)
			}
			return Disturbed(v1alpha1.ReasonInterrupted, "pod %s was evicted: %s", pod.Name, message)
		}
	}
	return nil
}

// workloadDeadline ends a trial whose workload has been stopped at its activeDeadlineSeconds. It goes by
// the time, because a Job's controller deletes the pods before it gives the reason in the Job's status.
func (o *Observation) workloadDeadline() *Termination {
	if o.Workload == nil || o.Workload.GetDeletionTimestamp() != nil {
		return nil
	}
	deadline := o.Plan.Kind.Deadline(o.Workload)
	if deadline == 0 || o.activeSince(o.Workload.GetCreationTimestamp().Time) < deadline {
		return nil
	}
	state, _ := o.Plan.Kind.StateOf(o.Workload)
	stopped := state == workload.Failed || o.interruption() != nil
	hasOtherCause := o.firstPodFailure() != "" || slices.ContainsFunc(o.Pods, isDisruptionTarget)
	if !stopped || hasOtherCause {
		return nil
	}
	kind := o.Plan.Kind.GVK.Kind
	if o.Trial.Status.StartTime == nil && len(o.Nodes) == 0 {
		return Disturbed(v1alpha1.ReasonInterrupted,
			"the %s's activeDeadlineSeconds (%s) passed while it waited for a node: use spec.timeout", kind, deadline)
	}
	return Failed(v1alpha1.ReasonDeadlineExceeded,
		"the %s was active longer than its activeDeadlineSeconds (%s)", kind, deadline)
}

func isDisruptionTarget(pod *corev1.Pod) bool {
	return condition(pod, corev1.DisruptionTarget).Status == corev1.ConditionTrue
}
