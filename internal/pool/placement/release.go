package placement

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// claimPatience is how long a group may take to claim all of its nodes.
	claimPatience = 5 * time.Second
	// turnLength is ample for the scheduler to retry a pod that was nudged.
	turnLength = 2 * time.Second
)

// Ending is why a hold ends.
type Ending string

// The reasons for a hold to end.
const (
	Finished    Ending = "Finished"
	Expired     Ending = "Expired"
	Revoked     Ending = "Revoked"
	NodeLost    Ending = "NodeLost"
	RunBroken   Ending = "RunBroken"
	StartMissed Ending = "StartDeadline"
)

// EndsPods reports whether the group's pods are deleted rather than waited for.
func (e Ending) EndsPods() bool { return e == Expired || e == Revoked }

// Review says why a hold must end now. If it need not, it says when to ask again.
func (p *Pool) Review(bench *v1alpha1.BenchNode, now time.Time) (Ending, time.Time) {
	hold := bench.Spec.Hold
	group := p.Groups[Holder(hold)]
	switch {
	case bench.DeletionTimestamp != nil:
		return Revoked, now
	case !now.Before(hold.Expires.Time):
		return Expired, now
	case group == nil:
		return Finished, now
	}
	again := hold.Expires.Time
	var waitingSince time.Time
	for _, member := range group.Pods {
		if member.Node != "" {
			return "", again
		}
		if waitingSince.IsZero() || member.Created.Before(waitingSince) {
			waitingSince = member.Created
		}
	}
	if node := p.Nodes[bench.Name]; node == nil || !node.Usable {
		return NodeLost, now
	}
	// Between trials a run is over in any case. A Trial's waiting pod learns at its bind that its run broke.
	if phase := RunPhaseOf(bench); group.Trials == 0 && (phase == v1alpha1.RunFailed || phase == v1alpha1.RunInterrupted) {
		return RunBroken, now
	}
	ending := StartMissed
	if !waitingSince.IsZero() {
		again = earliest(again, latest(waitingSince, hold.Since.Time, group.Vacated).Add(p.Limits.StartDeadline))
	}
	if len(p.HeldBy(Holder(hold))) != int(hold.Nodes) {
		ending, again = NodeLost, earliest(again, hold.Since.Add(claimPatience))
	}
	if !now.Before(again) {
		return ending, now
	}
	return "", again
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
func latest(times ...time.Time) time.Time   { return slices.MaxFunc(times, time.Time.Compare) }

// RunPhaseOf is the back end's answer to the run now asked for, or "" if there is none yet.
func RunPhaseOf(bench *v1alpha1.BenchNode) v1alpha1.RunPhase {
	asked, answer := bench.Spec.Run, bench.Status.Run
	if asked == nil || answer == nil || answer.ID != asked.ID || bench.Status.ObservedGeneration < bench.Generation {
		return ""
	}
	return answer.Phase
}

// Restored reports whether a node that is being released is as it was found.
func Restored(bench *v1alpha1.BenchNode, now time.Time) bool {
	if !bench.Spec.Hold.Releasing || bench.Spec.Run != nil || RestoreFailure(bench) != "" {
		return false
	}
	if BackendOf(bench, now) == "" && (!bench.Spec.Hold.Tuned || leftAsFound(bench.Status)) {
		return true
	}
	return bench.Status.ObservedGeneration >= bench.Generation && bench.Status.Run == nil
}

// leftAsFound reads the last word of a back end that is gone. It changes nothing
// unless the stored status shows a run underway, so no later change can be hidden.
func leftAsFound(status v1alpha1.BenchNodeStatus) bool {
	return meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionRestored) && !Underway(status.Run)
}

// Underway reports whether there is a run, in a phase that is not final.
func Underway(run *v1alpha1.RunStatus) bool {
	return run != nil && (run.Phase == v1alpha1.RunPreparing || run.Phase == v1alpha1.RunNoisy || run.Phase == v1alpha1.RunReady)
}

