package plan

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/pool/placement"
)

// Availability says which nodes could run a Benchmark.
type Availability struct {
	// Pools has the nodes on which a group could start, pool by pool.
	Pools [][]string
	// Shortage says why Pools is empty, and is nil otherwise.
	Shortage error
	// FreeGroups is how many groups could start now.
	FreeGroups int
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

func (p *Plan) availabilityFor(request *placement.Request, pool *placement.Pool, now time.Time) Availability {
	evaluator := placement.NewEvaluator(pool, request, now)
	capacity := evaluator.Capacity()
	byPool := map[string][]string{}
	for _, node := range capacity.Nodes {
		name := pool.Nodes[node.Name].Pool()
		byPool[name] = append(byPool[name], node.Name)
	}

	available := Availability{FreeGroups: capacity.FreeGroups, Shortage: checkLimits(pool.Limits, request.Nodes)}
	var leftOut []string
	for _, name := range slices.Sorted(maps.Keys(byPool)) {
		if nodes := byPool[name]; available.Shortage == nil && len(nodes) >= request.Nodes {
			available.Pools = append(available.Pools, nodes)
		} else {
			leftOut = append(leftOut, nodes...)
		}
	}
	if available.Shortage == nil && len(available.Pools) == 0 {
		available.Shortage = fmt.Errorf(
			"%d of the pool's nodes could run this, and it needs %d in one pool: see quietbench explain %s",
			len(capacity.Nodes), request.Nodes, p.Benchmark.Name)
	}
	if p.Benchmark.Spec.EveryNode {
		slices.Sort(leftOut)
		available.Unusable = append(evaluator.Unusable(), leftOut...)
	}
	return available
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
