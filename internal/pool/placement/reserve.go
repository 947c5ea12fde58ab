package placement

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Reservation is what must be written to BenchNodes before a pod is bound. Package holds applies it.
type Reservation struct {
	// Nodes are all the group's nodes, in name order.
	Nodes []string
	// Hold is the group's hold, without its pods.
	Hold v1alpha1.Hold
	// Fresh is true if the hold is yet to be taken.
	Fresh bool
	// Run has the PodSettings of this reservation's pod.
	Run v1alpha1.Run
	// SameKernel names the other pool nodes that share a kernel with one of Nodes.
	SameKernel []string
	// Pod goes into the hold on the node Target, in place of Replaces if that is still there.
	Target   string
	Pod      v1alpha1.HeldPod
	Replaces v1alpha1.HeldPod
}

// Reserve returns the reservation that puts the pod on the target node. holdID is used if the group has no hold yet.
func (e *Evaluator) Reserve(target, holdID string) (Reservation, error) {
	if refusal := e.Filter(target); refusal.Refused() {
		return Reservation{}, fmt.Errorf("node %s is refused: %s", target, refusal.Text)
	}
	node := e.pool.Nodes[target]
	runID := e.runID()
	r := Reservation{
		Target: target,
		Pod:    v1alpha1.HeldPod{Name: e.Pod.Name, UID: e.Pod.UID, Role: e.Role()},
		Run: v1alpha1.Run{
			ID:          cmp.Or(runID, string(e.Pod.UID)),
			Profile:     e.Tuning.Profile,
			NodeTuning:  e.Tuning.NodeTuning,
			PodSettings: settings.InPod(e.Tuning.NodeTuning, &e.Pod.Spec),
		},
	}
	if len(e.held) == 0 {
		r.Fresh = true
		r.Nodes = e.chooseGroupNodes(node)
		r.Hold = e.newHold(holdID, node.Pool())
		r.SameKernel = e.pool.sameKernel(r.Nodes)
		return r, nil
	}
	r.Hold = *node.Hold()
	r.Hold.Pods = nil
	r.Replaces, _ = e.endedPodOfRole(node.Hold())
	for _, bench := range e.held {
		r.Nodes = append(r.Nodes, bench.Name)
	}
	if e.TunesMachine && !r.Hold.TunesMachine {
		r.Hold.TunesMachine = true
		r.SameKernel = e.pool.sameKernel(r.Nodes)
	}
	if e.holdHasOtherLivePod() {
		joined := *node.Bench.Spec.Run
		joined.PodSettings = r.Run.PodSettings
		r.Run = joined
	}
	return r, nil
}

func (e *Evaluator) newHold(id, pool string) v1alpha1.Hold {
	return v1alpha1.Hold{
		ID:           id,
		Namespace:    e.Group.Namespace,
		Group:        e.Group.Name,
		Pool:         pool,
		Nodes:        int32(e.Nodes),
		TunesMachine: e.TunesMachine,
		Since:        metav1.NewTime(e.now),
		Expires:      metav1.NewTime(e.now.Add(e.pool.Limits.MaxHold)),
	}
}

// chooseGroupNodes returns the target and, until the group has enough, the least used nodes of the same domain.
func (e *Evaluator) chooseGroupNodes(target *Node) []string {
	names := []string{target.Name}
	if e.Nodes > 1 {
		domain := e.DomainOf(target)
		others := slices.DeleteFunc(e.available(), func(n *Node) bool { return n == target || e.DomainOf(n) != domain })
		slices.SortFunc(others, e.usage.leastUsedFirst)
		avoided, preferred := lo.FilterReject(others, func(n *Node, _ int) bool { return e.avoids(n) })
		for _, node := range slices.Concat(preferred, avoided)[:e.Nodes-1] {
			names = append(names, node.Name)
		}
	}
	// Two groups that want the same nodes then meet on the first, before either has taken the rest.
	slices.Sort(names)
	return names
}

// findNodesForRole returns the held nodes that the pod may take: the one that names it
// already, else those where its role ran before, else those with the fewest pods.
func (e *Evaluator) findNodesForRole() []string {
	var usedByRole, emptiest []string
	fewest := math.MaxInt
	for _, bench := range e.held {
		hold := bench.Spec.Hold
		if slices.ContainsFunc(hold.Pods, func(p v1alpha1.HeldPod) bool { return p.UID == e.Pod.UID }) {
			return []string{bench.Name}
		}
		if _, found := e.endedPodOfRole(hold); found {
			usedByRole = append(usedByRole, bench.Name)
		}
		if len(hold.Pods) < fewest {
			fewest = len(hold.Pods)
			emptiest = nil
		}
		if len(hold.Pods) == fewest {
			emptiest = append(emptiest, bench.Name)
		}
	}
	if len(usedByRole) > 0 {
		return usedByRole
	}
	return emptiest
}

// endedPodOfRole finds a pod in the hold that had this pod's role and has ended.
func (e *Evaluator) endedPodOfRole(hold *v1alpha1.Hold) (v1alpha1.HeldPod, bool) {
	role := e.Role()
	live := e.pool.Members(e.Group)
	for _, pod := range hold.Pods {
		if pod.Role == role && pod.UID != e.Pod.UID && live[pod.UID] == nil {
			return pod, true
		}
	}
	return v1alpha1.HeldPod{}, false
}

// holdHasOtherLivePod reports whether another pod of the group depends on the nodes' current run.
func (e *Evaluator) holdHasOtherLivePod() bool {
	live := e.pool.Members(e.Group)
	for _, bench := range e.held {
		for _, pod := range bench.Spec.Hold.Pods {
			if pod.UID != e.Pod.UID && live[pod.UID] != nil {
				return true
			}
		}
	}
	return false
}

// canJoin reports whether the pod asks for the run's settings, and for no other run.
func (e *Evaluator) canJoin(run *v1alpha1.Run) bool {
	if run == nil {
		return false
	}
	acceptsID := e.runID() == "" || e.runID() == run.ID
	return acceptsID && equality.Semantic.DeepEqual(run.NodeTuning, e.Tuning.NodeTuning)
}
