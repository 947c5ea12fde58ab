package placement

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// Fit foresees the scheduler's own checks of a pod: taints, affinity and resources.
type Fit struct {
	tolerations []corev1.Toleration
	affinity    nodeaffinity.RequiredNodeAffinity
	requests    Amounts
}

// NewFit prepares the checks. The pod may come from a template, without the API server's defaults.
func NewFit(pod *corev1.Pod) *Fit {
	defaulted := corev1.Pod{Spec: pod.Spec}
	for _, containers := range []*[]corev1.Container{&defaulted.Spec.Containers, &defaulted.Spec.InitContainers} {
		*containers = slices.Clone(*containers)
		for i := range *containers {
			// A limit without a request is also the request.
			resources := &(*containers)[i].Resources
			requests := corev1.ResourceList{}
			maps.Copy(requests, resources.Limits)
			maps.Copy(requests, resources.Requests)
			resources.Requests = requests
		}
	}
	return &Fit{pod.Spec.Tolerations, nodeaffinity.GetRequiredNodeAffinity(pod), RequestsOf(&defaulted)}
}

// Obstacle says why the scheduler would never put the pod on the node, or "".
func (f *Fit) Obstacle(node *Node) string {
	if !node.Usable {
		return notReady.Text
	}
	return f.obstacle(node, IsReservation)
}

func (f *Fit) obstacle(node *Node, overlooked func(corev1.Taint) bool) string {
	repels := func(taint *corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !overlooked(*taint)
	}
	if taint, found := schedulinghelper.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, f.tolerations, repels, true); found {
		return "node(s) have the untolerated taint " + taint.Key
	}
	if matches, _ := f.affinity.Match(node.Node); !matches {
		return "node(s) do not match the pod's node affinity or nodeSelector"
	}
	if f.copies(node.Allocatable) == 0 {
		return "node(s) are too small for the pod's requests"
	}
	return ""
}

// Slots is how many such pods the node has room for. Each takes one of the
// node's pod places, so even a pod that requests nothing has a bound.
func (f *Fit) Slots(node *Node) int64 {
	if f.Obstacle(node) != "" {
		return 0
	}
	return f.copies(node.Allocatable.Plus(-1, node.Requested))
}

func (f *Fit) copies(room Amounts) int64 {
	copies := int64(math.MaxInt64)
	for name, amount := range f.requests.all() {
		if amount > 0 {
			copies = min(copies, max(0, room.Of(name)/amount))
		}
	}
	return copies
}

// Suitable returns the names of the nodes that the request could use once they are free, in order.
func (j *Judge) Suitable() []string {
	var names []string
	for name, node := range j.pool.Nodes {
		if !j.Suits(node).Refused() && j.fit.Obstacle(node) == "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Eligible returns the Suitable nodes on which a whole group could start: a
// group stays within one pool, and within the administrator's limits.
func (j *Judge) Eligible() []string { return j.inLargeEnoughPools(j.Suitable()) }

func (j *Judge) inLargeEnoughPools(names []string) []string {
	for _, limit := range []int{j.pool.Limits.NodesPerPool, j.pool.Limits.NodesPerNamespace} {
		if limit > 0 && j.Nodes > limit {
			return nil
		}
	}
	sizes := j.countByPool(names)
	return slices.DeleteFunc(names, func(name string) bool { return sizes[j.pool.Nodes[name].Pool()] < j.Nodes })
}

func (j *Judge) countByPool(names []string) map[string]int {
	sizes := map[string]int{}
	for _, name := range names {
		sizes[j.pool.Nodes[name].Pool()]++
	}
	return sizes
}

// Misfit says why too few of the selected nodes would take the pod, even if all were well
// and free. It is "" if enough would, or if too few are selected, which is not the pod's fault.
func (j *Judge) Misfit() (obstacle string) {
	// Kubernetes' own taints stand for conditions, such as a cordon or a full disk.
	passing := func(taint corev1.Taint) bool {
		return IsReservation(taint) || strings.HasPrefix(taint.Key, "node.kubernetes.io/")
	}
	var selected, fitting int
	for _, node := range j.pool.Nodes {
		if refusal := j.Suits(node); refusal == notSelected || refusal == notForProfile {
			continue
		}
		found := j.fit.obstacle(node, passing)
		if selected, obstacle = selected+1, max(obstacle, found); found == "" {
			fitting++
		}
	}
	if selected < j.Nodes || fitting >= j.Nodes {
		return ""
	}
	return obstacle
}

// Unusable returns the nodes that the placement selects and that are not Suitable, in order.
func (j *Judge) Unusable() []string {
	var names []string
	for name, node := range j.pool.Nodes {
		if refusal := j.Suits(node); refusal != notSelected && (refusal.Refused() || j.fit.Obstacle(node) != "") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Capacity is the room that a pool has for a request.
type Capacity struct {
	// Nodes are the ready nodes that match and whose taints are tolerated.
	Nodes []NodeCapacity `json:"nodes"`
	// Slots is the sum over Nodes.
	Slots int64 `json:"slots"`
	// Free counts the nodes that could be held now, and FreeGroups the groups that they have room for.
	Free       int `json:"free"`
	FreeGroups int `json:"freeGroups"`
	// Needed is how many nodes one group takes, and Enough whether so many of one pool have a slot, and may be held.
	Needed int  `json:"needed"`
	Enough bool `json:"enough"`
}

// NodeCapacity is one node's part of a Capacity.
type NodeCapacity struct {
	Name  string `json:"name"`
	Slots int64  `json:"slots"`
	Free  bool   `json:"free"`
}

// Capacity counts the room for the request.
func (j *Judge) Capacity() Capacity {
	capacity := Capacity{Nodes: []NodeCapacity{}, Needed: j.Nodes}
	var withRoom, free []string
	for _, name := range j.Suitable() {
		node := j.pool.Nodes[name]
		entry := NodeCapacity{Name: name, Slots: j.fit.Slots(node)}
		if entry.Slots > 0 {
			withRoom = append(withRoom, name)
			entry.Free = !j.free(node).Refused()
		}
		if entry.Free {
			free = append(free, name)
		}
		capacity.Slots += entry.Slots
		capacity.Nodes = append(capacity.Nodes, entry)
	}
	capacity.Free, capacity.Enough = len(free), len(j.inLargeEnoughPools(withRoom)) > 0
	for _, size := range j.countByPool(free) {
		capacity.FreeGroups += size / j.Nodes
	}
	return capacity
}
