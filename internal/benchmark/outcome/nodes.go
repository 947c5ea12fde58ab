package outcome

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// BrokenReservation returns nil if every bound pod is on a node that has been held and tuned for this run throughout.
func (r *Run) BrokenReservation() *Verdict {
	for _, pod := range r.Pods {
		if _, byUs := pod.Annotations[v1alpha1.AnnotationNoiseChecked]; pod.Spec.NodeName != "" && !byUs {
			return Failed(v1alpha1.ReasonNotReserved, "pod %s was bound without a reservation: check that the scheduler calls the extender, with ignorable: false", pod.Name)
		}
	}
	if hold := r.Trial.Status.Hold; hold.ID != "" && !r.Now.Before(hold.Expires.Time) {
		return Failed(v1alpha1.ReasonTimeout, "it had not ended when its hold reached the administrator's limit")
	}
	for _, node := range r.Nodes {
		switch {
		case node.Object == nil || node.Bench == nil || !r.heldOn(node.Bench):
			return Disturbed(v1alpha1.ReasonNodeLost, "node %s is gone or no longer held", node.Name)
		case !placement.IsReady(node.Object):
			return Disturbed(v1alpha1.ReasonNodeLost, "node %s is not ready", node.Name)
		case !r.needsClosing(node):
		case benchnode.BackendOf(node.Bench, r.Now) == "":
			return Disturbed(v1alpha1.ReasonNodeLost, "the agent on %s has stopped answering", node.Name)
		case slices.Contains([]v1alpha1.RunPhase{v1alpha1.RunInterrupted, v1alpha1.RunFailed}, benchnode.RunPhaseOf(node.Bench)):
			return Disturbed(v1alpha1.ReasonInterrupted, "node %s: %s", node.Name, node.Bench.Status.Run.Message)
		}
	}
	return nil
}

func (r *Run) heldOn(bench *v1alpha1.BenchNode) bool {
	hold, run := bench.Spec.Hold, bench.Spec.Run
	if hold == nil || run == nil || run.ID != string(r.Trial.UID) || (r.Trial.Status.Hold.ID != "" && hold.ID != r.Trial.Status.Hold.ID) {
		return false
	}
	return slices.ContainsFunc(hold.Pods, func(held v1alpha1.HeldPod) bool {
		return slices.ContainsFunc(r.Pods, func(p *corev1.Pod) bool { return p.UID == held.UID })
	})
}

// needsClosing reports whether a back end vouched for the node at the start, and so must do so again at the end.
func (r *Run) needsClosing(node Node) bool {
	return settings.ChangesNode(node.Bench.Spec.Run.NodeTuning) || slices.ContainsFunc(r.Pods, func(pod *corev1.Pod) bool {
		return pod.Spec.NodeName == node.Name && pod.Annotations[v1alpha1.AnnotationNoiseChecked] == "true"
	})
}

// Unclosed returns the nodes whose closing read-back is outstanding. The reservation must not be broken.
func (r *Run) Unclosed() []*v1alpha1.BenchNode {
	var unclosed []*v1alpha1.BenchNode
	for _, node := range r.Nodes {
		if r.needsClosing(node) && benchnode.RunPhaseOf(node.Bench) != v1alpha1.RunClosed {
			unclosed = append(unclosed, node.Bench)
		}
	}
	return unclosed
}

// Noise returns nil if no node has reported a disturbance.
func (r *Run) Noise() *Verdict {
	for _, node := range r.Nodes {
		if closed := r.closing(node); closed != nil && len(closed.Disturbances) > 0 {
			return Disturbed(v1alpha1.ReasonNoise, "node %s: %s", node.Name, strings.Join(closed.Disturbances, "; "))
		}
	}
	return nil
}

func (r *Run) closing(node Node) *v1alpha1.RunStatus {
	if node.Bench == nil || !r.heldOn(node.Bench) || benchnode.RunPhaseOf(node.Bench) != v1alpha1.RunClosed {
		return nil
	}
	return node.Bench.Status.Run
}
