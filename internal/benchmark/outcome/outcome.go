// Package outcome judges one run from what the cluster shows: whether it has
// ended, and whether it deserves a number. It is pure; the planner fetches
// the objects and writes the status.
package outcome

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/benchmark/workload"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// podPatience is how long a workload's controller may take to make a pod, and how long an Obstacle may last.
	podPatience = 5 * time.Minute
	// startPatience is how long a container may fail to be pulled or configured.
	startPatience = time.Minute
)

// Run is a trial and all that belongs to it, at one moment.
type Run struct {
	Trial *v1alpha1.Trial
	Plan  *plan.Plan
	// Workload is nil before it is made, and after it is deleted.
	Workload *unstructured.Unstructured
	// Pods are the workload's and the server, in name order.
	Pods []*corev1.Pod
	// Nodes has those that the pods were bound to, in name order.
	Nodes []Node
	Now   time.Time
	// Obstacle keeps the run from starting now. It becomes the verdict if it lasts.
	Obstacle *Verdict
}

// Node is a node that a pod was bound to. Either object is nil if it is gone.
type Node struct {
	Name   string
	Object *corev1.Node
	Bench  *v1alpha1.BenchNode
}

// Verdict is how a run ended.
type Verdict struct {
	Outcome         v1alpha1.Outcome
	Reason, Message string
}

// Failed is a verdict with no number.
func Failed(reason, format string, args ...any) *Verdict {
	return &Verdict{v1alpha1.OutcomeFailed, reason, fmt.Sprintf(format, args...)}
}

// Disturbed is a verdict that says nothing about the variant, which is run again.
func Disturbed(reason, format string, args ...any) *Verdict {
	return &Verdict{v1alpha1.OutcomeDisturbed, reason, fmt.Sprintf(format, args...)}
}

// Server is nil if the trial has none, or not yet.
func (r *Run) Server() *corev1.Pod {
	if i := slices.IndexFunc(r.Pods, isServer); i >= 0 {
		return r.Pods[i]
	}
	return nil
}

func isServer(pod *corev1.Pod) bool { return pod.Labels[v1alpha1.LabelRole] == plan.ServerRole }

// ServerAddress is empty until the server is ready.
func (r *Run) ServerAddress() string {
	if server := r.Server(); server != nil && condition(server, corev1.PodReady).Status == corev1.ConditionTrue {
		return server.Status.PodIP
	}
	return ""
}

func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

// Ended returns nil while the run goes on. Success is provisional until the nodes and the log have been heard.
func (r *Run) Ended() *Verdict {
	var state workload.State
	var message string
	if r.Workload != nil {
		state, message = r.Plan.Kind.StateOf(r.Workload)
	}
	if state == workload.Succeeded && len(r.Plan.Kind.Spec.PodTemplates) == 0 && len(r.Pods) == 0 {
		return Unmarked("none of its pods was marked")
	}
	if broken := cmp.Or(r.settingFailure(), r.BrokenReservation()); broken != nil {
		return broken
	}
	if state == workload.Succeeded {
		if len(r.Logs()) == 0 {
			return Failed(v1alpha1.ReasonLogUnavailable, "the workload ended with no pod left whose log counts")
		}
		return &Verdict{Outcome: v1alpha1.OutcomeSucceeded}
	}
	if ended := cmp.Or(r.interruption(), r.serverFailure()); ended != nil {
		return ended
	}
	if state == workload.Failed {
		return Failed(v1alpha1.ReasonWorkloadFailed, "%s", cmp.Or(r.firstPodFailure(), message, "the workload failed"))
	}
	return cmp.Or(r.endedButForProxies(), r.cannotStart(), r.overdue())
}

// Unmarked is the verdict on a workload whose pods did not all go through the extender.
func Unmarked(detail string) *Verdict {
	return Failed(v1alpha1.ReasonUnmarkedPod, "%s: this kind has no pod template, so its namespace needs the label %s=true", detail, v1alpha1.LabelMarkPods)
}

func (r *Run) settingFailure() *Verdict {
	for _, pod := range r.Pods {
		if message := pod.Annotations[v1alpha1.AnnotationSettingFailed]; message != "" {
			return Failed(v1alpha1.ReasonSettingFailed, "%s", message)
		}
		if pod.Status.Reason == "SysctlForbidden" {
			return Failed(v1alpha1.ReasonSettingFailed, "node %s: %s", pod.Spec.NodeName, pod.Status.Message)
		}
	}
	return nil
}

func (r *Run) interruption() *Verdict {
	if r.Trial.Status.Workload != nil && (r.Workload == nil || r.Workload.GetDeletionTimestamp() != nil) {
		return Disturbed(v1alpha1.ReasonInterrupted, "the workload was deleted")
	}
	if r.Trial.Status.StartTime != nil && len(r.Nodes) == 0 {
		return Disturbed(v1alpha1.ReasonInterrupted, "the pods were deleted")
	}
	for _, pod := range r.Pods {
		// A controller deletes the other pods once one has failed or the counted ones are done. That is no interruption.
		deleted := pod.DeletionTimestamp != nil && r.firstPodFailure() == "" && !slices.ContainsFunc(r.Pods, hasSucceeded)
		if deleted || condition(pod, corev1.DisruptionTarget).Status == corev1.ConditionTrue {
			return Disturbed(v1alpha1.ReasonInterrupted, "pod %s was deleted or evicted", pod.Name)
		}
	}
	return nil
}

