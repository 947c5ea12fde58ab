package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// IsUnschedulable reports whether the scheduler has found no node for the pod.
func IsUnschedulable(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable
	})
}

// RulesOutHeldNodes reports whether the scheduler refuses the pod on each held node that the extender would give it,
// for something that waiting will not change, such as a volume, a claim or a device. A group's nodes are chosen
// for its first pod, so this can befall any later one. It is also true for a moment before the scheduler tries again.
func (e *Evaluator) RulesOutHeldNodes() bool {
	if !IsUnschedulable(e.Pod) {
		return false
	}
	var offered []*Node
	for _, bench := range e.held {
		if node := e.pool.Nodes[bench.Name]; !e.filter(node).Refused() {
			offered = append(offered, node)
		}
	}
	return len(offered) > 0 && !slices.ContainsFunc(offered, e.waitsItsTurnOn)
}

// waitsItsTurnOn reports whether the pod lacks only room on a held node, is being bound to
// it, or may need what a pod of the same template is using there, such as a port or a device.
func (e *Evaluator) waitsItsTurnOn(node *Node) bool {
	if e.fit.rejection(node) == "" && e.fit.slots(node) == 0 {
		return true
	}
	live := e.pool.Members(e.Group)
	return slices.ContainsFunc(node.Hold().Pods, func(pod v1alpha1.HeldPod) bool {
		template, _, _ := strings.Cut(pod.Role, "/")
		return live[pod.UID] != nil && template == e.Pod.Labels[v1alpha1.LabelRole]
	})
}
