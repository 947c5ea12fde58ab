package outcome

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/logs/spool"
)

// Logs lists the containers whose logs hold the result and that have started.
func (r *Run) Logs() []spool.Source {
	return r.logsOf(func(pod *corev1.Pod, state corev1.ContainerState) bool {
		return !isServer(pod) && r.Plan.Kind.CountsLogOf(pod) && state.Waiting == nil
	})
}

// RunningLogs are those of Logs that are still being written.
func (r *Run) RunningLogs() []spool.Source {
	return r.logsOf(func(pod *corev1.Pod, state corev1.ContainerState) bool {
		return !isServer(pod) && r.Plan.Kind.CountsLogOf(pod) && state.Running != nil
	})
}

// FailureLogs is the log that best explains a failure: that of a container that failed, or else Logs.
func (r *Run) FailureLogs() []spool.Source {
	for _, pod := range r.Pods {
		for _, container := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
			if ended := container.State.Terminated; ended != nil && ended.ExitCode != 0 {
				return []spool.Source{sourceOf(pod, container.Name)}
			}
		}
	}
	return r.Logs()
}

func (r *Run) logsOf(counts func(*corev1.Pod, corev1.ContainerState) bool) []spool.Source {
	var sources []spool.Source
	for _, pod := range r.Pods {
		if main := r.mainContainer(pod); main != nil && counts(pod, main.State) {
			sources = append(sources, sourceOf(pod, main.Name))
		}
	}
	return sources
}

func sourceOf(pod *corev1.Pod, container string) spool.Source {
	return spool.Source{Namespace: pod.Namespace, Pod: pod.Name, UID: pod.UID, Container: container}
}

// mainContainer is nil if the pod lacks it or has no status for it yet.
func (r *Run) mainContainer(pod *corev1.Pod) *corev1.ContainerStatus {
	name := cmp.Or(r.Plan.Benchmark.Spec.Workload.Container, r.Plan.Kind.Spec.Logs.Container)
	for _, container := range pod.Spec.Containers {
		if name == "" && !r.injected(pod, container.Name) {
			name = container.Name
		}
	}
	for i, status := range pod.Status.ContainerStatuses {
		if status.Name == name {
			return &pod.Status.ContainerStatuses[i]
		}
	}
	return nil
}

func (r *Run) injected(pod *corev1.Pod, container string) bool {
	asked, known := pod.Annotations[plan.AnnotationContainers]
	return known && !slices.Contains(strings.Fields(asked), container)
}
