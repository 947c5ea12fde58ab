package outcome

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// A pod's status does not count pulls, and shows the back-off for as long as the next pull lasts. So the
// Trial records a container's back-off, and a pull error after that belongs to another try.

// pullErrors are the kubelet's reasons for a pull that has just failed.
var pullErrors = []string{"ErrImagePull", "RegistryUnavailable", "SignatureValidationFailed"}

func backOffMessage(pod *corev1.Pod, container string) string {
	return fmt.Sprintf("container %s in pod %s waits for another try to pull its image: ", container, pod.Name)
}

// pullMessage describes the first container that has been in back-off and still lacks its image, or is "".
func (o *Observation) pullMessage() string {
	for _, pod := range o.Pods {
		for _, container := range statusesOf(pod) {
			waiting := container.State.Waiting
			if waiting != nil && (waiting.Reason == v1alpha1.ReasonImagePullBackOff || o.pullFailedAgain(pod, container)) {
				return backOffMessage(pod, container.Name) + waiting.Message
			}
		}
	}
	return ""
}

// pullFailedAgain reports whether a waiting container has a pull error after the back-off that the Trial records.
func (o *Observation) pullFailedAgain(pod *corev1.Pod, container corev1.ContainerStatus) bool {
	return slices.Contains(pullErrors, container.State.Waiting.Reason) &&
		strings.HasPrefix(o.Trial.Status.Message, backOffMessage(pod, container.Name))
}
