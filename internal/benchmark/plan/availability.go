package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Availability says which nodes could run a Benchmark.
type Availability struct {
	// Pools has the nodes on which a group could start, for each placement.Domain.
	Pools [][]string
	// Shortage says why Pools is empty, and is nil otherwise.
	Shortage error
	// FreeGroups is how many groups could start now.
	FreeGroups int
	// Holders have nodes that could run it. They are listed only if no group could start now.
	Holders []placement.GroupKey
	// Unusable nodes match an everyNode Benchmark's placement, and yet cannot run its workload.
	Unusable []string
}

// Availability returns the nodes that could run the Benchmark.
func (p *Plan) Availability(pool *placement.Pool, now time.Time) (Availability, error) {
	request, err := p.Request()
	if err != nil {
		return Availability{}, err
	}
	available := p.availabilityFor(request, pool, now)
	if available.Shortage != nil {
		// The request is one variant's. Others may be smaller, and each that is too large fails by itself.
		available = p.availabilityFor(withoutResources(request), pool, now)
	}
	return available, nil
}

func withoutResources(request *placement.Request) *placement.Request {
	smallest := *request
	smallest.Pod = request.Pod.DeepCopy()
	smallest.Pod.Spec.Containers = []corev1.Container{{}}
	smallest.Pod.Spec.InitContainers = nil
	smallest.Pod.Spec.Resources = nil
	return &smallest
}

// withoutConstraints returns the request for a pod that any node would take.
func withoutConstraints(request *placement.Request) *placement.Request {
	relaxed := withoutResources(request)
	relaxed.Pod.Spec.Affinity = nil
	relaxed.Pod.Spec.NodeSelector = nil
	relaxed.Pod.Spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	return relaxed
}

func (p *Plan) availabilityFor(request *placement.Request, pool *placement.Pool, now time.Time) Availability {
	evaluator := placement.NewEvaluator(pool, request, now)
	capacity := evaluator.Capacity()
	byDomain := map[placement.Domain][]string{}
	within := "pool"
	for _, node := range capacity.Nodes {
		domain := request.DomainOf(pool.Nodes[node.Name])
		byDomain[domain] = append(byDomain[domain], node.Name)
		if domain.Zone != "" {
			within = "pool and one zone, unless placement.anyZone is set"
		}
	}

	available := Availability{FreeGroups: capacity.FreeGroups, Shortage: checkLimits(pool.Limits, request.Nodes)}
	var leftOut []string
	for _, domain := range slices.SortedFunc(maps.Keys(byDomain), placement.Domain.Compare) {
		if nodes := byDomain[domain]; available.Shortage == nil && len(nodes) >= request.Nodes {
			available.Pools = append(available.Pools, nodes)
		} else {
			leftOut = append(leftOut, nodes...)
		}
	}
	if available.Shortage == nil && len(available.Pools) == 0 {
		available.Shortage = fmt.Errorf("%d of the pool's nodes could run this, and it needs %d in one %s%s",
			len(capacity.Nodes), request.Nodes, within, describeUnsuitable(request, pool, now))
	}
	if capacity.FreeGroups == 0 {
		available.Holders = holdersOf(pool, slices.Concat(available.Pools...))
	}
	if p.Benchmark.Spec.EveryNode {
		slices.Sort(leftOut)
		available.Unusable = append(evaluator.Unusable(), leftOut...)
	}
	return available
}

// describeUnsuitable counts the pool's other nodes by why they cannot run the request, as the scheduler
// does. Most users may not list nodes, and so cannot run `quietbench explain`.
func describeUnsuitable(request *placement.Request, pool *placement.Pool, now time.Time) string {
	if len(pool.Nodes) == 0 {
		return ": no node has the label " + v1alpha1.LabelPool
	}
	evaluator := placement.NewEvaluator(pool, request, now)
	suitable := lo.Keyify(evaluator.Suitable())
	forAnyPod := lo.Keyify(placement.NewEvaluator(pool, withoutConstraints(request), now).Suitable())
	podRefusal := cmp.Or(evaluator.UnschedulableReason(), "node(s) are ruled out by their taints or the pod's affinity")
	counts := map[string]int{}
	for name := range pool.Nodes {
		switch {
		case !lo.HasKey(forAnyPod, name):
			counts[evaluator.Filter(name).Text]++
		case !lo.HasKey(suitable, name):
			counts[podRefusal]++
		}
	}
	var causes []string
	for _, refusal := range slices.Sorted(maps.Keys(counts)) {
		causes = append(causes, fmt.Sprintf("%d %s", counts[refusal], refusal))
	}
	if len(causes) == 0 {
		return ""
	}
	return ": " + strings.Join(causes, ", ")
}

func holdersOf(pool *placement.Pool, nodes []string) []placement.GroupKey {
	var holders []placement.GroupKey
	for _, name := range nodes {
		if hold := pool.Nodes[name].Hold(); hold != nil {
			holders = append(holders, placement.Holder(hold))
		}
	}
	return lo.Uniq(holders)
}

// checkLimits returns an error if no group may hold so many nodes.
func checkLimits(limits placement.Limits, nodes int) error {
	const format = "the Benchmark needs %d nodes at once, and the administrator's limit for a %s is %d"
	switch {
	case limits.NodesPerPool > 0 && nodes > limits.NodesPerPool:
		return fmt.Errorf(format, nodes, "pool", limits.NodesPerPool)
	case limits.NodesPerNamespace > 0 && nodes > limits.NodesPerNamespace:
		return fmt.Errorf(format, nodes, "namespace", limits.NodesPerNamespace)
	}
	return nil
}
