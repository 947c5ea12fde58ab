package holds

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// nominationTimeout is ample for the scheduler to retry a pod that the extender has requeued.
const nominationTimeout = 2 * time.Second

// Nominate returns spec.next for a node that is being freed: the group that has
// waited longest among those that could use the node, or nil if there is none.
func Nominate(pool *placement.Pool, name string, now time.Time) *v1alpha1.Turn {
	node := pool.Nodes[name]
	if node == nil {
		return nil
	}
	nominated := countNominations(pool, now)
	for _, member := range pool.Waiting() {
		request, err := member.Request(pool.Catalog)
		if err != nil {
			continue // The filter reports it.
		}
		gated := len(member.Waiting.Spec.SchedulingGates) > 0
		if gated || nominated[member.Group] >= request.Nodes {
			continue
		}
		if !placement.NewEvaluator(pool, request, now).CouldHoldOnceFree(node) {
			continue
		}
		timeout := nominationTimeout
		if request.Nodes > 1 {
			// Nodes come free one by one, so a large group needs time to collect them.
			timeout = pool.Limits.StartDeadline
		}
		return &v1alpha1.Turn{
			Namespace: request.Group.Namespace,
			Group:     request.Group.Name,
			Until:     metav1.NewMicroTime(now.Add(timeout)),
		}
	}
	return nil
}

// countNominations returns how many nodes are being kept for each group.
func countNominations(pool *placement.Pool, now time.Time) map[placement.GroupKey]int {
	counts := map[placement.GroupKey]int{}
	for _, bench := range pool.Held {
		if next := bench.Spec.Next; next != nil && now.Before(next.Until.Time) {
			counts[placement.Nominee(next)]++
		}
	}
	return counts
}

// NominationEnded reports whether spec.next has expired, or its group no longer waits.
func NominationEnded(pool *placement.Pool, next *v1alpha1.Turn, now time.Time) bool {
	group := placement.Nominee(next)
	stillWaits := len(pool.Members(group)) > 0 && len(pool.HeldBy(group)) == 0
	return !stillWaits || !now.Before(next.Until.Time)
}
