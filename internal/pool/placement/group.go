package placement

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Reservation is what a bind must write before it may go on.
type Reservation struct {
	// Nodes are all the group's nodes, in the order in which to write them.
	Nodes []string
	// Hold has no pods. Fresh is true if it is yet to be taken.
	Hold  v1alpha1.Hold
	Fresh bool
	Run   v1alpha1.Run
	// Pod goes into the hold on Target, in place of Replaces if that is still there.
	Target   string
	Pod      v1alpha1.HeldPod
	Replaces v1alpha1.HeldPod
}

// Reserve plans the pod's place on a node. holdID is used if the group has no hold yet.
func (j *Judge) Reserve(target, holdID string) (Reservation, error) {
	if refusal := j.Filter(target); refusal.Refused() {
		return Reservation{}, fmt.Errorf("node %s is refused: %s", target, refusal.Text)
	}
	node := j.pool.Nodes[target]
	r := Reservation{
		Target: target,
		Pod:    v1alpha1.HeldPod{Name: j.Pod.Name, UID: j.Pod.UID, Role: j.Role()},
		Run:    v1alpha1.Run{ID: cmp.Or(j.runID(), string(j.Pod.UID)), Profile: j.Tuning.Profile, NodeTuning: j.Tuning.NodeTuning},
	}
	if len(j.held) == 0 {
		r.Fresh, r.Nodes = true, j.withCompanions(node)
		r.Hold = v1alpha1.Hold{
			ID: holdID, Namespace: j.Group.Namespace, Group: j.Group.Name, Pool: node.Pool(), Nodes: int32(j.Nodes),
			Since: metav1.NewTime(j.now), Expires: metav1.NewTime(j.now.Add(j.pool.Limits.MaxHold)),
		}
		return r, nil
	}
	r.Hold = *node.Hold()
	r.Hold.Pods = nil
	r.Replaces, _ = j.vacancy(node.Hold())
	for _, bench := range j.held {
		r.Nodes = append(r.Nodes, bench.Name)
	}
	if j.hasLiveCompany() {
		r.Run = *node.Bench.Spec.Run
	}
	return r, nil
}

// Apply returns the spec that a node must have, given the one it has. It fails
// if the node is not as the reservation assumed.
func (r Reservation) Apply(bench *v1alpha1.BenchNode) (v1alpha1.BenchNodeSpec, error) {
	spec := *bench.Spec.DeepCopy()
	if spec.Hold == nil && r.Fresh && bench.DeletionTimestamp == nil && RestoreFailure(bench) == "" {
		spec.Hold, spec.Next = r.Hold.DeepCopy(), nil
	}
	if spec.Hold == nil || spec.Hold.ID != r.Hold.ID || spec.Hold.Releasing {
		return spec, fmt.Errorf("node %s was taken or released meanwhile", bench.Name)
	}
	if !r.asksFor(spec.Run) {
		spec.Run = r.Run.DeepCopy()
	}
	spec.Hold.Tuned = spec.Hold.Tuned || ChangesNode(r.Run.NodeTuning)
	if bench.Name == r.Target && !slices.Contains(spec.Hold.Pods, r.Pod) {
		spec.Hold.Pods = append(slices.DeleteFunc(spec.Hold.Pods, func(p v1alpha1.HeldPod) bool { return p == r.Replaces }), r.Pod)
	}
	return spec, nil
}

// asksFor also compares the settings: a profile can be edited while its pod waits, and users choose run IDs.
func (r Reservation) asksFor(run *v1alpha1.Run) bool {
	return run != nil && run.ID == r.Run.ID && equality.Semantic.DeepEqual(run.NodeTuning, r.Run.NodeTuning)
}

// withCompanions adds the least used nodes of the same pool until the group has enough.
func (j *Judge) withCompanions(first *Node) []string {
	names := []string{first.Name}
	if j.Nodes > 1 {
		others := slices.DeleteFunc(j.Available(), func(n *Node) bool { return n == first || n.Pool() != first.Pool() })
		slices.SortFunc(others, func(a, b *Node) int {
			return cmp.Or(cmp.Compare(j.gauge.mean(a), j.gauge.mean(b)), strings.Compare(a.Name, b.Name))
		})
		for _, node := range others[:j.Nodes-1] {
			names = append(names, node.Name)
		}
	}
	// Every claimant goes in name order, so two cannot each hold what the other needs.
	slices.Sort(names)
	return names
}

// seatsForPod returns the held nodes that the pod may take: the one that names it
// already, else those where its role ran before, else those with the fewest pods.
func (j *Judge) seatsForPod() []string {
	var vacant, emptiest []string
	fewest := math.MaxInt
	for _, bench := range j.held {
		hold := bench.Spec.Hold
		if slices.ContainsFunc(hold.Pods, func(p v1alpha1.HeldPod) bool { return p.UID == j.Pod.UID }) {
			return []string{bench.Name}
		}
		if _, ok := j.vacancy(hold); ok {
			vacant = append(vacant, bench.Name)
		}
		if len(hold.Pods) < fewest {
			fewest, emptiest = len(hold.Pods), nil
		}
		if len(hold.Pods) == fewest {
			emptiest = append(emptiest, bench.Name)
		}
	}
	if len(vacant) > 0 {
		return vacant
	}
	return emptiest
}

// vacancy finds a pod of this pod's role that has ended.
func (j *Judge) vacancy(hold *v1alpha1.Hold) (v1alpha1.HeldPod, bool) {
	role, live := j.Role(), j.pool.Members(j.Group)
	for _, pod := range hold.Pods {
		if pod.Role == role && pod.UID != j.Pod.UID && live[pod.UID] == nil {
			return pod, true
		}
	}
	return v1alpha1.HeldPod{}, false
}

// hasLiveCompany reports whether another live pod depends on the nodes' current run.
func (j *Judge) hasLiveCompany() bool {
	live := j.pool.Members(j.Group)
	return slices.ContainsFunc(j.held, func(bench *v1alpha1.BenchNode) bool {
		return slices.ContainsFunc(bench.Spec.Hold.Pods, func(p v1alpha1.HeldPod) bool { return p.UID != j.Pod.UID && live[p.UID] != nil })
	})
}

func (j *Judge) runID() string { return j.Pod.Annotations[v1alpha1.AnnotationRun] }

func (j *Judge) sharesRun(run *v1alpha1.Run) bool {
	return run != nil && (j.runID() == "" || j.runID() == run.ID) && equality.Semantic.DeepEqual(run.NodeTuning, j.Tuning.NodeTuning)
}
