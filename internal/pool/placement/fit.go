package placement

import (
	"maps"
	"math"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// podFit predicts the scheduler's own checks of a pod: taints, affinity and resources.
type podFit struct {
	tolerations []corev1.Toleration
	affinity    nodeaffinity.RequiredNodeAffinity
	requests    Amounts
	// devices are the requested resources that DRA serves. Only the scheduler knows which nodes have them.
	devices []corev1.ResourceName
}

// newPodFit prepares the checks. The pod may come from a template, without the API server's defaults.
func newPodFit(pod *corev1.Pod, pool *Pool) *podFit {
	defaulted := corev1.Pod{Spec: pod.Spec}
	defaulted.Spec.Containers = withDefaultRequests(pod.Spec.Containers)
	defaulted.Spec.InitContainers = withDefaultRequests(pod.Spec.InitContainers)
	fit := &podFit{
		tolerations: pod.Spec.Tolerations,
		affinity:    nodeaffinity.GetRequiredNodeAffinity(pod),
		requests:    RequestsOf(&defaulted),
	}
	for name := range fit.requests.Other {
		if pool.servedByDRA(name) {
			fit.devices = append(fit.devices, name)
		}
	}
	return fit
}

// withDefaultRequests returns a copy in which a limit without a request is also the request.
func withDefaultRequests(containers []corev1.Container) []corev1.Container {
	containers = slices.Clone(containers)
	for i := range containers {
		resources := &containers[i].Resources
		requests := corev1.ResourceList{}
		maps.Copy(requests, resources.Limits)
		maps.Copy(requests, resources.Requests)
		resources.Requests = requests
	}
	return containers
}

// rejection returns why the scheduler would not put the pod on the node even if it were empty, or "".
func (f *podFit) rejection(node *Node) string {
	if !node.schedulable {
		return notReady.Text
	}
	return f.rejectionIgnoring(node, IsReservation)
}

// rejectionIgnoring is rejection without the node's readiness and some of its taints.
func (f *podFit) rejectionIgnoring(node *Node, ignored func(corev1.Taint) bool) string {
	const comparisonOperators = true
	counts := func(taint *corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !ignored(*taint)
	}
	taint, found := schedulinghelper.FindMatchingUntoleratedTaint(
		logr.Discard(), node.Spec.Taints, f.tolerations, counts, comparisonOperators)
	if found {
		return "node(s) have the untolerated taint " + taint.Key
	}
	if matches, _ := f.affinity.Match(node.Node); !matches {
		return "node(s) do not match the pod's node affinity or nodeSelector"
	}
	if f.copiesIn(node, node.allocatable) == 0 {
		return "node(s) are too small for the pod's requests"
	}
	return ""
}

// slots returns how many such pods the node has room for. Each counts
// against the node's limit of pods, so even a pod that requests nothing has a bound.
func (f *podFit) slots(node *Node) int64 {
	if f.rejection(node) != "" {
		return 0
	}
	return f.copiesIn(node, node.allocatable.Minus(node.Requested))
}

func (f *podFit) copiesIn(node *Node, room Amounts) int64 {
	copies := int64(math.MaxInt64)
	for name, amount := range f.requests.all() {
		// Where a device plugin offers the resource too, the scheduler goes by that.
		leftToDRA := slices.Contains(f.devices, name) && node.Allocatable(name) == 0
		if amount > 0 && !leftToDRA {
			copies = min(copies, max(0, room.Of(name)/amount))
		}
	}
	return copies
}
