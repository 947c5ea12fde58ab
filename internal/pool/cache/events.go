package cache

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/selector"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Apply records one watch event. old is nil for an object that was added, and current for one that
// was deleted or no longer matches its watch. The store keeps current, which must not change afterwards.
func (s *Store) Apply(old, current runtime.Object) {
	old = trim(old)
	current = trim(current)
	update := s.update
	if _, isBenchNode := cmp.Or(current, old).(*v1alpha1.BenchNode); isBenchNode {
		// In a large pool, agents report more often than the scheduler calls.
		update = s.updateKeepingUsage
	}
	update(func() {
		switch cmp.Or(current, old).(type) {
		case *corev1.Node:
			dispatch(s.setNode, old, current)
		case *podSummary:
			dispatch(s.setPod, old, current)
		case *v1alpha1.BenchNode:
			dispatch(s.setBenchNode, old, current)
		case *trialSummary:
			dispatch(s.setTrial, old, current)
		case *v1alpha1.TuningProfile:
			dispatch(s.setProfile, old, current)
		case *v1alpha1.SearchSpace:
			dispatch(s.setSearchSpace, old, current)
		case *resourcev1.DeviceClass:
			dispatch(s.setDeviceClass, old, current)
		}
	})
}

// dispatch calls set with both objects as its type. A nil object becomes a nil pointer.
func dispatch[T runtime.Object](set func(old, current T), old, current runtime.Object) {
	typedOld, _ := old.(T)
	typedCurrent, _ := current.(T)
	set(typedOld, typedCurrent)
}

func (s *Store) setNode(old, current *corev1.Node) {
	name := cmp.Or(current, old).Name
	s.changeNode(name, func(entry *nodeEntry) {
		entry.matches = selector.MatchCache{}
		if current == nil {
			entry.NodeInfo = placement.NodeInfo{}
			delete(s.pool.Nodes, name)
			return
		}
		entry.NodeInfo = placement.NewNodeInfo(current)
		if s.pool.Nodes[name] == nil {
			entry.Joined = current.CreationTimestamp.Time
			if s.Ready() {
				entry.Joined = s.clock.Now()
			}
			// Copied keys lie close together in memory, which spares CPU cache misses when thousands are looked up.
			s.pool.Nodes[strings.Clone(name)] = &entry.Node
		}
	})
}

func (s *Store) setBenchNode(old, current *v1alpha1.BenchNode) {
	name := cmp.Or(current, old).Name
	delete(s.pool.Held, name)
	if current != nil && (current.Spec.Hold != nil || current.Spec.Next != nil) {
		s.pool.Held[name] = current
	}
	s.changeNode(name, func(entry *nodeEntry) { entry.SetBench(current) })
	for _, bench := range []*v1alpha1.BenchNode{old, current} {
		if bench != nil && bench.Spec.Hold != nil {
			s.notifyGroup(placement.Holder(bench.Spec.Hold))
		}
	}
}

func (s *Store) setPod(old, current *podSummary) {
	if old != nil {
		s.removePod(old)
	}
	if current != nil {
		s.addPod(current)
	}
}

func (s *Store) addPod(pod *podSummary) {
	if pod.node != "" {
		s.changeNode(pod.node, func(entry *nodeEntry) { entry.Requested = entry.Requested.Plus(pod.requests) })
	}
	if pod.member != nil {
		s.changeGroup(pod.member.Group, func(group *placement.Group) { group.Pods[pod.UID] = pod.member })
	}
}

func (s *Store) removePod(pod *podSummary) {
	if pod.node != "" {
		s.changeNode(pod.node, func(entry *nodeEntry) { entry.Requested = entry.Requested.Minus(pod.requests) })
	}
	if pod.member == nil {
		return
	}
	s.changeGroup(pod.member.Group, func(group *placement.Group) {
		delete(group.Pods, pod.UID)
		if pod.node != "" {
			group.Vacated = s.clock.Now()
		}
	})
}

func (s *Store) setTrial(old, current *trialSummary) {
	if old != nil {
		s.changeGroup(old.group, func(group *placement.Group) { old.addTo(group, -1) })
	}
	if current != nil {
		s.changeGroup(current.group, func(group *placement.Group) { current.addTo(group, 1) })
	}
}

func (t *trialSummary) addTo(group *placement.Group, count int) {
	group.Trials += count
	if t.queued {
		group.Queued += count
	}
}

func (s *Store) setProfile(old, current *v1alpha1.TuningProfile) {
	if current == nil {
		delete(s.pool.Profiles, old.Name)
	} else {
		s.pool.Profiles[current.Name] = current
	}
}

func (s *Store) setSearchSpace(old, current *v1alpha1.SearchSpace) {
	if current == nil {
		delete(s.pool.Spaces, old.Name)
	} else {
		s.pool.Spaces[current.Name] = current
	}
}

func (s *Store) setDeviceClass(old, current *resourcev1.DeviceClass) {
	if current == nil {
		delete(s.pool.DeviceClasses, old.Name)
	} else {
		s.pool.DeviceClasses[current.Name] = corev1.ResourceName(ptr.Deref(current.Spec.ExtendedResourceName, ""))
	}
}

// changeNode adds the node's entry if there is none, and drops it once nothing refers to the node.
func (s *Store) changeNode(name string, change func(*nodeEntry)) {
	entry := s.nodes[name]
	if entry == nil {
		entry = &nodeEntry{}
		entry.MatchCache = &entry.matches
		s.nodes[name] = entry
	}
	change(entry)
	unused := s.pool.Nodes[name] == nil && entry.Bench == nil && entry.Requested.Pods == 0
	if unused {
		delete(s.nodes, name)
	}
	s.notify(name)
}

// changeGroup adds the group if there is none, and drops it once it is empty.
func (s *Store) changeGroup(key placement.GroupKey, change func(*placement.Group)) {
	group := s.pool.Groups[key]
	if group == nil {
		group = &placement.Group{Pods: map[types.UID]*placement.Member{}}
		s.pool.Groups[key] = group
	}
	change(group)
	if len(group.Pods) == 0 && group.Trials == 0 {
		delete(s.pool.Groups, key)
	}
	s.notifyGroup(key)
}
