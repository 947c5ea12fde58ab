package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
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

// LeftOutNodes are those that an everyNode Benchmark would not have measured if it ended now.
func (p *Plan) LeftOutNodes(available Availability, trials []*v1alpha1.Trial) []string {
	if !p.Benchmark.Spec.EveryNode {
		return nil
	}
	var measured []string
	for _, trial := range trials {
		if trial.Status.Outcome != "" {
			measured = append(measured, trial.Spec.Node)
			measured = append(measured, trial.Spec.Partners...)
		}
	}
	waiting := lo.Without(slices.Concat(available.Pools...), measured...)
	return slices.Concat(available.Unusable, waiting)
}
