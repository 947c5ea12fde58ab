package planner

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/pool/placement"
)

// room is the pool, as one Benchmark sees it.
type room struct {
	// pools have the nodes on which a group could start. If there are none, shortage says why.
	pools    [][]string
	shortage error
	// unusable nodes match an everyNode Benchmark's placement, and yet cannot run its workload.
	unusable   []string
	freeGroups int
}

func roomIn(pool *placement.Pool, current *plan.Plan, now time.Time) (room, error) {
	request, err := current.Request(pool.Catalog)
	if err != nil {
		return room{}, err
	}
	judge := placement.NewEvaluator(pool, request, now)
	eligible := judge.Eligible()
	if len(eligible) == 0 {
		// The request is one variant's. Others may be smaller, and each that is too large fails by itself.
		spec := &request.Pod.Spec
		spec.Containers, spec.InitContainers, spec.Resources = []corev1.Container{{}}, nil, nil
		judge = placement.NewEvaluator(pool, request, now)
		eligible = judge.Eligible()
	}
	r := room{freeGroups: judge.Capacity().FreeGroups}
	byPool := map[string][]string{}
	for _, name := range eligible {
		key := pool.Nodes[name].Pool()
		byPool[key] = append(byPool[key], name)
	}
	for _, key := range slices.Sorted(maps.Keys(byPool)) {
		r.pools = append(r.pools, byPool[key])
	}
	if len(eligible) == 0 {
		r.shortage = shortage(pool, judge, current.Benchmark.Name)
	}
	if current.Benchmark.Spec.EveryNode {
		inSmallPools := slices.DeleteFunc(judge.Suitable(), func(name string) bool { return byPool[pool.Nodes[name].Pool()] != nil })
		r.unusable = append(judge.Unusable(), inSmallPools...)
	}
	return r, nil
}

func shortage(pool *placement.Pool, judge *placement.Evaluator, benchmark string) error {
	const capped = "it needs %d nodes at once, and the administrator's limit for a %s is %d"
	switch limits := pool.Limits; {
	case limits.NodesPerPool > 0 && judge.Nodes > limits.NodesPerPool:
		return fmt.Errorf(capped, judge.Nodes, "pool", limits.NodesPerPool)
	case limits.NodesPerNamespace > 0 && judge.Nodes > limits.NodesPerNamespace:
		return fmt.Errorf(capped, judge.Nodes, "namespace", limits.NodesPerNamespace)
	}
	return fmt.Errorf("%d of the pool's nodes could run this, and it needs %d in one pool: see quietbench explain %s", len(judge.Suitable()), judge.Nodes, benchmark)
}
