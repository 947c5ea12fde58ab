package outcome

import (
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// brokenHold returns nil if every bound pod is on a node that has been held and tuned for this trial throughout.
func (o *Observation) brokenHold() *Termination {
	for _, pod := range o.Pods {
		_, boundByExtender := pod.Annotations[v1alpha1.AnnotationNoiseChecked]
		if pod.Spec.NodeName != "" && !boundByExtender {
			return Failed(v1alpha1.ReasonNotReserved, "pod %s was bound without a reservation: "+
				"check that the scheduler calls the extender, with ignorable: false", pod.Name)
		}
	}
	if hold := o.Trial.Status.Hold; hold.ID != "" && !o.Now.Before(hold.Expires.Time) {
		return Disturbed(v1alpha1.ReasonHoldExpired,
			"the trial had not ended when its hold reached the administrator's limit")
	}
	for _, node := range o.Nodes {
		if lost := o.nodeLost(node); lost != nil {
			return lost
		}
		if setupHold := o.Trial.Spec.SetupHold; setupHold != "" && node.Bench.Spec.Hold.ID != setupHold {
			return Disturbed(v1alpha1.ReasonNodeLost, "the block lost the nodes that it had set up")
		}
	}
	return nil
}

// lostContainer ends a trial whose container the runtime no longer found, as after a reboot.
func (o *Observation) lostContainer() *Termination {
	for _, pod := range o.Pods {
		for _, status := range statusesOf(pod) {
			// This is how containerd reports a container that it finds dead when it starts.
			if ended := status.State.Terminated; ended != nil && ended.Reason == "Unknown" && ended.ExitCode == 255 {
				return Disturbed(v1alpha1.ReasonNodeLost, "node %s lost container %s, as in a reboot",
					pod.Spec.NodeName, status.Name)
			}
		}
	}
	return nil
}

// copyOnNode ends a trial that has shared a node with a copy of its pod. The copy is
// placed as one of the group, so the agent does not report it.
func (o *Observation) copyOnNode() *Termination {
	for _, pod := range o.Copies {
		if slices.ContainsFunc(o.Nodes, func(node Node) bool { return node.Name == pod.Spec.NodeName }) {
			return Disturbed(v1alpha1.ReasonInterrupted,
				"pod %s got onto node %s: it has the trial's labels, and is not the workload's", pod.Name, pod.Spec.NodeName)
		}
	}
	return nil
}

func (o *Observation) nodeLost(node Node) *Termination {
	if node.Object == nil || !o.heldOn(node.Bench) {
		return Disturbed(v1alpha1.ReasonNodeLost, "node %s is gone or no longer held", node.Name)
	}
	if !placement.IsReady(node.Object) {
		return Disturbed(v1alpha1.ReasonNodeLost, "node %s is not ready", node.Name)
	}
	if !o.needsReadBack(node) {
		return nil
	}
	// The kubelet reports the pods that a reboot has ended before the agent is back to say so.
	if bootID := node.Object.Status.NodeInfo.BootID; bootID != "" && bootID != node.Bench.Status.BootID {
		return Disturbed(v1alpha1.ReasonNodeLost, "node %s has rebooted", node.Name)
	}
	if benchnode.BackendOf(node.Bench, o.Now) == "" {
		return Disturbed(v1alpha1.ReasonNodeLost, "the agent on %s has stopped answering", node.Name)
	}
	if phase := benchnode.RunPhaseOf(node.Bench); phase == v1alpha1.RunInterrupted || phase == v1alpha1.RunFailed {
		return Disturbed(v1alpha1.ReasonInterrupted, "node %s: %s", node.Name, node.Bench.Status.Run.Message)
	}
	return nil
}

// heldOn reports whether a BenchNode, which may be nil, is held for this trial and one of its pods.
func (o *Observation) heldOn(bench *v1alpha1.BenchNode) bool {
	if bench == nil || bench.Spec.Hold == nil || bench.Spec.Run == nil {
		return false
	}
	hold := bench.Spec.Hold
	recordedID := o.Trial.Status.Hold.ID
	sameHold := recordedID == "" || hold.ID == recordedID
	if !sameHold || bench.Spec.Run.ID != string(o.Trial.UID) {
		return false
	}
	return slices.ContainsFunc(hold.Pods, func(held v1alpha1.HeldPod) bool {
		return slices.ContainsFunc(o.Pods, func(pod *corev1.Pod) bool { return pod.UID == held.UID })
	})
}

// needsReadBack reports whether a back end tuned or checked the node at the start, and so must check it at the end.
func (o *Observation) needsReadBack(node Node) bool {
	wasChecked := slices.ContainsFunc(o.Pods, func(pod *corev1.Pod) bool {
		return pod.Spec.NodeName == node.Name && pod.Annotations[v1alpha1.AnnotationNoiseChecked] == "true"
	})
	return wasChecked || settings.ChangesNode(node.Bench.Spec.Run.NodeTuning)
}

// AwaitingReadBack returns the nodes that have yet to report their settings and noise after the run.
// Call it only if Termination has reported success.
func (o *Observation) AwaitingReadBack() []*v1alpha1.BenchNode {
	var awaited []*v1alpha1.BenchNode
	for _, node := range o.Nodes {
		if o.needsReadBack(node) && benchnode.RunPhaseOf(node.Bench) != v1alpha1.RunClosed {
			awaited = append(awaited, node.Bench)
		}
	}
	return awaited
}

// Noise returns a Termination if a node has reported a disturbance, and otherwise nil.
// Throttling counts against the variant, unless it is allowed or something else disturbed the run too.
func (o *Observation) Noise() *Termination {
	var throttled *Termination
	for _, node := range o.Nodes {
		closed := o.readBack(node)
		if closed == nil || len(closed.Disturbances) == 0 {
			continue
		}
		causes := strings.Join(closed.Disturbances, "; ")
		if !lo.EveryBy(closed.Disturbances, isThrottling) {
			return Disturbed(v1alpha1.ReasonNoise, "node %s: %s", node.Name, causes)
		}
		if !o.Plan.Benchmark.Spec.AllowThrottling {
			throttled = Failed(v1alpha1.ReasonThrottled, "node %s: %s: raise the limit, or set allowThrottling",
				node.Name, causes)
		}
	}
	return throttled
}

// isThrottling knows the agent's sentence by its words, which are the same in every release.
func isThrottling(disturbance string) bool { return strings.HasPrefix(disturbance, "throttling by ") }

// readBack returns what the node reported after the run, or nil if it has not.
func (o *Observation) readBack(node Node) *v1alpha1.RunStatus {
	if !o.heldOn(node.Bench) || benchnode.RunPhaseOf(node.Bench) != v1alpha1.RunClosed {
		return nil
	}
	return node.Bench.Status.Run
}