// RestoreFailure is the back end's word on a setting that it cannot put back, or "".
func RestoreFailure(bench *v1alpha1.BenchNode) string {
	if restored := meta.FindStatusCondition(bench.Status.Conditions, v1alpha1.ConditionRestored); restored != nil && restored.Reason == v1alpha1.ReasonRestoreFailed {
		return cmp.Or(restored.Message, restored.Reason)
	}
	return ""
}

// NextTurn picks the group that has waited longest among those that could use
// a node that is being freed. It returns nil if there is none.
func (p *Pool) NextTurn(name string, now time.Time) *v1alpha1.Turn {
	node := p.Nodes[name]
	if node == nil {
		return nil
	}
	promised := map[GroupKey]int{}
	for _, bench := range p.Held {
		if next := bench.Spec.Next; next != nil && now.Before(next.Until.Time) {
			promised[GroupKey{next.Namespace, next.Group}]++
		}
	}
	for _, member := range p.Waiting() {
		request, err := NewRequest(member.Waiting, p.Catalog)
		if err != nil || promised[member.Group] >= request.Nodes || len(member.Waiting.Spec.SchedulingGates) > 0 {
			continue
		}
		j := p.Judge(request, now)
		overLimit := p.Limits.NodesPerNamespace > 0 && j.heldInNamespace+j.Nodes > p.Limits.NodesPerNamespace
		if hold := node.Hold(); overLimit && (hold == nil || hold.Namespace != j.Group.Namespace) {
			continue
		}
		if len(j.held) > 0 || j.Suits(node).Refused() || j.quiet(node).Refused() || j.fit.Slots(node) == 0 {
			continue
		}
		length := turnLength
		if j.Nodes > 1 {
			if !slices.Contains(j.Eligible(), name) {
				continue
			}
			// Nodes come free one by one, so a large group must be able to collect them.
			length = p.Limits.StartDeadline
		}
		return &v1alpha1.Turn{Namespace: j.Group.Namespace, Group: j.Group.Name, Until: metav1.NewMicroTime(now.Add(length))}
	}
	return nil
}

// TurnOver reports whether a turn has run out, or its group no longer waits.
func (p *Pool) TurnOver(turn *v1alpha1.Turn, now time.Time) bool {
	group := GroupKey{turn.Namespace, turn.Group}
	return !now.Before(turn.Until.Time) || len(p.Members(group)) == 0 || len(p.HeldBy(group)) > 0
}

// OverLimit checks a fresh hold against all holds as the API server has them.
// Two replicas can each pass the filter and together break a limit.
func (l Limits) OverLimit(fresh v1alpha1.Hold, held []v1alpha1.BenchNode) Refusal {
	var inPool, inNamespace int
	for _, bench := range held {
		hold := bench.Spec.Hold
		if hold == nil {
			continue
		}
		if Holder(hold) == Holder(&fresh) && hold.ID != fresh.ID && !hold.Releasing {
			return outsideGroup
		}
		if hold.Pool == fresh.Pool {
			inPool++
		}
		if hold.Namespace == fresh.Namespace {
			inNamespace++
		}
	}
	switch {
	case l.NodesPerPool > 0 && inPool > l.NodesPerPool:
		return poolLimit
	case l.NodesPerNamespace > 0 && inNamespace > l.NodesPerNamespace:
		return namespaceLimit
	}
	return Refusal{}
}

// WantsTaint reports whether ordinary pods must be kept off a node. bench may be nil.
func (p *Pool) WantsTaint(node *corev1.Node, bench *v1alpha1.BenchNode, now time.Time) bool {
	tainted := slices.ContainsFunc(node.Spec.Taints, IsReservation)
	if _, inPool := node.Labels[v1alpha1.LabelPool]; !inPool && !tainted {
		return false
	}
	if bench != nil && bench.Spec.Hold != nil {
		return !Restored(bench, now)
	}
	// If a BenchNode was removed by force, the taint is all that keeps the node for the pod on it.
	return tainted && p.hasBenchmarkPod(node.Name)
}

func (p *Pool) hasBenchmarkPod(node string) bool {
	for _, group := range p.Groups {
		for _, member := range group.Pods {
			if member.Node == node {
				return true
			}
		}
	}
	return false
}
