package nexttrial

import (
	"slices"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// rings has each node of the fleet, followed by as many of the next ones in its pool as a group needs.
func (in *Input) rings() [][]string {
	size := max(1, int(in.Plan.Benchmark.Spec.Placement.Nodes))
	var rings [][]string
	for _, pool := range in.Pools {
		twice := slices.Concat(pool, pool)
		for i := range pool {
			rings = append(rings, slices.Clip(twice[i:i+size]))
		}
	}
	return rings
}

// stranded reports whether a trial is pinned to nodes that can no longer be held together.
// One broken node must not keep a fleet's Benchmark from finishing.
func (in *Input) stranded(trial *v1alpha1.Trial) bool {
	return trial.Spec.Node != "" && !slices.ContainsFunc(in.Pools, func(pool []string) bool {
		lacks := func(node string) bool {
			_, found := slices.BinarySearch(pool, node)
			return !found
		}
		return !lacks(trial.Spec.Node) && !slices.ContainsFunc(trial.Spec.Partners, lacks)
	})
}
