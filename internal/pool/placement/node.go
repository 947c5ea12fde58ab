package placement

import (
	"slices"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/selector"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Node is a pool node with its usage and its hold.
type Node struct {
	// MatchCache is optional. Its owner must empty it when NodeInfo is replaced.
	MatchCache *selector.MatchCache
	NodeInfo
	// Requested is the sum over the node's live pods.
	Requested Amounts
	// Bench is nil until the node is first used.
	Bench *v1alpha1.BenchNode
	// uneventfulBench equals Bench if that has nothing for the filter or the score to read. See SetBench.
	uneventfulBench *v1alpha1.BenchNode
	// Claimant is the group that this process is about to take a hold for.
	Claimant   GroupKey
	Metrics    Sample
	Prometheus Sample
	// Joined is when the node was seen to enter a pool, or else when it was created.
	Joined time.Time
}

// Sample is measured usage.
type Sample struct {
	Percent v1alpha1.Percentages
	// Expires is when the sample becomes too old to use.
	Expires time.Time
}

// SetBench sets Bench, which must not change afterwards. Most of a large pool's nodes are free, quiet
// and as they were found. Noting that here spares each call of the scheduler thousands of CPU cache misses.
func (n *Node) SetBench(bench *v1alpha1.BenchNode) {
	n.Bench = bench
	n.uneventfulBench = nil
	if bench != nil && benchnode.IsUneventful(bench) {
		n.uneventfulBench = bench
	}
}

// eventfulBench returns Bench, or nil if that is known to be uneventful.
func (n *Node) eventfulBench() *v1alpha1.BenchNode {
	if n.Bench == n.uneventfulBench {
		return nil
	}
	return n.Bench
}

// Hold returns nil for a free node.
func (n *Node) Hold() *v1alpha1.Hold {
	if n.eventfulBench() == nil {
		return nil
	}
	return n.Bench.Spec.Hold
}

func (n *Node) claimedByOther(group GroupKey) bool {
	return n.Claimant != GroupKey{} && n.Claimant != group
}

func (n *Node) matches(s selector.Selector) bool { return n.MatchCache.Matches(s, n.Node) }

// NodeInfo is a Node object with what the filter reads of it, computed once and close together in memory.
type NodeInfo struct {
	*corev1.Node
	pool        unique.Handle[string]
	kernel      kernelID
	schedulable bool
	reserved    bool
	oldKubelet  bool
	allocatable Amounts
}

// NewNodeInfo reads a Node object, which must not change afterwards.
func NewNodeInfo(object *corev1.Node) NodeInfo {
	return NodeInfo{
		Node:        object,
		pool:        unique.Make(object.Labels[v1alpha1.LabelPool]),
		kernel:      unique.Make(object.Status.NodeInfo.BootID),
		schedulable: IsReady(object) && !object.Spec.Unschedulable,
		reserved:    IsReserved(object),
		oldKubelet:  hasOldKubelet(object),
		allocatable: AmountsOf(object.Status.Allocatable),
	}
}

// hasOldKubelet is true before Kubernetes 1.32, which let pods set their TCP buffers.
func hasOldKubelet(object *corev1.Node) bool {
	kubelet, err := version.ParseGeneric(object.Status.NodeInfo.KubeletVersion)
	return err == nil && kubelet.LessThan(version.MajorMinor(1, 32))
}

// Pool returns the name of the node's pool.
func (n *NodeInfo) Pool() string { return n.pool.Value() }

// Schedulable reports whether the node is ready and not cordoned.
func (n *NodeInfo) Schedulable() bool { return n.schedulable }

// Reserved reports whether the node has the reservation taint.
func (n *NodeInfo) Reserved() bool { return n.reserved }

// Allocatable returns how much of a resource the node has for pods.
func (n *NodeInfo) Allocatable(name corev1.ResourceName) int64 { return n.allocatable.Of(name) }

// IsReady reports whether the node's kubelet is healthy.
func IsReady(object *corev1.Node) bool {
	return slices.ContainsFunc(object.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// IsReserved reports whether the node has the taint of a held node.
func IsReserved(node *corev1.Node) bool { return slices.ContainsFunc(node.Spec.Taints, IsReservation) }

// IsReservation reports whether the taint is the one that keeps ordinary pods off a held node.
func IsReservation(taint corev1.Taint) bool { return taint.Key == v1alpha1.TaintReserved }
