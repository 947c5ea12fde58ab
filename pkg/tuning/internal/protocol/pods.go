package protocol

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/quietbench/quietbench/internal/kube"
)

// podState is what the agent needs to know of a pod on its node.
type podState struct {
	name  string
	bound time.Time
	phase corev1.PodPhase
	// daemon is true for a DaemonSet's pod or a static one. Those belong on every node.
	daemon bool
	// ending is true for a pod that has ended, is being deleted, or was deleted.
	ending  bool
	deleted bool
}

func stateOf(pod *corev1.Pod, deleted bool) podState {
	owner := metav1.GetControllerOf(pod)
	_, static := pod.Annotations[corev1.MirrorPodAnnotationKey]
	ended := kube.HasEnded(pod)
	state := podState{
		name:    pod.Namespace + "/" + pod.Name,
		bound:   pod.CreationTimestamp.Time,
		phase:   pod.Status.Phase,
		daemon:  static || (owner != nil && owner.Kind == "DaemonSet"),
		ending:  ended || deleted || pod.DeletionTimestamp != nil,
		deleted: deleted,
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.LastTransitionTime.After(state.bound) {
			state.bound = condition.LastTransitionTime.Time
		}
	}
	return state
}

type podStates map[types.UID]podState

// anyActive reports whether one of the held pods is on the node and not ending.
func (pods podStates) anyActive(held sets.Set[types.UID]) bool {
	for uid, pod := range pods {
		if held.Has(uid) && !pod.ending {
			return true
		}
	}
	return false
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
func (pods podStates) foreignArrivals(atStart podStates, held sets.Set[types.UID], heldSince time.Time) []string {
	var found []string
	for uid, pod := range pods {
		if held.Has(uid) || pod.daemon {
			continue
		}
		earlier, wasThere := atStart[uid]
		if wasThere && (earlier.ending || !earlier.bound.After(heldSince)) {
			continue
		}
		found = append(found, fmt.Sprintf("pod %s got onto the node", pod.name))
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
