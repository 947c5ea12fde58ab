package placement

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Hitch is why a reserved node cannot take a pod.
type Hitch struct {
	Node    string
	Phase   v1alpha1.RunPhase
	Message string
	// Final is true if waiting for this run is of no use.
	Final bool
}

func (h *Hitch) Error() string { return "node " + h.Node + ": " + h.Message }

// Check returns nil if the node is reserved, tuned and idle for this run and this boot.
func (r Reservation) Check(node *corev1.Node, bench *v1alpha1.BenchNode, now time.Time) *Hitch {
	if node == nil || bench == nil || !r.standsOn(bench) || !now.Before(bench.Spec.Hold.Expires.Time) {
		return &Hitch{Node: r.Target, Final: true, Message: "the reservation has ended"}
	}
	hitch := &Hitch{Node: node.Name, Phase: RunPhaseOf(bench)}
	boot := node.Status.NodeInfo.BootID
	switch {
	case !ChangesNode(r.Run.NodeTuning) && BackendOf(bench, now) == "":
		return nil
	case hitch.Phase == "" || hitch.Phase == v1alpha1.RunPreparing:
		hitch.Message = "it is still being tuned and checked"
	case boot != "" && boot != bench.Status.BootID:
		hitch.Phase, hitch.Message = "", "it has not been checked since it rebooted"
	case hitch.Phase == v1alpha1.RunReady:
		return nil
	case hitch.Phase == v1alpha1.RunNoisy:
		// A group in the middle of a block waits for calm. A new one tries another node.
		hitch.Final, hitch.Message = r.Fresh, "it is not idle"
	default:
		hitch.Final, hitch.Message = true, bench.Status.Run.Message
	}
	return hitch
}

func (r Reservation) standsOn(bench *v1alpha1.BenchNode) bool {
	hold, run := bench.Spec.Hold, bench.Spec.Run
	return hold != nil && hold.ID == r.Hold.ID && !hold.Releasing && r.asksFor(run) && !run.Ended
}
