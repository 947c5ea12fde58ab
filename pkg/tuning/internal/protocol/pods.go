package protocol

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/node/noise"
	"github.com/quietbench/quietbench/internal/node/usage"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// podState is what the agent needs to know of a pod on its node.
type podState struct {
	noise.Pod
	cgroupUID types.UID
	bound     time.Time
	phase     corev1.PodPhase
	// ending is true for a pod that has ended, is being deleted, or was deleted.
	ending  bool
	deleted bool
	// runID is that of the run that the pod was made for, if any.
	runID string
	usage usage.Pod
}

func stateOf(pod *corev1.Pod, deleted bool) podState {
	ended := kube.HasEnded(pod)
	state := podState{
		Pod:       noise.DescribePod(pod),
		cgroupUID: noise.CgroupUID(pod),
		bound:     pod.CreationTimestamp.Time,
		phase:     pod.Status.Phase,
		ending:    ended || deleted || pod.DeletionTimestamp != nil,
		deleted:   deleted,
		runID:     pod.Annotations[v1alpha1.AnnotationRun],
		usage:     describeForUsage(pod),
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.LastTransitionTime.After(state.bound) {
			state.bound = condition.LastTransitionTime.Time
		}
	}
	return state
}

type podStates map[types.UID]podState

// active returns those of the held pods that are on the node and not ending.
func (pods podStates) active(held sets.Set[types.UID]) sets.Set[types.UID] {
	active := sets.New[types.UID]()
	for uid, pod := range pods {
		if held.Has(uid) && !pod.ending {
			active.Insert(uid)
		}
	}
	return active
}

// anyLive reports whether one of the held pods may still have a process, even if it is being deleted.
func (pods podStates) anyLive(held sets.Set[types.UID]) bool {
	for uid, pod := range pods {
		hasEnded := pod.phase == corev1.PodSucceeded || pod.phase == corev1.PodFailed
		if held.Has(uid) && !hasEnded && !pod.deleted {
			return true
		}
	}
	return false
}

// describe returns the pods as a measurement needs them. It includes held pods that the watch has not shown.
func (pods podStates) describe(held sets.Set[types.UID]) noise.Pods {
	described := noise.Pods{}
	for _, pod := range pods {
		described[pod.cgroupUID] = pod.Pod
	}
	for uid := range held {
		pod := described[uid]
		pod.Held = true
		described[uid] = pod
	}
	return described
}

// allStarted reports whether some of the held pods run, and none is still starting.
func (pods podStates) allStarted(held sets.Set[types.UID]) bool {
	running := false
	for uid, pod := range pods {
		if !held.Has(uid) || pod.deleted {
			continue
		}
		switch pod.phase {
		case corev1.PodPending:
			return false
		case corev1.PodRunning:
			running = true
		}
	}
	return running
}

// foreignArrivals returns a sentence for each pod that got onto the node in spite of a hold. atStart has the
// node's pods when the run began, which settles the cases that timestamps, being in whole seconds, cannot.
func (pods podStates) foreignArrivals(
	atStart podStates, held sets.Set[types.UID], heldSince time.Time, limits noise.Limits,
) []string {
	described := pods.describe(held)
	var found []string
	for uid, pod := range pods {
		if held.Has(uid) || pod.Daemon || described.Serves(pod.Pod) || limits.Ignores(pod.Name) {
			continue
		}
		earlier, wasThere := atStart[uid]
		if wasThere && (earlier.ending || !earlier.bound.After(heldSince)) {
			continue
		}
		found = append(found, fmt.Sprintf("pod %s got onto the node", pod.Name))
	}
	slices.Sort(found)
	return found
}

// PodTracker records the node's pods. It keeps deleted ones until the run is over, so that
// a pod which came and went is not missed. It is safe for concurrent use.
type PodTracker struct {
	mu   sync.Mutex
	pods podStates
}

// Record takes the latest state of a pod.
func (t *PodTracker) Record(pod *corev1.Pod, deleted bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pods == nil {
		t.pods = podStates{}
	}
	t.pods[pod.UID] = stateOf(pod, deleted)
}

func (t *PodTracker) snapshot() podStates {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.pods)
}

func (t *PodTracker) forgetDeleted() {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.pods, func(_ types.UID, pod podState) bool { return pod.deleted })
}