func hasSucceeded(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodSucceeded }

func (r *Run) serverFailure() *Verdict {
	server := r.Server()
	switch {
	case server == nil:
	case server.Status.Phase == corev1.PodFailed:
		return Failed(v1alpha1.ReasonServerFailed, "%s", failureOf(server))
	case server.Status.Phase == corev1.PodSucceeded && r.Workload == nil:
		return Failed(v1alpha1.ReasonServerFailed, "the server ended before the workload could start")
	}
	return nil
}

func (r *Run) firstPodFailure() string {
	for _, pod := range r.Pods {
		if failure := failureOf(pod); failure != "" && pod.DeletionTimestamp == nil {
			return failure
		}
	}
	return ""
}

func failureOf(pod *corev1.Pod) string {
	for _, container := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		if ended := container.State.Terminated; ended != nil && ended.ExitCode != 0 {
			return fmt.Sprintf("container %s exited with %d (%s)", container.Name, ended.ExitCode, cmp.Or(ended.Message, ended.Reason))
		}
	}
	if pod.Status.Phase == corev1.PodFailed {
		return fmt.Sprintf("pod %s failed: %s", pod.Name, cmp.Or(pod.Status.Message, pod.Status.Reason))
	}
	return ""
}

// endedButForProxies ends a run whose pods are kept alive only by containers that the template did not ask for.
func (r *Run) endedButForProxies() *Verdict {
	if r.Workload == nil {
		return nil
	}
	pods, lingering := slices.DeleteFunc(slices.Clone(r.Pods), isServer), ""
	var lastEnd time.Time
	var ended bool
	for _, pod := range pods {
		if !r.Plan.Kind.CountsLogOf(pod) {
			continue
		}
		if len(pod.Status.ContainerStatuses) == 0 {
			return nil
		}
		for _, container := range pod.Status.ContainerStatuses {
			named := r.Plan.Benchmark.Spec.Workload.Container
			switch {
			case container.State.Terminated != nil:
				ended = true
				if end := container.State.Terminated.FinishedAt; end.After(lastEnd) {
					lastEnd = end.Time
				}
			case r.injected(pod, container.Name) || (named != "" && container.Name != named):
				lingering = container.Name
			default:
				return nil
			}
		}
	}
	// Until some container has ended, the main one's pod may be yet to come.
	if lingering == "" || !ended {
		return nil
	}
	if failure := r.firstPodFailure(); failure != "" {
		return Failed(v1alpha1.ReasonWorkloadFailed, "%s", failure)
	}
	if wanted := r.Plan.Kind.PodCount(r.Workload); len(pods) < wanted {
		if r.Now.Sub(lastEnd) <= startPatience {
			return nil
		}
		return Failed(v1alpha1.ReasonWorkloadFailed,
			"only %d of %d pods ran, because container %s does not end: make it a native sidecar, or run all pods at once", len(pods), wanted, lingering)
	}
	return &Verdict{Outcome: v1alpha1.OutcomeSucceeded}
}

func (r *Run) cannotStart() *Verdict {
	started := r.Trial.Status.StartTime
	for _, pod := range r.Pods {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			waiting := container.State.Waiting
			if waiting == nil {
				continue
			}
			hopeless := waiting.Reason == "InvalidImageName" || waiting.Reason == "ErrImageNeverPull"
			stuck := waiting.Reason == "ImagePullBackOff" || waiting.Reason == "CreateContainerConfigError" || waiting.Reason == "CreateContainerError"
			if hopeless || (stuck && started != nil && r.Now.Sub(started.Time) > startPatience) {
				return Failed(v1alpha1.ReasonWorkloadFailed, "container %s cannot start: %s: %s", container.Name, waiting.Reason, waiting.Message)
			}
		}
	}
	return nil
}

func (r *Run) overdue() *Verdict {
	timeout := r.Plan.Timeout()
	if started := r.Trial.Status.StartTime; started != nil && r.Now.Sub(started.Time) > timeout {
		return Failed(v1alpha1.ReasonTimeout, "it had not ended after %s", timeout)
	}
	patience := r.patience()
	if r.Workload == nil || slices.ContainsFunc(r.Pods, func(p *corev1.Pod) bool { return !isServer(p) }) || r.Now.Sub(r.Workload.GetCreationTimestamp().Time) <= patience {
		return nil
	}
	if len(r.Plan.Kind.Spec.PodTemplates) == 0 {
		return Unmarked(fmt.Sprintf("no marked pod appeared in %s", patience))
	}
	return Failed(v1alpha1.ReasonWorkloadRefused,
		"no pod appeared in %s: see kubectl events for a quota or an admission policy that refuses it, and check that its controller runs", patience)
}

// Waiting is the scheduler's word on the first pod that is not bound.
func (r *Run) Waiting() string {
	for _, pod := range r.Pods {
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
