package placement

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Pool is all that placement knows of a cluster. It is plain data, which its owner fills in.
type Pool struct {
	profiles.Catalog
	Limits Limits
	// Nodes has the nodes of every pool, by name.
	Nodes map[string]*Node
	// Held has the BenchNodes with spec.hold or spec.next, also of nodes that are gone.
	Held map[string]*v1alpha1.BenchNode
	// Groups has each group with a live pod or an unfinished Trial.
	Groups map[GroupKey]*Group
	// DeviceClasses maps each DeviceClass to the extended resource that it serves, which may be "".
	DeviceClasses map[string]corev1.ResourceName
	// UsageFailures has the outcome of the last attempt to read each source.
	UsageFailures map[v1alpha1.UsageSource]error
	// CachedMeanUsage is optional. It returns what compute returns, and may reuse
	// the result for an equal key for as long as the nodes and their usage have not changed.
	CachedMeanUsage func(key MeanUsageKey, compute func() []float64) []float64
}

// NewPool returns an empty pool.
func NewPool(limits Limits) *Pool {
	return &Pool{
		Catalog: profiles.NewCatalog(),
		Limits:  limits,
		Nodes:   map[string]*Node{},
		Held:    map[string]*v1alpha1.BenchNode{},
		Groups:  map[GroupKey]*Group{},

		DeviceClasses: map[string]corev1.ResourceName{},
	}
}

// servedByDRA reports whether a node can have the resource without listing it as allocatable.
func (p *Pool) servedByDRA(name corev1.ResourceName) bool {
	for _, served := range p.DeviceClasses {
		if served == name {
			return true
		}
	}
	return strings.HasPrefix(string(name), resourcev1.ResourceDeviceClassPrefix)
}

// lookUp returns the nodes of these names, with nil for a name that is not in the pool.
// Most of the time goes to CPU cache misses, and in a loop this short the processor overlaps them.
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
	StartDeadline time.Duration
	// AgentWait is how long after joining a pool a node is refused for having no back end.
	AgentWait         time.Duration
	NodesPerPool      int
	NodesPerNamespace int
}

// Check refuses if so many nodes may not be held in one pool, or by one namespace.
func (l Limits) Check(inPool, inNamespace int) Refusal {
	switch {
	case exceeds(inPool, l.NodesPerPool):
		return poolLimit
	case exceeds(inNamespace, l.NodesPerNamespace):
		return namespaceLimit
	}
	return Refusal{}
}

func exceeds(count, limit int) bool { return limit > 0 && count > limit }

// GroupKey names the pods that share nodes.
type GroupKey struct {
	Namespace, Name string
}

func (k GroupKey) String() string { return k.Namespace + "/" + k.Name }

// Holder returns the group that has the hold.
func Holder(hold *v1alpha1.Hold) GroupKey {
	return GroupKey{Namespace: hold.Namespace, Name: hold.Group}
}

// Nominee returns the group for which a free node is kept.
func Nominee(next *v1alpha1.Turn) GroupKey {
	return GroupKey{Namespace: next.Namespace, Name: next.Group}
}

// Group has the pods and Trials that keep a hold from ending.
type Group struct {
	Pods map[types.UID]*Member
	// Trials counts the Trials that have the holding label.
	Trials int
	// Queued counts those of them whose workload waits in a queue.
	Queued int
	// Vacated is when a pod of the group last left a node. Until then the others may have had to wait.
	Vacated time.Time
}

// Member is a live benchmark pod.
type Member struct {
	Group   GroupKey
	Created time.Time
	// Node is empty until the pod is bound.
	Node     string
	Requests Amounts
	// Waiting is the whole pod, for as long as it is not bound.
	Waiting *corev1.Pod
	// Placement is a waiting pod's annotation, or nil if that is malformed.
	Placement *v1alpha1.Placement
}

// NewMember returns what a Pool keeps of a benchmark pod.
// A pod with a malformed annotation is a group of its own, and the filter tells it why it waits.
func NewMember(pod *corev1.Pod) *Member {
	wanted, err := ParseAnnotation(pod.Annotations)
	member := &Member{
		Group:    GroupOf(pod, wanted),
		Created:  pod.CreationTimestamp.Time,
		Node:     pod.Spec.NodeName,
		Requests: RequestsOf(pod),
	}
	if member.Node != "" {
		return member
	}
	member.Waiting = pod
	if err == nil {
		member.Placement = &wanted
	}
	return member
}

// Request returns what a waiting member asks for.
func (m *Member) Request(catalog profiles.Catalog) (*Request, error) {
	if m.Placement == nil {
		return ParseRequest(m.Waiting, catalog)
	}
	return NewRequest(m.Waiting, *m.Placement, catalog)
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
func (p *Pool) Members(key GroupKey) map[types.UID]*Member {
	if group := p.Groups[key]; group != nil {
		return group.Pods
	}
	return nil
}

// GroupOfPod returns the group of a live benchmark pod, or the zero key for any other.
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
		return cmp.Or(a.Created.Compare(b.Created), strings.Compare(a.Waiting.Name, b.Waiting.Name))
	})
	return waiting
}
