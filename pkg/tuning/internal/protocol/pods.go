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
)

// pod is what the agent needs to know of a pod on its node.
type pod struct {
	name  string
	bound time.Time
	phase corev1.PodPhase
	// resident pods, DaemonSets' and static ones, belong on every node.
	resident bool
	// leaving pods have ended or are being deleted.
	leaving bool
	deleted bool
}

func podOf(p *corev1.Pod) pod {
	owner := metav1.GetControllerOf(p)
	_, static := p.Annotations[corev1.MirrorPodAnnotationKey]
	facts := pod{
		name:     p.Namespace + "/" + p.Name,
		bound:    p.CreationTimestamp.Time,
		phase:    p.Status.Phase,
		resident: static || owner != nil && owner.Kind == "DaemonSet",
		leaving:  p.DeletionTimestamp != nil || p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed,
	}
	for _, condition := range p.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.LastTransitionTime.After(facts.bound) {
			facts.bound = condition.LastTransitionTime.Time
		}
	}
	return facts
}

type pods map[types.UID]pod

// allStarted says that some of the held pods run, and that none is still starting.
func (ps pods) allStarted(held sets.Set[types.UID]) bool {
	running := false
	for uid, p := range ps {
		if !held.Has(uid) || p.deleted {
			continue
		}
		if p.phase == corev1.PodPending {
			return false
		}
		running = running || p.phase == corev1.PodRunning
	}
	return running
}

// intruders has a sentence for each pod that got onto the node in spite of a
// hold. atStart is the node's pods when the run began, which settles the cases
// that timestamps, being in whole seconds, cannot.
func (ps pods) intruders(atStart pods, held sets.Set[types.UID], heldSince time.Time) []string {
	var found []string
	for uid, p := range ps {
		earlier, wasThere := atStart[uid]
		if held.Has(uid) || p.resident || wasThere && (earlier.leaving || !earlier.bound.After(heldSince)) {
			continue
		}
		found = append(found, fmt.Sprintf("pod %s got onto the node", p.name))
	}
	slices.Sort(found)
	return found
}

// PodLog records the node's pods. It keeps deleted ones until told, so that a brief visit is not missed.
type PodLog struct {
	mu   sync.Mutex
	pods pods
}

// Record takes the latest state of a pod.
func (l *PodLog) Record(p *corev1.Pod, deleted bool) {
	facts := podOf(p)
	facts.deleted, facts.leaving = deleted, facts.leaving || deleted
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pods == nil {
		l.pods = pods{}
	}
	l.pods[p.UID] = facts
}

func (l *PodLog) snapshot() pods {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.pods)
}

func (l *PodLog) forgetDeleted() {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.pods, func(_ types.UID, p pod) bool { return p.deleted })
}
