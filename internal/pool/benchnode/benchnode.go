// Package benchnode answers questions about one BenchNode: whether its back end
// is alive, how far its run has come, and whether its settings are restored.
// The extender, the planner and the back ends share these answers.
package benchnode

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ServerRole is the role of a trial's server, whose usage an agent counts only from when it is ready.
const ServerRole = "quietbench-server"

// heartbeatTimeout is three missed heartbeats.
const heartbeatTimeout = 3 * time.Minute

// BackendOf returns what tunes and measures a node now, or "" if nothing does. bench may be nil.
func BackendOf(bench *v1alpha1.BenchNode, now time.Time) v1alpha1.Backend {
	if bench == nil || bench.Status.Heartbeat == nil {
		return ""
	}
	if now.Sub(bench.Status.Heartbeat.Time) > heartbeatTimeout {
		return ""
	}
	return bench.Status.Backend
}

// Noise returns why a running back end finds the node noisy, or "" if none does. bench may be nil.
func Noise(bench *v1alpha1.BenchNode, now time.Time) string {
	if BackendOf(bench, now) == "" {
		return ""
	}
	quiet := meta.FindStatusCondition(bench.Status.Conditions, v1alpha1.ConditionQuiet)
	if quiet == nil || quiet.Status != metav1.ConditionFalse {
		return ""
	}
	return cmp.Or(quiet.Message, "its back end gives no cause")
}

// IsUneventful reports whether a node is free, kept for nobody, not noisy, and has its original settings.
func IsUneventful(bench *v1alpha1.BenchNode) bool {
	isFree := bench.Spec.Hold == nil && bench.Spec.Next == nil && bench.DeletionTimestamp == nil
	isAsFound := bench.Status.ActiveProfile == "" && RestoreFailure(bench) == ""
	return isFree && isAsFound && !meta.IsStatusConditionFalse(bench.Status.Conditions, v1alpha1.ConditionQuiet)
}

// RunPhaseOf returns the phase of the run in the spec, or "" if the back end has not yet reported on it.
func RunPhaseOf(bench *v1alpha1.BenchNode) v1alpha1.RunPhase {
	wanted := bench.Spec.Run
	reported := bench.Status.Run
	if wanted == nil || reported == nil || reported.ID != wanted.ID || !statusIsCurrent(bench) {
		return ""
	}
	return reported.Phase
}

func statusIsCurrent(bench *v1alpha1.BenchNode) bool {
	return bench.Status.ObservedGeneration >= bench.Generation
}

// Underway reports whether there is a run, in a phase that is not final.
func Underway(run *v1alpha1.RunStatus) bool {
	if run == nil {
		return false
	}
	return run.Phase == v1alpha1.RunPreparing || run.Phase == v1alpha1.RunNoisy || run.Phase == v1alpha1.RunReady
}

// Restored reports whether a held node is being released and has its original settings again.
func Restored(bench *v1alpha1.BenchNode, now time.Time) bool {
	hold := bench.Spec.Hold
	if !hold.Releasing || bench.Spec.Run != nil || RestoreFailure(bench) != "" {
		return false
	}
	backendStopped := BackendOf(bench, now) == ""
	if backendStopped && (!hold.Tuned || lastStatusIsRestored(bench.Status)) {
		return true
	}
	return statusIsCurrent(bench) && bench.Status.Run == nil
}

// lastStatusIsRestored reports whether a stopped back end's last status shows the node restored.
// That can be trusted, because a back end changes settings only while its stored status shows a run underway.
func lastStatusIsRestored(status v1alpha1.BenchNodeStatus) bool {
	return meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionRestored) && !Underway(status.Run)
}

// RestoreFailure returns the back end's message about a setting that it cannot restore, or "".
func RestoreFailure(bench *v1alpha1.BenchNode) string {
	restored := meta.FindStatusCondition(bench.Status.Conditions, v1alpha1.ConditionRestored)
	if restored == nil || restored.Reason != v1alpha1.ReasonRestoreFailed {
		return ""
	}
	return cmp.Or(restored.Message, restored.Reason)
}
