// Package placement decides where benchmark pods go, and when a hold ends. It
// is pure: the extender, the planner and `quietbench explain` give it a Pool
// and the time, so all three reach the same answer.
package placement

import (
	"slices"
	"strings"
	"sync"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/internal/pool/selector"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// backendPatience is three missed heartbeats.
const backendPatience = 3 * time.Minute

// Pool is all that placement knows of a cluster.
type Pool struct {
	Catalog
	Limits Limits
	// Nodes has the nodes of every pool, by name.
	Nodes map[string]*Node
	// Held has the BenchNodes with a hold or a turn, also of nodes that are gone.
	Held map[string]*v1alpha1.BenchNode
	// Groups has each group with a live pod or an unfinished Trial.
	Groups map[GroupKey]*Group
	// UsageFailures has the outcome of the last attempt to read each source.
	UsageFailures map[v1alpha1.UsageSource]error
	// means remembers mean usage from one call to the next.
	means sync.Map
}

// UsageChanged must be called after a change to any node's usage or object.
func (p *Pool) UsageChanged() { p.means.Clear() }

// NewPool returns an empty pool.
func NewPool(limits Limits) *Pool {
	return &Pool{
		Catalog: NewCatalog(),
		Limits:  limits,
		Nodes:   map[string]*Node{},
		Held:    map[string]*v1alpha1.BenchNode{},
		Groups:  map[GroupKey]*Group{},
	}
}

// lookUp returns nil for a name that is not in the pool. Most of a call's time
// goes to cache misses, and in a loop this short the processor overlaps them.
func (p *Pool) lookUp(names []string) []*Node {
	nodes := make([]*Node, len(names))
	for i, name := range names {
		nodes[i] = p.Nodes[name]
	}
	return nodes
}

// Limits are the administrator's bounds. A count of 0 is no bound.
type Limits struct {
	MaxHold time.Duration
	// StartDeadline is how long a group may hold nodes without getting a pod onto them.
	StartDeadline     time.Duration
	NodesPerPool      int
	NodesPerNamespace int
}

// Node is a pool node with its usage and its hold.
type Node struct {
	*corev1.Node
	// What the filter reads is copied here, where it is close together in memory.
	verdicts selector.Memo
	pool     unique.Handle[string]
	// Usable is true if the node is ready and not cordoned.
	Usable      bool
	Tainted     bool
	Allocatable Amounts
	Requested   Amounts
	// Bench is nil until the node is first used.
	Bench *v1alpha1.BenchNode
	// Claimant is the group that this process is about to take a hold for.
	Claimant   GroupKey
	Metrics    Sample
	Prometheus Sample
}

// SetObject updates all that is derived from the Node object.
func (n *Node) SetObject(object *corev1.Node) {
	n.Node = object
	n.verdicts = selector.Memo{}
	n.pool = unique.Make(object.Labels[v1alpha1.LabelPool])
	n.Allocatable = AmountsOf(object.Status.Allocatable)
	n.Tainted = slices.ContainsFunc(object.Spec.Taints, IsReservation)
	n.Usable = IsReady(object) && !object.Spec.Unschedulable
}

// Pool is the name of the node's pool.
func (n *Node) Pool() string { return n.pool.Value() }

// IsReady reports whether the kubelet is healthy.
func IsReady(object *corev1.Node) bool {
	return slices.ContainsFunc(object.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// IsReservation reports whether the taint is ours.
func IsReservation(taint corev1.Taint) bool { return taint.Key == v1alpha1.TaintReserved }

// Hold is nil for a free node.
func (n *Node) Hold() *v1alpha1.Hold {
	if n.Bench == nil {
		return nil
	}
	return n.Bench.Spec.Hold
}

// BackendOf is what tunes and measures a node now, or "" if nothing does.
func BackendOf(bench *v1alpha1.BenchNode, now time.Time) v1alpha1.Backend {
	if bench == nil || bench.Status.Heartbeat == nil || now.Sub(bench.Status.Heartbeat.Time) > backendPatience {
		return ""
	}
	return bench.Status.Backend
}

// GroupKey names the pods that share nodes.
type GroupKey struct {
	Namespace, Name string
}

func (k GroupKey) String() string { return k.Namespace + "/" + k.Name }

// Holder is the group that has the hold.
func Holder(hold *v1alpha1.Hold) GroupKey { return GroupKey{hold.Namespace, hold.Group} }

// Group is what keeps a hold alive.
type Group struct {
	Pods map[types.UID]*Member
	// Trials counts the Trials that have the holding label.
	Trials int
	// Vacated is when a pod of the group last left a node. Until then the others may have had to wait.
	Vacated time.Time
}

// Member is a live benchmark pod.
type Member struct {
	Group    GroupKey
	Created  time.Time
	Node     string
	Requests Amounts
	// Waiting is the whole pod, for as long as it is not bound.
	Waiting *corev1.Pod
}

// HeldBy returns the nodes that the group holds and is not releasing, in name order.
func (p *Pool) HeldBy(group GroupKey) []*v1alpha1.BenchNode {
	var held []*v1alpha1.BenchNode
	for _, bench := range p.Held {
		if hold := bench.Spec.Hold; hold != nil && Holder(hold) == group && !hold.Releasing {
			held = append(held, bench)
		}
	}
	slices.SortFunc(held, func(a, b *v1alpha1.BenchNode) int { return strings.Compare(a.Name, b.Name) })
	return held
}

// Members returns the group's live pods.
func (p *Pool) Members(group GroupKey) map[types.UID]*Member {
	if g := p.Groups[group]; g != nil {
		return g.Pods
	}
	return nil
}

// GroupOfPod returns the zero key for a pod that is not known.
func (p *Pool) GroupOfPod(uid types.UID) GroupKey {
	for key, group := range p.Groups {
		if group.Pods[uid] != nil {
			return key
		}
	}
	return GroupKey{}
}

// Waiting returns the benchmark pods that are not bound, oldest first.
func (p *Pool) Waiting() []*Member {
	var waiting []*Member
	for _, group := range p.Groups {
		for _, member := range group.Pods {
			if member.Waiting != nil {
				waiting = append(waiting, member)
			}
		}
	}
	slices.SortFunc(waiting, func(a, b *Member) int {
		if order := a.Created.Compare(b.Created); order != 0 {
			return order
		}
		return strings.Compare(a.Waiting.Name, b.Waiting.Name)
	})
	return waiting
}
