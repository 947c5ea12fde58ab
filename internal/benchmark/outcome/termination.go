package outcome

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Failed returns the Termination of a trial that gives no metrics.
func Failed(reason, format string, args ...any) *Termination {
	return &Termination{Outcome: v1alpha1.OutcomeFailed, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Disturbed returns the Termination of a trial that says nothing about its variant, and so is run again.
func Disturbed(reason, format string, args ...any) *Termination {
	return &Termination{Outcome: v1alpha1.OutcomeDisturbed, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Unmarked returns the Termination of a workload whose pods did not all go through the extender.
func Unmarked(detail string) *Termination {
	return Failed(v1alpha1.ReasonUnmarkedPod,
		"%s: this kind has no pod template, so its namespace needs the label %s=true", detail, v1alpha1.LabelMarkPods)
}

// Termination returns how the trial ended, or nil if it has not. Success is provisional
// until the nodes have reported their noise and the log has been parsed.
func (o *Observation) Termination() *Termination {
	var state workload.State
	var message string
	if o.Workload != nil {
		state, message = o.Plan.Kind.StateOf(o.Workload)
	}
	if state == workload.Active && o.isAboutToSucceed() {
		state = workload.Succeeded
	}
	if state == workload.Succeeded && !o.Plan.Kind.HasPodTemplates() && len(o.Pods) == 0 {
		return Unmarked("none of its pods was marked")
	}
	if broken := firstOf(o.settingFailure, o.brokenHold, o.lostContainer, o.copyOnNode, o.restart); broken != nil {
		return broken
	}
	if state == workload.Succeeded && !o.hasFailedResult() {
		return o.success()
	}
	if ended := firstOf(o.kubeletTermination, o.workloadDeadline, o.interruption, o.serverFailure); ended != nil {
		return ended
	}
	if state != workload.Active {
		message = cmp.Or(o.firstPodFailure(), message, "the workload failed")
		return Failed(v1alpha1.ReasonWorkloadFailed, "%s", message)
	}
	return firstOf(o.onlySidecarsRemain, o.cannotStart, o.timedOut)
}

// isAboutToSucceed spares each trial the second for which the Job controller collects changes to pods.
func (o *Observation) isAboutToSucceed() bool {
	pods := o.workloadPods()
	if o.Workload == nil || len(pods) != 1 || !hasSucceeded(pods[0]) {
		return false
	}
	wasStopped := pods[0].DeletionTimestamp != nil || isDisruptionTarget(pods[0])
	return !wasStopped && o.Plan.Kind.SucceedsWithItsPod(o.Workload)
}

// firstOf runs checks in order, until one finds that the trial has ended.
func firstOf(checks ...func() *Termination) *Termination {
	for _, check := range checks {
		if termination := check(); termination != nil {
			return termination
		}
	}
	return nil
}

func (o *Observation) settingFailure() *Termination {
	for _, pod := range o.Pods {
		if message := pod.Annotations[v1alpha1.AnnotationSettingFailed]; message != "" {
			return Failed(v1alpha1.ReasonSettingFailed, "%s", message)
		}
		if pod.Status.Reason == "SysctlForbidden" {
			return Failed(v1alpha1.ReasonSettingFailed, "node %s: %s", pod.Spec.NodeName, pod.Status.Message)
		}
	}
	return nil
}

func (o *Observation) interruption() *Termination {
	workloadGone := o.Workload == nil || o.Workload.GetDeletionTimestamp() != nil
	if o.Trial.Status.Workload != nil && workloadGone {
		return Disturbed(v1alpha1.ReasonInterrupted, "the workload was deleted")
	}
	if o.Trial.Status.StartTime != nil && len(o.Nodes) == 0 {
		return Disturbed(v1alpha1.ReasonInterrupted, "the pods were deleted")
	}
	for _, pod := range o.Pods {
		// A controller deletes the other pods once one has failed or succeeded. That is no interruption.
		deleted := pod.DeletionTimestamp != nil && o.firstPodFailure() == "" && !slices.ContainsFunc(o.Pods, hasSucceeded)
		if deleted || isDisruptionTarget(pod) {
			return Disturbed(v1alpha1.ReasonInterrupted, "pod %s was deleted or evicted", pod.Name)
		}
	}
	return nil
}

func hasSucceeded(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodSucceeded }

func (o *Observation) serverFailure() *Termination {
	server := o.Server()
	if server == nil {
		return nil
	}
	switch {
	case server.Status.Phase == corev1.PodFailed:
		return Failed(v1alpha1.ReasonServerFailed, "%s", failureOf(server))
	case server.Status.Phase == corev1.PodSucceeded && o.Workload == nil:
		return Failed(v1alpha1.ReasonServerFailed, "the server ended before the workload could start")
	}
	return nil
}

func (o *Observation) firstPodFailure() string {
	for _, pod := range o.Pods {
		if failure := failureOf(pod); failure != "" && pod.DeletionTimestamp == nil {
			return failure
		}
	}
	return ""
}

func failureOf(pod *corev1.Pod) string {
	for _, container := range statusesOf(pod) {
		if ended := container.State.Terminated; ended != nil && ended.ExitCode != 0 {
			return "container " + container.Name + " " + describeExit(ended)
		}
	}
	if pod.Status.Phase == corev1.PodFailed {
		return fmt.Sprintf("pod %s failed: %s", pod.Name, cmp.Or(pod.Status.Message, pod.Status.Reason))
	}
	return ""
}

func describeExit(ended *corev1.ContainerStateTerminated) string {
	return fmt.Sprintf("exited with %d (%s)", ended.ExitCode, cmp.Or(ended.Message, ended.Reason))
}

func (o *Observation) cannotStart() *Termination {
	for _, pod := range o.Pods {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if waiting := container.State.Waiting; waiting != nil && o.isFatalWait(pod, container) {
				return Failed(v1alpha1.ReasonWorkloadFailed,
					"container %s cannot start: %s: %s", container.Name, waiting.Reason, waiting.Message)
			}
		}
	}
	return nil
}

// isFatalWait reports whether a container's reason to wait is permanent, or has lasted too long.
func (o *Observation) isFatalWait(pod *corev1.Pod, container corev1.ContainerStatus) bool {
	switch container.State.Waiting.Reason {
	case "InvalidImageName", "ErrImageNeverPull":
		return true
	case "CreateContainerConfigError", "CreateContainerError":
		return o.hasRunLongerThan(containerStartTimeout)
	}
	return o.pullFailedAgain(pod, container) && o.hasRunLongerThan(containerStartTimeout)
}

func (o *Observation) hasRunLongerThan(limit time.Duration) bool {
	started := o.Trial.Status.StartTime
	return started != nil && o.activeSince(started.Time) > limit
}

func (o *Observation) timedOut() *Termination {
	if timeout := o.Plan.Timeout(); o.hasRunLongerThan(timeout) {
		return Failed(v1alpha1.ReasonTimeout, "the trial had not ended after %s%s", timeout, o.timeoutCause())
	}
	if o.Workload == nil || len(o.workloadPods()) > 0 {
		return nil
	}
	timeout := o.blockedTimeout()
	if o.activeSince(o.Workload.GetCreationTimestamp().Time) <= timeout {
		return nil
	}
	if refused := o.creationRefused(); refused != nil {
		return refused
	}
	if !o.Plan.Kind.HasPodTemplates() {
		return Unmarked(fmt.Sprintf("no marked pod appeared in %s", timeout))
	}
	return Failed(v1alpha1.ReasonWorkloadRefused, "no pod appeared in %s: see kubectl events for a quota or "+
		"an admission policy that refuses it, and check that its controller runs", timeout)
}

// timeoutCause ends the message of a trial that timed out before all its pods had started, and is otherwise "".
func (o *Observation) timeoutCause() string {
	if blocker := o.StartBlocker(); blocker != nil {
		return ": " + blocker.Message
	}
	for _, pod := range o.Pods {
		if message := o.podStartMessage(pod); message != "" {
			return ": " + message
		}
	}
	return ""
}
