package placement

import (
	"slices"

	"github.com/quietbench/quietbench/internal/node/settings"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Filter decides on the node of that name.
func (e *Evaluator) Filter(name string) Refusal { return e.filter(e.pool.Nodes[name]) }

// RefusedNodes are the nodes that are refused for one reason.
type RefusedNodes struct {
	Refusal
	Nodes []string
}

// FilterAll is Filter for many nodes. It overwrites names with those that pass.
func (e *Evaluator) FilterAll(names []string) (passed []string, refused []RefusedNodes) {
	passed = names[:0]
	for i, node := range e.pool.lookUp(names) {
		refusal := e.filter(node)
		if !refusal.Refused() {
			passed = append(passed, names[i])
			continue
		}
		at := slices.IndexFunc(refused, func(r RefusedNodes) bool { return r.Refusal == refusal })
		if at < 0 {
			at = len(refused)
			refused = append(refused, RefusedNodes{Refusal: refusal})
		}
		refused[at].Nodes = append(refused[at].Nodes, names[i])
	}
	return passed, refused
}

func (e *Evaluator) filter(node *Node) Refusal {
	if node == nil {
		return notInPool
	}
	if refusal := e.checkSuitable(node); refusal.Refused() {
		return refusal
	}
	if len(e.held) > 0 {
		return e.checkHeld(node)
	}
	if refusal := e.checkFree(node); refusal.Refused() {
		return refusal
	}
	return e.checkDomain(node)
}

// checkSuitable refuses a node that the request could not use even if it were free and idle.
func (e *Evaluator) checkSuitable(node *Node) Refusal {
	switch {
	case !node.matches(e.Selector):
		return notSelected
	case !node.matches(e.Tuning.Selector):
		return notForProfile
	case !node.schedulable:
		return notReady
	case e.settingFailure != "":
		return settingFailed(e.settingFailure)
	case e.needsRecentKubelet && node.oldKubelet:
		return oldKubelet
	case e.TunesMachine && e.Nodes > 1 && e.sharesKernel(node):
		return sharedKernel
	case settings.ChangesNode(e.Tuning.NodeTuning):
		return e.checkBackend(node)
	}
	return Refusal{}
}

// checkBackend refuses a node on which nothing can apply the request's tuning.
func (e *Evaluator) checkBackend(node *Node) Refusal {
	backend := benchnode.BackendOf(node.Bench, e.now)
	switch {
	case backend == "":
		return noBackend
	case e.Tuning.TunedProfile != "" && backend != v1alpha1.BackendNodeTuningOperator:
		return noTuneD
	case e.Tuning.DropCaches && backend != v1alpha1.BackendAgent:
		return noBackend
	}
	return Refusal{}
}

// checkFree refuses a node on which the group cannot take a new hold now.
func (e *Evaluator) checkFree(node *Node) Refusal {
	if bench := node.eventfulBench(); bench != nil {
		switch {
		case benchnode.RestoreFailure(bench) != "":
			return notRestored
		case bench.Spec.Hold != nil || bench.DeletionTimestamp != nil:
			return heldByOther
		case e.otherGroupIsNominated(bench.Spec.Next):
			return keptForOther
		}
	}
	if node.reserved || node.claimedByOther(e.Group) {
		return heldByOther
	}
	if e.takenKernels[node.kernel] {
		return KernelTaken
	}
	if e.awaitsAgent(node) {
		return awaitsAgent
	}
	if refusal := e.checkQuiet(node); refusal.Refused() {
		return refusal
	}
	return e.checkLimits(node)
}

// awaitsAgent is true for a new node without a back end. It is still pulling images, and nothing would measure that.
func (e *Evaluator) awaitsAgent(node *Node) bool {
	wait := e.pool.Limits.AgentWait
	return wait > 0 && e.now.Sub(node.Joined) < wait && benchnode.BackendOf(node.Bench, e.now) == ""
}

func (e *Evaluator) checkLimits(node *Node) Refusal {
	limits := &e.pool.Limits
	// The usual case skips a map lookup for each node.
	if limits.NodesPerPool == 0 && limits.NodesPerNamespace == 0 {
		return Refusal{}
	}
	return limits.Check(e.heldInPool[node.Pool()]+e.Nodes, e.heldInNamespace+e.Nodes)
}

func (e *Evaluator) otherGroupIsNominated(next *v1alpha1.Turn) bool {
	return next != nil && e.now.Before(next.Until.Time) && Nominee(next) != e.Group
}

// checkQuiet refuses a node that is busier than the request allows, or that its back end measures as noisy.
func (e *Evaluator) checkQuiet(node *Node) Refusal {
	class, exceeded := e.usage.classify(node)
	switch {
	case class == v1alpha1.ClassUnknown:
		return unknownUsage(e.Utilization.Source)
	case exceeded >= 0:
		return e.tooBusy[exceeded]
	}
	return e.checkMeasuredNoise(node)
}

// checkHeld decides for a pod whose group already holds nodes.
func (e *Evaluator) checkHeld(node *Node) Refusal {
	switch {
	case !slices.Contains(e.held, node.Bench):
		return OutsideGroup
	case len(e.held) != int(node.Hold().Nodes):
		return groupIncomplete
	case e.takenKernels[node.kernel] && !node.Hold().TunesMachine:
		return KernelTaken
	case !slices.Contains(e.nodesForRole, node.Name):
		return otherRole
	case e.holdHasOtherLivePod() && !e.canJoin(node.Bench.Spec.Run):
		return otherRun
	}
	return Refusal{}
}

// available returns the nodes on which the request could take a new hold now.
func (e *Evaluator) available() []*Node {
	var available []*Node
	for _, node := range e.pool.Nodes {
		if !e.checkSuitable(node).Refused() && !e.checkFree(node).Refused() && e.fit.slots(node) > 0 {
			available = append(available, node)
		}
	}
	return available
}

// CouldHoldOnceFree reports whether the group could take a new hold on the node when its present hold has ended.
func (e *Evaluator) CouldHoldOnceFree(node *Node) bool {
	if len(e.held) > 0 {
		return false
	}
	overLimit := exceeds(e.heldInNamespace+e.Nodes, e.pool.Limits.NodesPerNamespace)
	heldByOwnNamespace := node.Hold() != nil && node.Hold().Namespace == e.Group.Namespace
	if overLimit && !heldByOwnNamespace {
		return false
	}
	if e.checkSuitable(node).Refused() || e.checkQuiet(node).Refused() || e.fit.slots(node) == 0 {
		return false
	}
	return e.Nodes == 1 || slices.Contains(e.Eligible(), node.Name)
}

// Prospects are a waiting pod's chances on the nodes that have room for it.
type Prospects struct {
	// Feasible are the nodes that would take the pod now, in no order.
	Feasible []*Node
	// Awaited is the first by name of the nodes that are refused because of other groups' holds, or nil.
	Awaited *Node
}

// Prospects decides on every pool node.
func (e *Evaluator) Prospects() Prospects {
	var p Prospects
	for _, node := range e.pool.Nodes {
		switch e.filter(node) {
		case Refusal{}:
			if e.fit.slots(node) > 0 {
				p.Feasible = append(p.Feasible, node)
			}
		case heldByOther, keptForOther, poolLimit, namespaceLimit:
			if (p.Awaited == nil || node.Name < p.Awaited.Name) && e.fit.slots(node) > 0 {
				p.Awaited = node
			}
		}
	}
	return p
}

// Selects reports whether the placement and the profile both match the node.
func (r *Request) Selects(node *Node) bool {
	return node.matches(r.Selector) && node.matches(r.Tuning.Selector)
}
