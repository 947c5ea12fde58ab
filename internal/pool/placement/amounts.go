package placement

import (
	"iter"
	"maps"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Amounts are resources as the scheduler counts them. The three that every
// node has are fields, which keeps 50,000 pods small and the filter fast.
type Amounts struct {
	MilliCPU, Memory, Pods int64
	Other                  map[corev1.ResourceName]int64
}

// AmountsOf converts a resource list.
func AmountsOf(list corev1.ResourceList) Amounts {
	var amounts Amounts
	for name, quantity := range list {
		switch name {
		case corev1.ResourceCPU:
			amounts.MilliCPU = quantity.MilliValue()
		case v1alpha1.ResourceSlot:
			// This only sends the pod to the extender. No node has it.
		default:
			amounts.add(name, quantity.Value())
		}
	}
	return amounts
}

// RequestsOf counts a pod with its init containers, sidecars and overhead.
func RequestsOf(pod *corev1.Pod) Amounts {
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{UseStatusResources: true})
	amounts := AmountsOf(requests)
	amounts.Pods = 1
	return amounts
}

// Of returns the amount of one resource.
func (a *Amounts) Of(name corev1.ResourceName) int64 {
	switch name {
	case corev1.ResourceCPU:
		return a.MilliCPU
	case corev1.ResourceMemory:
		return a.Memory
	case corev1.ResourcePods:
		return a.Pods
	}
	return a.Other[name]
}

// Plus returns a + b.
func (a Amounts) Plus(b Amounts) Amounts { return a.plusMultiple(1, b) }

// Minus returns a - b.
func (a Amounts) Minus(b Amounts) Amounts { return a.plusMultiple(-1, b) }

func (a Amounts) plusMultiple(factor int64, b Amounts) Amounts {
	a.Other = maps.Clone(a.Other)
	for name, amount := range b.all() {
		a.add(name, factor*amount)
	}
	return a
}

func (a *Amounts) add(name corev1.ResourceName, amount int64) {
	switch name {
	case corev1.ResourceCPU:
		a.MilliCPU += amount
	case corev1.ResourceMemory:
		a.Memory += amount
	case corev1.ResourcePods:
		a.Pods += amount
	default:
		if a.Other == nil {
			a.Other = map[corev1.ResourceName]int64{}
		}
		a.Other[name] += amount
	}
}

func (a Amounts) all() iter.Seq2[corev1.ResourceName, int64] {
	return func(yield func(corev1.ResourceName, int64) bool) {
		more := yield(corev1.ResourceCPU, a.MilliCPU) &&
			yield(corev1.ResourceMemory, a.Memory) &&
			yield(corev1.ResourcePods, a.Pods)
		if more {
			maps.All(a.Other)(yield)
		}
	}
}
