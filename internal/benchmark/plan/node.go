package plan

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const (
	// nodeValue is the name under which the templates of an everyNode Benchmark find the trial's node.
	nodeValue = "node"
	// previewNode stands for the node in a trial that is only shown or checked.
	previewNode = "example-node"
)

// onAnyNode drops the constraints that a template has made from the preview's node, which no pool has.
func onAnyNode(pod corev1.PodSpec) corev1.PodSpec {
	pod.NodeSelector = maps.Clone(pod.NodeSelector)
	maps.DeleteFunc(pod.NodeSelector, func(_, value string) bool { return strings.Contains(value, previewNode) })
	if strings.Contains(pod.Affinity.String(), previewNode) {
		pod.Affinity = nil
	}
	return pod
}
