package outcome

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// onlySidecarsRemain ends a trial whose pods are kept alive only by sidecars, such as a mesh's proxy.
func (o *Observation) onlySidecarsRemain() *Termination {
	if o.Workload == nil {
		return nil
	}
	pods := o.workloadPods()
	sidecar, lastEnd, found := o.remainingSidecar(pods)
	if !found {
		return nil
	}
	if failure := o.firstPodFailure(); failure != "" {
		return Failed(v1alpha1.ReasonWorkloadFailed, "%s", failure)
	}
	if wanted := o.Plan.Kind.PodCount(o.Workload); len(pods) < wanted {
		if o.Now.Sub(lastEnd) <= containerStartTimeout {
			return nil
		}
		return Failed(v1alpha1.ReasonWorkloadFailed, "only %d of %d pods ran, because container %s does not end: "+
			"make it a native sidecar, or run all pods at once", len(pods), wanted, sidecar)
	}
	return &Termination{Outcome: v1alpha1.OutcomeSucceeded}
}

// remainingSidecar looks at the pods whose logs count. If all their containers but sidecars
// have ended, it returns a sidecar that has not, and when the last of the others did.
func (o *Observation) remainingSidecar(pods []*corev1.Pod) (sidecar string, lastEnd time.Time, found bool) {
	anyEnded := false
	for _, pod := range pods {
		if !o.Plan.Kind.CountsLogOf(pod) {
			continue
		}
		if len(pod.Status.ContainerStatuses) == 0 {
			return "", time.Time{}, false
		}
		for _, container := range pod.Status.ContainerStatuses {
			switch ended := container.State.Terminated; {
			case ended != nil:
				anyEnded = true
				if ended.FinishedAt.After(lastEnd) {
					lastEnd = ended.FinishedAt.Time
				}
			case o.isSidecar(pod, container.Name):
				sidecar = container.Name
			default:
				return "", time.Time{}, false
			}
		}
	}
	// Until some container has ended, the main one's pod may be yet to come.
	return sidecar, lastEnd, sidecar != "" && anyEnded
}

// isSidecar reports whether a container was injected, or is not the one that the Benchmark names.
func (o *Observation) isSidecar(pod *corev1.Pod, container string) bool {
	named := o.Plan.Benchmark.Spec.Workload.Container
	return o.injected(pod, container) || named != "" && container != named
}
