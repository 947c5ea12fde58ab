package holds

import (
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// nominationTimeout is ample for the scheduler to retry a pod that the extender has requeued.
const nominationTimeout = 2 * time.Second

// Nominate returns spec.next for a node that is being freed, or nil if no waiting group could use it. It picks
// the namespace that has the fewest other nodes of that pool, and within it the group that has waited longest.
func Nominate(pool *placement.Pool, name string, now time.Time) *v1alpha1.Turn {
	node := pool.Nodes[name]
	if node == nil {
		return nil
	}
	nominated := nominatedNodes(pool, now)
	waiting := inTurn(pool, now, func(other *placement.Node) bool { return other != node && other.Pool() == node.Pool() })
	// A group that is collecting nodes goes on, or one that needs more than its namespace's share would never start.
	collecting, others := lo.FilterReject(waiting, func(member *placement.Member, _ int) bool {
		return len(nominated[member.Group]) > 0
	})
	for _, member := range append(collecting, others...) {
		request, err := member.Request(pool.Catalog)
		if err != nil {
			continue // The filter reports it.
		}
		inDomain := lo.CountBy(nominated[member.Group], func(other *placement.Node) bool {
			return request.Nodes == 1 || request.DomainOf(other) == request.DomainOf(node)
		})
		if hasOtherGate(member.Waiting) || inDomain >= request.Nodes {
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

// nominatedNodes returns the nodes that are being kept for each group.
func nominatedNodes(pool *placement.Pool, now time.Time) map[placement.GroupKey][]*placement.Node {
	nodes := map[placement.GroupKey][]*placement.Node{}
	for name, bench := range pool.Held {
		if next := bench.Spec.Next; next != nil && now.Before(next.Until.Time) && pool.Nodes[name] != nil {
			group := placement.Nominee(next)
			nodes[group] = append(nodes[group], pool.Nodes[name])
		}
	}
	return nodes
}

// NominationEnded reports whether spec.next has expired, or its group no longer waits.
func NominationEnded(pool *placement.Pool, next *v1alpha1.Turn, now time.Time) bool {
	group := placement.Nominee(next)
	stillWaits := len(pool.Members(group)) > 0 && len(pool.HeldBy(group)) == 0
	return !stillWaits || !now.Before(next.Until.Time)
}
