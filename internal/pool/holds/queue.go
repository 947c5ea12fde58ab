package holds

import (
	"cmp"
	"hash/maphash"
	"slices"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// maxUngatedGroups is how many groups wait for a node before further pods get the queue's gate. The scheduler
	// retries a pod that an extender has refused at every event in the cluster, and leaves a gated pod alone.
	maxUngatedGroups = 8
	// offerTimeout is how long a free node counts as taken by a pod that could have it.
	// The scheduler may refuse that pod for something that only it checks, such as a volume.
	offerTimeout = 5 * time.Second
)

// QueueGate is the scheduling gate of a pod in a long queue.
func QueueGate() corev1.PodSchedulingGate { return corev1.PodSchedulingGate{Name: v1alpha1.GateQueue} }

// IsGated reports whether the pod has the QueueGate.
func IsGated(pod *corev1.Pod) bool { return slices.Contains(pod.Spec.SchedulingGates, QueueGate()) }

func hasOtherGate(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.SchedulingGates, func(g corev1.PodSchedulingGate) bool { return g != QueueGate() })
}

// NeedsGate reports whether a new pod would join a long queue for held nodes. One that
// fits no node is never gated: an autoscaler must see it, and the scheduler says why it waits.
func NeedsGate(pool *placement.Pool, pod *corev1.Pod, now time.Time) bool {
	if len(pod.Spec.SchedulingGates) > 0 || len(pool.Groups) < maxUngatedGroups {
		return false
	}
	request, err := placement.ParseRequest(pod, pool.Catalog)
	if err != nil {
		return false
	}
	prospects := placement.NewEvaluator(pool, request, now).Prospects()
	if len(prospects.Feasible) > 0 || prospects.Awaited == nil {
		return false
	}
	rivals := map[placement.GroupKey]bool{}
	for _, member := range pool.Waiting() {
		other, err := member.Request(pool.Catalog)
		if err == nil && other.Selects(prospects.Awaited) && len(pool.HeldBy(member.Group)) == 0 {
			rivals[member.Group] = true
		}
		if len(rivals) == maxUngatedGroups {
			return true
		}
	}
	return false
}

// inTurn returns the waiting pods, first those whose namespace has the fewest of the nodes that count, and then
// the oldest. A namespace has a node if it holds it and is not releasing it, or if the node is kept for it.
func inTurn(pool *placement.Pool, now time.Time, counts func(*placement.Node) bool) []*placement.Member {
	shares := map[string]int{}
	for name, bench := range pool.Held {
		if node := pool.Nodes[name]; node == nil || !counts(node) {
			continue
		}
		if hold := bench.Spec.Hold; hold != nil && !hold.Releasing {
			shares[hold.Namespace]++
		}
		if next := bench.Spec.Next; next != nil && now.Before(next.Until.Time) {
			shares[next.Namespace]++
		}
	}
	waiting := pool.Waiting()
	slices.SortStableFunc(waiting, func(a, b *placement.Member) int {
		return cmp.Compare(shares[a.Group.Namespace], shares[b.Group.Namespace])
	})
	return waiting
}

// offer is the nodes that would take a pod.
type offer struct {
	// hash is of those nodes. It also changes if one of them was held and freed.
	hash uint64
	// since is when the pod last went from no such node to some.
	since time.Time
}

// Waker decides which waiting pods the scheduler must look at. It works in passes:
// StartPass, and then IsDue for each pod that this returns. The pool may change between those calls.
type Waker struct {
	seed              maphash.Seed
	previous, current map[types.UID]offer
	// taken and served are the free nodes that this pass has counted on, and the groups that they are for.
	taken  map[string]bool
	served map[placement.GroupKey]bool
}

// NewWaker returns a Waker that has woken no pod.
func NewWaker(seed maphash.Seed) *Waker { return &Waker{seed: seed} }

// StartPass returns the waiting pods in turn, with the gated ones last: they get the nodes that the others leave.
func (w *Waker) StartPass(pool *placement.Pool, now time.Time) []*placement.Member {
	w.previous = w.current
	w.current = map[types.UID]offer{}
	w.taken = map[string]bool{}
	w.served = map[placement.GroupKey]bool{}
	waiting := inTurn(pool, now, func(*placement.Node) bool { return true })
	gated, others := lo.FilterReject(waiting, func(m *placement.Member, _ int) bool { return IsGated(m.Waiting) })
	return append(others, gated...)
}

// IsDue is true for an unschedulable pod that has feasible nodes, and not the same ones as in the last pass.
// For a gated pod it is true if a node is left for it, or if it no longer waits for other groups' holds.
func (w *Waker) IsDue(pool *placement.Pool, member *placement.Member, now time.Time) bool {
	pod := member.Waiting
	request, err := member.Request(pool.Catalog)
	if err != nil || hasOtherGate(pod) {
		// The filter reports the error, and the other gate's owner decides when the pod goes on.
		return IsGated(pod)
	}
	prospects := placement.NewEvaluator(pool, request, now).Prospects()
	if len(prospects.Feasible) == 0 {
		return IsGated(pod) && prospects.Awaited == nil
	}
	if IsGated(pod) {
		return len(pool.HeldBy(request.Group)) > 0 || w.take(request, prospects.Feasible)
	}
	previous := w.previous[pod.UID]
	current := offer{since: cmp.Or(previous.since, now)}
	if now.Sub(current.since) < offerTimeout {
		w.take(request, prospects.Feasible)
	}
	if placement.IsUnschedulable(pod) {
		current.hash = w.hash(prospects.Feasible)
	}
	w.current[pod.UID] = current
	return current.hash != 0 && current.hash != previous.hash
}

// Retry makes a pod due again in the next pass, because it could not be woken.
func (w *Waker) Retry(pod *corev1.Pod) { delete(w.current, pod.UID) }

// take counts enough of the feasible nodes as the group's, and reports whether so many were left.
func (w *Waker) take(request *placement.Request, feasible []*placement.Node) bool {
	if w.served[request.Group] {
		return true
	}
	left := lo.Reject(feasible, func(node *placement.Node, _ int) bool { return w.taken[node.Name] })
	if len(left) < request.Nodes {
		return false
	}
	// Any fixed order will do. With a different choice in each pass, more pods would be woken than there are nodes.
	slices.SortFunc(left, func(a, b *placement.Node) int { return cmp.Compare(a.Name, b.Name) })
	for _, node := range left[:request.Nodes] {
		w.taken[node.Name] = true
	}
	w.served[request.Group] = true
	return true
}

func (w *Waker) hash(nodes []*placement.Node) uint64 {
	type version struct {
		name       string
		generation int64
	}
	var sum uint64
	for _, node := range nodes {
		v := version{name: node.Name}
		if node.Bench != nil {
			v.generation = node.Bench.Generation
		}
		sum += maphash.Comparable(w.seed, v)
	}
	return sum
}
