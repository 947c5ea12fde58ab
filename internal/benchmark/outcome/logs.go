package outcome

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
)

// LogSource names a container whose log the planner is to read.
type LogSource struct {
	Namespace, Pod, Container string
	// UID is the pod's.
	UID types.UID
	// Started and Finished are the container's. Each is zero until then.
	Started, Finished time.Time
}

// Logs lists the containers whose logs hold the result and that have started. It leaves out stragglers.
func (o *Observation) Logs() []LogSource {
	if o.mayHaveStragglers() {
		return o.resultLogs(func(state corev1.ContainerState) bool { return state.Terminated != nil })
	}
	return o.resultLogs(func(state corev1.ContainerState) bool { return state.Waiting == nil })
}

// RunningLogs lists those of Logs that are still being written.
func (o *Observation) RunningLogs() []LogSource {
	return o.resultLogs(func(state corev1.ContainerState) bool { return state.Running != nil })
}

// FailureLogs lists the logs that best explain a failure: that of a container that failed, or else Logs.
func (o *Observation) FailureLogs() []LogSource {
	for _, pod := range o.Pods {
		for _, container := range statusesOf(pod) {
			if ended := container.State.Terminated; ended != nil && ended.ExitCode != 0 {
				return []LogSource{SourceOf(pod, container.Name)}
			}
		}
	}
	return o.Logs()
}

// ServerLogs lists that of the server's first container, if it has started.
func (o *Observation) ServerLogs() []LogSource {
	server := o.Server()
	if server == nil {
		return nil
	}
	source := SourceOf(server, o.firstOwnContainer(server))
	if source.Started.IsZero() {
		return nil
	}
	return []LogSource{source}
}

// OtherLogs lists the containers that have started, and whose logs do not hold the result.
func (o *Observation) OtherLogs() []LogSource {
	var sources []LogSource
	for _, pod := range o.Pods {
		main := o.resultContainer(pod)
		isResult := func(log LogSource) bool { return main != nil && log.Container == main.Name }
		sources = append(sources, slices.DeleteFunc(LogsOf(pod), isResult)...)
	}
	return sources
}

// LogsOf lists all of a pod's containers that have started.
func LogsOf(pod *corev1.Pod) []LogSource {
	var sources []LogSource
	for _, status := range statusesOf(pod) {
		if hasStarted(status) {
			sources = append(sources, SourceOf(pod, status.Name))
		}
	}
	return sources
}

func hasStarted(container corev1.ContainerStatus) bool {
	return container.State.Running != nil || container.State.Terminated != nil
}

func (o *Observation) resultLogs(inState func(corev1.ContainerState) bool) []LogSource {
	var sources []LogSource
	for _, pod := range o.Pods {
		if main := o.resultContainer(pod); main != nil && inState(main.State) {
			sources = append(sources, SourceOf(pod, main.Name))
		}
	}
	return sources
}

// SourceOf describes the log of one of a pod's containers.
func SourceOf(pod *corev1.Pod, container string) LogSource {
	source := LogSource{Namespace: pod.Namespace, Pod: pod.Name, UID: pod.UID, Container: container}
	status, _ := lo.Find(statusesOf(pod), func(s corev1.ContainerStatus) bool { return s.Name == container })
	if running := status.State.Running; running != nil {
		source.Started = running.StartedAt.Time
	}
	if ended := status.State.Terminated; ended != nil {
		source.Started = ended.StartedAt.Time
		source.Finished = ended.FinishedAt.Time
	}
	return source
}

func statusesOf(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses)
}

// resultContainer returns the status of the container whose log holds the result. It
// returns nil if the pod's log does not count, or if the container has no status yet.
func (o *Observation) resultContainer(pod *corev1.Pod) *corev1.ContainerStatus {
	if isServer(pod) || !o.Plan.Kind.CountsLogOf(pod) {
		return nil
	}
	name := cmp.Or(o.Plan.Kind.Spec.Logs.Container, o.firstOwnContainer(pod))
	if !o.IsSetup() {
		name = cmp.Or(o.Plan.Benchmark.Spec.Workload.Container, name)
	}
	for i, status := range pod.Status.ContainerStatuses {
		if status.Name == name {
			return &pod.Status.ContainerStatuses[i]
		}
	}
	return nil
}

func (o *Observation) firstOwnContainer(pod *corev1.Pod) string {
	container, _ := lo.Find(pod.Spec.Containers, func(c corev1.Container) bool { return !o.injected(pod, c.Name) })
	return container.Name
}

// injected reports whether a container is one that the template did not ask for.
func (o *Observation) injected(pod *corev1.Pod, container string) bool {
	asked, known := pod.Annotations[plan.AnnotationContainers]
	return known && !slices.Contains(strings.Fields(asked), container)
}
