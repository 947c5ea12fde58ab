package holds

import (
	"slices"
	"time"

	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// claimTimeout is how long a group may take to write its hold to all of its nodes.
const claimTimeout = 5 * time.Second

// EndReason is why a hold ends. It appears in events and metrics.
type EndReason string

const (
	// Finished means that the group has no live pod and no unfinished Trial.
	Finished EndReason = "Finished"
	// Expired means that the hold has lasted as long as the administrator allows.
	Expired EndReason = "Expired"
	// Revoked means that the BenchNode is being deleted.
	Revoked EndReason = "Revoked"
	// NodeLost means that the group lacks one of its nodes, or cannot use it.
	NodeLost EndReason = "NodeLost"
	// RunBroken means that the back end reported the run as failed or interrupted.
	RunBroken EndReason = "RunBroken"
	// StartMissed means that no pod was bound within the start deadline.
	StartMissed EndReason = "StartDeadline"
)

// DeletesPods reports whether the group's pods are deleted rather than waited for.
func (r EndReason) DeletesPods() bool { return r == Expired || r == Revoked }

// Review returns why a BenchNode's hold must end now. If it need not, Review returns "" and when to review it again.
func Review(pool *placement.Pool, bench *v1alpha1.BenchNode, now time.Time) (EndReason, time.Time) {
	hold := bench.Spec.Hold
	group := pool.Groups[placement.Holder(hold)]
	node := pool.Nodes[bench.Name]
	switch {
	case bench.DeletionTimestamp != nil:
		return Revoked, now
	case !now.Before(hold.Expires.Time):
		return Expired, now
	case group == nil:
		return Finished, now
	case hasBoundPod(group):
		return "", hold.Expires.Time
	case node == nil || !node.Schedulable():
		return NodeLost, now
	case group.Trials == 0 && runIsBroken(bench):
		// A group with Trials keeps its hold: its next pod brings a new run, or learns of the failure when it binds.
		return RunBroken, now
	}

	reason := StartMissed
	deadline := hold.Expires.Time
	if created := oldestPod(group); !created.IsZero() {
		waitingSince := latest(created, hold.Since.Time, group.Vacated)
		deadline = earliest(deadline, waitingSince.Add(pool.Limits.StartDeadline))
	}
	if len(pool.HeldBy(placement.Holder(hold))) != int(hold.Nodes) {
		reason = NodeLost
		deadline = earliest(deadline, hold.Since.Add(claimTimeout))
	}
	if now.Before(deadline) {
		return "", deadline
	}
	return reason, now
}

func runIsBroken(bench *v1alpha1.BenchNode) bool {
	phase := benchnode.RunPhaseOf(bench)
	return phase == v1alpha1.RunFailed || phase == v1alpha1.RunInterrupted
}

func hasBoundPod(group *placement.Group) bool {
	for _, member := range group.Pods {
		if member.Node != "" {
			return true
		}
	}
	return false
}

// oldestPod returns when the group's oldest pod was created, or the zero time if it has no pod.
func oldestPod(group *placement.Group) time.Time {
	var oldest time.Time
	for _, member := range group.Pods {
		if oldest.IsZero() || member.Created.Before(oldest) {
			oldest = member.Created
		}
	}
	return oldest
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
func latest(times ...time.Time) time.Time   { return slices.MaxFunc(times, time.Time.Compare) }
