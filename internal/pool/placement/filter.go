package placement

import (
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Refusal says why a node is not offered. The zero value accepts it.
type Refusal struct {
	// Code is one of a few words, for metrics.
	Code string
	// Text follows a count in the scheduler's event: "3 node(s) are not ready". It
	// names no node and no live number, so that refusals group and stay stable.
	Text string
}

// Refused reports whether the node is not offered.
func (r Refusal) Refused() bool { return r.Code != "" }

var (
	notInPool       = Refusal{"NotInPool", "node(s) lack the label " + v1alpha1.LabelPool}
	notReady        = Refusal{"NotReady", "node(s) are not ready or are cordoned"}
	notSelected     = Refusal{"Selector", "node(s) do not match the placement"}
	notForProfile   = Refusal{"ProfileSelector", "node(s) do not match the TuningProfile's nodeSelectorTerms"}
	noBackend       = Refusal{"NoBackend", "node(s) have no running quietbench agent to apply the settings"}
	noTuneD         = Refusal{"NoTuneD", "node(s) have no Node Tuning Operator to apply the TuneD profile"}
	heldByOther     = Refusal{"Held", "node(s) are held by another benchmark"}
	notRestored     = Refusal{"NotRestored", "node(s) could not be restored: see kubectl describe benchnodes"}
	keptForOther    = Refusal{"Turn", "node(s) are kept for a benchmark that has waited longer"}
	noisy           = Refusal{"Noisy", "node(s) were measured noisy"}
	poolLimit       = Refusal{"PoolLimit", "node(s) are in a pool that has reached its limit of held nodes"}
	namespaceLimit  = Refusal{"NamespaceLimit", "node(s) would pass the namespace's limit of held nodes"}
	tooFew          = Refusal{"TooFew", "node(s) are free, but fewer than the group needs"}
	outsideGroup    = Refusal{"OutsideGroup", "node(s) are not among those that the group holds"}
	groupIncomplete = Refusal{"GroupIncomplete", "node(s) wait for the rest of the group's nodes"}
	otherRole       = Refusal{"OtherRole", "node(s) are for other pods of the group"}
	otherRun        = Refusal{"OtherRun", "node(s) still run the group's pods under other settings"}
)

// Judge applies one request to the pool at one moment. Filter, prioritize,
// bind and explain all ask it. It is not safe for concurrent use.
type Judge struct {
	*Request
	pool           *Pool
	now            time.Time
	gauge          *gauge
	busy           []Refusal
	settingFailure string
	// held is the group's own nodes, and seats those of them that this pod may take.
	held  []*v1alpha1.BenchNode
	seats []string
	// heldInPool and heldInNamespace count against the limits.
	heldInPool      map[string]int
	heldInNamespace int
	// freeInPool is counted on first use, and only for groups of several nodes.
	freeInPool map[string]int
	fit        *Fit
}

// Judge prepares the decisions for a request.
func (p *Pool) Judge(request *Request, now time.Time) *Judge {
	j := &Judge{
		Request: request, pool: p, now: now, held: p.HeldBy(request.Group), heldInPool: map[string]int{},
		gauge: newGauge(p, request.Utilization, request.Group, now), fit: NewFit(request.Pod),
		settingFailure: request.Pod.Annotations[v1alpha1.AnnotationSettingFailed],
	}
	for _, name := range j.gauge.resources {
		j.busy = append(j.busy, Refusal{"Busy", fmt.Sprintf("node(s) are too busy: %s %s", name, j.gauge.Source)})
	}
	for _, bench := range p.Held {
		if hold := bench.Spec.Hold; hold != nil {
			j.heldInPool[hold.Pool]++
			if hold.Namespace == request.Group.Namespace {
				j.heldInNamespace++
			}
		}
	}
	j.seats = j.seatsForPod()
	return j
}

// Filter decides on the node of that name.
func (j *Judge) Filter(name string) Refusal { return j.filter(j.pool.Nodes[name]) }

// Refused is the nodes that are refused for one reason.
type Refused struct {
	Refusal
	Nodes []string
}

// Sift is Filter for many nodes. It reuses names for those that pass.
func (j *Judge) Sift(names []string) (passed []string, refused []Refused) {
	passed = names[:0]
	for i, node := range j.pool.lookUp(names) {
		refusal := j.filter(node)
		if !refusal.Refused() {
			passed = append(passed, names[i])
			continue
		}
		at := slices.IndexFunc(refused, func(r Refused) bool { return r.Refusal == refusal })
		if at < 0 {
			at, refused = len(refused), append(refused, Refused{Refusal: refusal})
		}
		refused[at].Nodes = append(refused[at].Nodes, names[i])
	}
	return passed, refused
}

func (j *Judge) filter(node *Node) Refusal {
	if node == nil {
		return notInPool
	}
	if refusal := j.Suits(node); refusal.Refused() {
		return refusal
	}
	if len(j.held) > 0 {
		return j.filterHeld(node)
	}
	if refusal := j.free(node); refusal.Refused() {
		return refusal
	}
	if j.Nodes > 1 && j.freeIn(node.Pool()) < j.Nodes {
		return tooFew
	}
	return Refusal{}
}

// Suits checks what does not change from one minute to the next: whether the request could ever use the node.
func (j *Judge) Suits(node *Node) Refusal {
	switch {
	case !j.Selector.MatchesMemo(node.Node, &node.verdicts):
		return notSelected
	case !j.Tuning.Selector.MatchesMemo(node.Node, &node.verdicts):
		return notForProfile
	case !node.Usable:
		return notReady
	case j.settingFailure != "":
		return Refusal{"SettingFailed", "node(s) are not tried after a setting failed: " + j.settingFailure}
	case !ChangesNode(j.Tuning.NodeTuning):
		return Refusal{}
	}
	switch backend := BackendOf(node.Bench, j.now); {
	case backend == "":
		return noBackend
	case j.Tuning.TunedProfile != "" && backend != v1alpha1.BackendNodeTuningOperator:
		return noTuneD
	case j.Tuning.DropCaches && backend != v1alpha1.BackendAgent:
		return noBackend
	}
	return Refusal{}
}

// free checks whether the group could take a new hold on the node.
func (j *Judge) free(node *Node) Refusal {
	if bench := node.Bench; bench != nil {
		switch next := bench.Spec.Next; {
		case RestoreFailure(bench) != "":
			return notRestored
		case bench.Spec.Hold != nil || bench.DeletionTimestamp != nil:
			return heldByOther
		case next != nil && j.now.Before(next.Until.Time) && j.Group != GroupKey{next.Namespace, next.Group}:
			return keptForOther
		}
	}
	if node.Tainted || (node.Claimant != GroupKey{} && node.Claimant != j.Group) {
		return heldByOther
	}
	if refusal := j.quiet(node); refusal.Refused() {
		return refusal
	}
	switch limits := j.pool.Limits; {
	case limits.NodesPerPool > 0 && j.heldInPool[node.Pool()]+j.Nodes > limits.NodesPerPool:
		return poolLimit
	case limits.NodesPerNamespace > 0 && j.heldInNamespace+j.Nodes > limits.NodesPerNamespace:
		return namespaceLimit
	}
	return Refusal{}
}

func (j *Judge) quiet(node *Node) Refusal {
	class, fault := j.gauge.classify(node)
	switch {
	case class == v1alpha1.ClassUnknown:
		return Refusal{"UnknownUsage", "node(s) have no recent usage from " + string(j.gauge.Source)}
	case fault >= 0:
		return j.busy[fault]
	case BackendOf(node.Bench, j.now) != "" && meta.IsStatusConditionFalse(node.Bench.Status.Conditions, v1alpha1.ConditionQuiet):
		return noisy
	}
	return Refusal{}
}

func (j *Judge) filterHeld(node *Node) Refusal {
	switch {
	case !slices.Contains(j.held, node.Bench):
		return outsideGroup
	case len(j.held) != int(node.Hold().Nodes):
		return groupIncomplete
	case !slices.Contains(j.seats, node.Name):
		return otherRole
	case j.hasLiveCompany() && !j.sharesRun(node.Bench.Spec.Run):
		return otherRun
	}
	return Refusal{}
}

// Available returns the nodes on which the request could take a new hold now.
func (j *Judge) Available() []*Node {
	var available []*Node
	for _, node := range j.pool.Nodes {
		if !j.Suits(node).Refused() && !j.free(node).Refused() && j.fit.Slots(node) > 0 {
			available = append(available, node)
		}
	}
	return available
}

func (j *Judge) freeIn(pool string) int {
	if j.freeInPool == nil {
		j.freeInPool = map[string]int{}
		for _, node := range j.Available() {
			j.freeInPool[node.Pool()]++
		}
	}
	return j.freeInPool[pool]
}

// Offer is a fingerprint of the nodes that would take the pod now, or 0 if none
// would. It also changes if one of them was held and freed in between.
func (j *Judge) Offer(seed maphash.Seed) uint64 {
	type state struct {
		name       string
		generation int64
	}
	var offer uint64
	for name, node := range j.pool.Nodes {
		if j.filter(node).Refused() || j.fit.Slots(node) == 0 {
			continue
		}
		s := state{name: name}
		if node.Bench != nil {
			s.generation = node.Bench.Generation
		}
		offer += maphash.Comparable(seed, s)
	}
	return offer
}
