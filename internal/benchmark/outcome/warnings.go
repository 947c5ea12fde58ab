package outcome

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// usualStartTime is how long a step of the start may take before the status mentions it.
	usualStartTime = 5 * time.Second
	// warningLifetime is how long a kubelet's warning counts. It repeats a failed mount about every two minutes.
	warningLifetime = 3 * time.Minute
)

// Warning is an Event of that type about a trial's pod, its workload, or an object in between.
type Warning struct {
	// Kind and UID are those of the object.
	Kind            string
	UID             types.UID
	Reason, Message string
	LastSeen        time.Time
}

// podSetupFailures are the reasons of the Events that say why a pod on a node cannot start any container.
var podSetupFailures = []string{
	"FailedAttachVolume", "FailedCreatePodContainer", "FailedCreatePodSandBox", "FailedMapVolume", "FailedMount",
	"FailedPrepareDynamicResources", "NetworkNotReady",
}

// unusableClaim matches the scheduler's messages about a claim that keeps a pod off every node.
var unusableClaim = regexp.MustCompile(`persistentvolumeclaim "[^"]+" (not found|is being deleted|bound to non-exist)` +
	`|unbound immediate PersistentVolumeClaims|waiting for ephemeral volume controller|could not find ResourceClaim`)

// StartBlocker returns a Blocker if Kubernetes reports that it cannot create, schedule or set up one of the pods.
func (o *Observation) StartBlocker() *Termination {
	// The status must go on recording a queue or a back-off.
	if o.queueMessage() != "" || o.pullMessage() != "" {
		return nil
	}
	return firstOf(o.creationRefused, o.claimUnusable, o.podSetupFailing)
}

func (o *Observation) creationRefused() *Termination {
	if o.Workload == nil {
		return nil
	}
	warning, found := o.lastWarning(func(w Warning) bool {
		// Controllers write FailedCreate, FailedCreatePod or JobCreationFailed.
		isRefusal := w.Kind != "Pod" && strings.Contains(w.Reason, "Failed") && strings.Contains(w.Reason, "Creat")
		return isRefusal && !w.LastSeen.Before(o.Workload.GetCreationTimestamp().Time)
	})
	createdSince := func(pod *corev1.Pod) bool { return !pod.CreationTimestamp.Time.Before(warning.LastSeen) }
	if !found || slices.ContainsFunc(o.workloadPods(), createdSince) {
		return nil
	}
	return Failed(v1alpha1.ReasonWorkloadRefused, "the %s cannot create a pod: %s", warning.Kind, warning.Message)
}

func (o *Observation) claimUnusable() *Termination {
	for _, pod := range o.Pods {
		if pod.Spec.NodeName == "" && unusableClaim.MatchString(refusalOf(pod)) {
			return Failed(v1alpha1.ReasonWorkloadRefused, "pod %s waits for a claim: %s", pod.Name, refusalOf(pod))
		}
	}
	return nil
}

func (o *Observation) podSetupFailing() *Termination {
	for _, pod := range o.Pods {
		warning, found := o.podSetupWarning(pod)
		if found && o.Now.Sub(warning.LastSeen) <= warningLifetime {
			return Failed(v1alpha1.ReasonWorkloadFailed, "pod %s cannot start: %s: %s",
				pod.Name, warning.Reason, warning.Message)
		}
	}
	return nil
}

// podSetupWarning returns the last warning about a pod's volumes or network, unless the pod has got past those.
func (o *Observation) podSetupWarning(pod *corev1.Pod) (Warning, bool) {
	if !isBeingSetUp(pod) || condition(pod, corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue {
		return Warning{}, false
	}
	return o.lastWarning(func(w Warning) bool { return w.UID == pod.UID && slices.Contains(podSetupFailures, w.Reason) })
}

// isBeingSetUp reports whether a pod has a node, and the kubelet has neither started nor failed to start a container.
func isBeingSetUp(pod *corev1.Pod) bool {
	return pod.Spec.NodeName != "" && !hasEnded(pod) && lo.EveryBy(statusesOf(pod), isBeingCreated)
}

func hasEnded(pod *corev1.Pod) bool { return hasSucceeded(pod) || pod.Status.Phase == corev1.PodFailed }

func isBeingCreated(container corev1.ContainerStatus) bool {
	waiting := container.State.Waiting
	return waiting != nil && (waiting.Reason == "ContainerCreating" || waiting.Reason == "PodInitializing")
}

func (o *Observation) lastWarning(matches func(Warning) bool) (Warning, bool) {
	matching := lo.Filter(o.Warnings, func(w Warning, _ int) bool { return matches(w) })
	if len(matching) == 0 {
		return Warning{}, false
	}
	return slices.MaxFunc(matching, func(a, b Warning) int {
		return cmp.Or(a.LastSeen.Compare(b.LastSeen), strings.Compare(a.Message, b.Message))
	}), true
}

// startMessage says what has not started though it should have by now, or is "".
func (o *Observation) startMessage() string {
	for _, pod := range o.Pods {
		if message := o.podStartMessage(pod); message != "" {
			return message
		}
	}
	if o.Workload != nil && len(o.workloadPods()) == 0 {
		if o.activeSince(o.Workload.GetCreationTimestamp().Time) > usualStartTime {
			return fmt.Sprintf("the %s has no pod yet%s", o.Plan.Kind.GVK.Kind, endsAfter(o.blockedTimeout()))
		}
	}
	return ""
}

func (o *Observation) podStartMessage(pod *corev1.Pod) string {
	if pod.Spec.NodeName == "" || hasEnded(pod) {
		return ""
	}
	for _, container := range statusesOf(pod) {
		if waiting := container.State.Waiting; waiting != nil && !isBeingCreated(container) {
			return fmt.Sprintf("container %s in pod %s has not started: %s: %s",
				container.Name, pod.Name, waiting.Reason, waiting.Message)
		}
	}
	if warning, found := o.podSetupWarning(pod); found {
		return fmt.Sprintf("pod %s has not started: %s: %s", pod.Name, warning.Reason, warning.Message)
	}
	if o.Now.Sub(condition(pod, corev1.PodScheduled).LastTransitionTime.Time) <= usualStartTime {
		return ""
	}
	if isBeingSetUp(pod) {
		return fmt.Sprintf("pod %s has not started: ContainerCreating on node %s", pod.Name, pod.Spec.NodeName)
	}
	if isServer(pod) && o.Workload == nil && o.ServerAddress() == "" {
		return fmt.Sprintf("the server's pod %s is not ready: %s", pod.Name, condition(pod, corev1.PodReady).Message)
	}
	return ""
}

func endsAfter(limit time.Duration) string {
	return fmt.Sprintf(" (the trial ends if this lasts %s)", limit)
}
