package holds

import (
	"slices"
	"time"

	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// claimTimeout is how long a group may take to write its hold to all of its nodes.
// The upper bound is just over the time after which the extender gives up.
func claimTimeout(nodes int32) time.Duration {
	return min(5*time.Second+time.Duration(nodes)*250*time.Millisecond, 30*time.Second)
}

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
	// StartMissed means that a pod was not bound within the start deadline.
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
	case hasBoundPod(group) && group.Trials > 0:
		// If a later pod cannot start, the planner ends the trial.
		return "", hold.Expires.Time
	case hasBoundPod(group):
		return reviewLaterPods(pool, hold, now)
	case node == nil || !node.Schedulable():
		return NodeLost, now
	case group.Trials == 0 && runIsBroken(bench):
		// A group with Trials keeps its hold: its next pod brings a new run, or learns of the failure when it binds.
		return RunBroken, now
	case group.Queued > 0 && len(group.Pods) == 0 && isWhole(pool, hold):
		return reviewQueued(pool, bench, now)
	}

	reason := StartMissed
	deadline := hold.Expires.Time
	if created := oldestPod(group); !created.IsZero() {
		waitingSince := latest(created, hold.Since.Time, group.Vacated)
		deadline = earliest(deadline, waitingSince.Add(pool.Limits.StartDeadline))
	}
	if !isWhole(pool, hold) {
		reason = NodeLost
		deadline = earliest(deadline, hold.Since.Add(claimTimeout(hold.Nodes)))
	}
	if now.Before(deadline) {
		return "", deadline
	}
	return reason, now
}

// isWhole reports whether the group has all the nodes of its hold.
func isWhole(pool *placement.Pool, hold *v1alpha1.Hold) bool {
	return len(pool.HeldBy(placement.Holder(hold))) == int(hold.Nodes)
}

// reviewQueued ends the hold of a group whose next trial waits in a queue, if another
// group wants the node. That group may have the very quota that the trial waits for.
func reviewQueued(pool *placement.Pool, bench *v1alpha1.BenchNode, now time.Time) (EndReason, time.Time) {
	hold := bench.Spec.Hold
	idleSince := latest(hold.Since.Time, pool.Groups[placement.Holder(hold)].Vacated)
	if deadline := idleSince.Add(pool.Limits.StartDeadline); now.Before(deadline) {
		return "", earliest(deadline, hold.Expires.Time)
	}
	if Nominate(pool, bench.Name, now) != nil {
		return StartMissed, now
	}
	return "", earliest(now.Add(pool.Limits.StartDeadline), hold.Expires.Time)
}

// reviewLaterPods ends the hold of a running group if one of its pods can never join the others.
// Those that run keep their nodes until they end, and that pod takes a new hold.
func reviewLaterPods(pool *placement.Pool, hold *v1alpha1.Hold, now time.Time) (EndReason, time.Time) {
	group := pool.Groups[placement.Holder(hold)]
	next := hold.Expires.Time
	for _, member := range group.Pods {
		if member.Waiting == nil {
			continue
		}
		deadline := latest(member.Created, hold.Since.Time, group.Vacated).Add(pool.Limits.StartDeadline)
		if now.Before(deadline) {
			next = earliest(next, deadline)
			continue
		}
		// The group's other nodes may have been reviewed first.
		if !isWhole(pool, hold) || rulesOutHeldNodes(pool, member, now) {
			return StartMissed, now
		}
		next = earliest(next, now.Add(pool.Limits.StartDeadline))
	}
	return "", next
}

func rulesOutHeldNodes(pool *placement.Pool, member *placement.Member, now time.Time) bool {
	request, err := member.Request(pool.Catalog)
	return err == nil && placement.NewEvaluator(pool, request, now).RulesOutHeldNodes()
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
