package holds

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ApplyHold returns the BenchNode's spec with the reservation's hold in it, which changes no setting.
// It fails if another group has taken the node, or if the group's hold is ending.
func ApplyHold(r placement.Reservation, bench *v1alpha1.BenchNode) (v1alpha1.BenchNodeSpec, error) {
	spec := *bench.Spec.DeepCopy()
	if r.Fresh && isFree(bench) {
		spec.Hold = r.Hold.DeepCopy()
		spec.Next = nil
	}
	if !isActive(spec.Hold, r.Hold.ID) {
		return spec, fmt.Errorf("node %s was taken or released meanwhile", bench.Name)
	}
	spec.Hold.TunesMachine = spec.Hold.TunesMachine || r.Hold.TunesMachine
	return spec, nil
}

// Apply is ApplyHold, and adds the reservation's run and pod.
func Apply(r placement.Reservation, bench *v1alpha1.BenchNode) (v1alpha1.BenchNodeSpec, error) {
	spec, err := ApplyHold(r, bench)
	if err != nil {
		return spec, err
	}
	if !sameRun(spec.Run, r.Run) {
		spec.Run = r.Run.DeepCopy()
	}
	if bench.Name == r.Target {
		// The node must have each setting that any of its pods takes from it.
		spec.Run.PodSettings = slices.DeleteFunc(spec.Run.PodSettings, func(name string) bool {
			return !slices.Contains(r.Run.PodSettings, name)
		})
	}
	if settings.ChangesNode(r.Run.NodeTuning) {
		spec.Hold.Tuned = true
	}
	if bench.Name == r.Target && !slices.Contains(spec.Hold.Pods, r.Pod) {
		spec.Hold.Pods = slices.DeleteFunc(spec.Hold.Pods, func(pod v1alpha1.HeldPod) bool { return pod == r.Replaces })
		spec.Hold.Pods = append(spec.Hold.Pods, r.Pod)
	}
	return spec, nil
}

// NodesToWrite returns the reservation's nodes, without those that the pool shows as Apply would leave them.
// If the pool is wrong about one, CheckReady finds that out before the pod is bound.
func NodesToWrite(pool *placement.Pool, r placement.Reservation) []string {
	return slices.DeleteFunc(slices.Clone(r.Nodes), func(name string) bool {
		bench := pool.Held[name]
		if bench == nil || name == r.Target {
			return false
		}
		spec, err := Apply(r, bench)
		return err == nil && equality.Semantic.DeepEqual(spec, bench.Spec)
	})
}

func isFree(bench *v1alpha1.BenchNode) bool {
	return bench.Spec.Hold == nil && bench.DeletionTimestamp == nil && benchnode.RestoreFailure(bench) == ""
}

// isActive reports whether the hold has this ID and is not being released.
func isActive(hold *v1alpha1.Hold, id string) bool {
	return hold != nil && hold.ID == id && !hold.Releasing
}

// sameRun also compares the settings: a profile can be edited while its pod waits, and users choose run IDs.
func sameRun(current *v1alpha1.Run, wanted v1alpha1.Run) bool {
	return current != nil && current.ID == wanted.ID && equality.Semantic.DeepEqual(current.NodeTuning, wanted.NodeTuning)
}

// CheckLimits checks a hold that was just written against all holds as the API server has them.
// Two replicas can each pass the filter, and together exceed a limit or give one group two holds.
func CheckLimits(limits placement.Limits, fresh v1alpha1.Hold, held []v1alpha1.BenchNode) placement.Refusal {
	var inPool, inNamespace int
	for _, bench := range held {
		hold := bench.Spec.Hold
		if hold == nil {
			continue
		}
		sameGroup := placement.Holder(hold) == placement.Holder(&fresh)
		if sameGroup && hold.ID != fresh.ID && !hold.Releasing {
			return placement.OutsideGroup
		}
		if hold.Pool == fresh.Pool {
			inPool++
		}
		if hold.Namespace == fresh.Namespace {
			inNamespace++
		}
	}
	return limits.Check(inPool, inNamespace)
}

// CheckKernel checks a hold that was just written against those on the nodes that share its kernel.
func CheckKernel(r placement.Reservation, held []v1alpha1.BenchNode) placement.Refusal {
	for _, bench := range held {
		other := bench.Spec.Hold
		if other != nil && slices.Contains(r.SameKernel, bench.Name) && (other.TunesMachine || r.Hold.TunesMachine) {
			return placement.KernelTaken
		}
	}
	return placement.Refusal{}
}

// NotReadyError says why a reserved node cannot take a pod.
type NotReadyError struct {
	Node    string
	Phase   v1alpha1.RunPhase
	Message string
	// Final is true if the node will not become ready for this reservation.
	Final bool
}

func (e *NotReadyError) Error() string { return "node " + e.Node + ": " + e.Message }

// CheckAllReady is CheckReady for all the reservation's nodes, as the pool shows them. A final error comes first.
func CheckAllReady(pool *placement.Pool, r placement.Reservation, now time.Time) *NotReadyError {
	var last *NotReadyError
	for _, name := range r.Nodes {
		node := pool.Nodes[name]
		if node == nil {
			return &NotReadyError{Node: name, Final: true, Message: "it has left the pool"}
		}
		notReady := CheckReady(r, node.Node, node.Bench, now)
		if notReady == nil {
			continue
		}
		if notReady.Final {
			return notReady
		}
		last = notReady
	}
	return last
}

// CheckReady returns nil if the node is reserved, tuned and idle for this run and this boot.
// node and bench are nil if they do not exist.
func CheckReady(r placement.Reservation, node *corev1.Node, bench *v1alpha1.BenchNode, now time.Time) *NotReadyError {
	if node == nil || bench == nil || !inEffect(r, bench, now) {
		return &NotReadyError{Node: r.Target, Final: true, Message: "the reservation has ended"}
	}
	nothingToWaitFor := !settings.ChangesNode(r.Run.NodeTuning) && benchnode.BackendOf(bench, now) == ""
	if nothingToWaitFor {
		return nil
	}
	phase := benchnode.RunPhaseOf(bench)
	bootID := node.Status.NodeInfo.BootID
	switch {
	case phase == "" || phase == v1alpha1.RunPreparing:
		return &NotReadyError{Node: node.Name, Phase: phase, Message: "it is still being tuned and checked"}
	case bootID != "" && bootID != bench.Status.BootID:
		return &NotReadyError{Node: node.Name, Message: "it has not been checked since it rebooted"}
	case phase == v1alpha1.RunReady:
		return nil
	case phase == v1alpha1.RunNoisy:
		// A group in the middle of a block waits for the noise to end. A new one tries another node.
		message := "it is not idle: " + bench.Status.Run.Message
		return &NotReadyError{Node: node.Name, Phase: phase, Final: r.Fresh, Message: message}
	default:
		return &NotReadyError{Node: node.Name, Phase: phase, Final: true, Message: bench.Status.Run.Message}
	}
}

// inEffect reports whether the BenchNode still has the reservation's hold and run.
func inEffect(r placement.Reservation, bench *v1alpha1.BenchNode, now time.Time) bool {
	if !isActive(bench.Spec.Hold, r.Hold.ID) || !now.Before(bench.Spec.Hold.Expires.Time) {
		return false
	}
	return sameRun(bench.Spec.Run, r.Run) && !bench.Spec.Run.Ended
}
