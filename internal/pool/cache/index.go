package cache

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// podSummary is a tenth of the size of a Pod.
type podSummary struct {
	metav1.PartialObjectMetadata
	node     string
	requests placement.Amounts
	// member is nil for an ordinary pod.
	member *placement.Member
}

func summarizePod(pod *corev1.Pod) *podSummary {
	summary := &podSummary{PartialObjectMetadata: identity(pod), node: pod.Spec.NodeName, requests: placement.RequestsOf(pod)}
	if !placement.IsBenchmark(pod) {
		return summary
	}
	// A pod with a broken annotation is a group of its own, and the filter tells it why it waits.
	wanted, _ := placement.Of(pod.Annotations)
	summary.member = &placement.Member{
		Group: placement.GroupOf(pod, wanted), Created: pod.CreationTimestamp.Time, Node: summary.node, Requests: summary.requests,
	}
	if summary.node == "" {
		summary.member.Waiting = unmanaged(pod)
	}
	return summary
}

type trialSummary struct {
	metav1.PartialObjectMetadata
	group placement.GroupKey
}

func summarizeTrial(trial *v1alpha1.Trial) *trialSummary {
	return &trialSummary{identity(trial), placement.GroupKey{Namespace: trial.Namespace, Name: trial.Labels[v1alpha1.LabelHolding]}}
}

func identity(object metav1.Object) metav1.PartialObjectMetadata {
	return metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(), ResourceVersion: object.GetResourceVersion(),
	}}
}

func (inv *Inventory) setNode(old, current *corev1.Node) {
	name := cmp.Or(current, old).Name
	inv.changeNode(name, func(node *placement.Node) {
		if current == nil {
			node.Node, node.Tainted = nil, false
			delete(inv.pool.Nodes, name)
		} else {
			node.SetObject(current)
			if inv.pool.Nodes[name] == nil {
				// Copies lie close together in memory, which spares cache misses when thousands are looked up.
				inv.pool.Nodes[strings.Clone(name)] = node
			}
		}
	})
}

func (inv *Inventory) setBenchNode(old, current *v1alpha1.BenchNode) {
	name := cmp.Or(current, old).Name
	delete(inv.pool.Held, name)
	if current != nil && (current.Spec.Hold != nil || current.Spec.Next != nil) {
		inv.pool.Held[name] = current
	}
	inv.changeNode(name, func(node *placement.Node) { node.Bench = current })
	for _, bench := range []*v1alpha1.BenchNode{old, current} {
		if bench != nil && bench.Spec.Hold != nil {
			inv.notifyGroup(placement.Holder(bench.Spec.Hold))
		}
	}
}

func (inv *Inventory) setPod(old, current *podSummary) {
	if old != nil {
		inv.countPod(old, -1)
		if old.member != nil {
			inv.changeGroup(old.member.Group, func(group *placement.Group) {
				delete(group.Pods, old.UID)
				if old.node != "" {
					group.Vacated = time.Now()
				}
			})
		}
	}
	if current != nil {
		inv.countPod(current, +1)
		if current.member != nil {
			inv.changeGroup(current.member.Group, func(group *placement.Group) { group.Pods[current.UID] = current.member })
		}
	}
}

func (inv *Inventory) countPod(pod *podSummary, sign int64) {
	if pod.node != "" {
		inv.changeNode(pod.node, func(node *placement.Node) { node.Requested = node.Requested.Plus(sign, pod.requests) })
	}
}

func (inv *Inventory) setTrial(old, current *trialSummary) {
	if old != nil {
		inv.changeGroup(old.group, func(group *placement.Group) { group.Trials-- })
	}
	if current != nil {
		inv.changeGroup(current.group, func(group *placement.Group) { group.Trials++ })
	}
}

func (inv *Inventory) changeNode(name string, change func(*placement.Node)) {
	node := inv.nodes[name]
	if node == nil {
		node = &placement.Node{}
		inv.nodes[name] = node
	}
	change(node)
	inv.pool.UsageChanged()
	if node.Node == nil && node.Bench == nil && node.Requested.Pods == 0 {
		delete(inv.nodes, name)
	}
	inv.notify(name)
}

func (inv *Inventory) changeGroup(key placement.GroupKey, change func(*placement.Group)) {
	group := inv.pool.Groups[key]
	if group == nil {
		group = &placement.Group{Pods: map[types.UID]*placement.Member{}}
		inv.pool.Groups[key] = group
	}
	change(group)
	if len(group.Pods) == 0 && group.Trials == 0 {
		delete(inv.pool.Groups, key)
	}
	inv.notifyGroup(key)
}

func (inv *Inventory) notifyGroup(key placement.GroupKey) {
	for name, bench := range inv.pool.Held {
		hold, next := bench.Spec.Hold, bench.Spec.Next
		if (hold != nil && placement.Holder(hold) == key) || (next != nil && next.Namespace == key.Namespace && next.Group == key.Name) {
			inv.notify(name)
		}
	}
}
