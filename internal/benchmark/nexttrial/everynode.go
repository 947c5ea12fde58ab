package nexttrial

import (
	"slices"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// pinnedNodes are the nodes of one group of an everyNode Benchmark. For any other Benchmark they are empty.
type pinnedNodes struct {
	node string
	// partners are the group's other nodes, if it needs several.
	partners []string
}

// groupsOfEveryNode has a group for each node. Its partners are the next nodes of its pool, wrapping around.
func (in *Input) groupsOfEveryNode() []pinnedNodes {
	size := max(1, int(in.spec().Placement.Nodes))
	var groups []pinnedNodes
	for _, pool := range in.Pools {
		twice := slices.Concat(pool, pool)
		for i, node := range pool {
			groups = append(groups, pinnedNodes{node: node, partners: slices.Clip(twice[i+1 : i+size])})
		}
	}
	return groups
}

// pinnedNodesAreGone reports whether a trial is pinned to nodes that are no longer all in one pool.
// Waiting for them would let one broken node keep an everyNode Benchmark from finishing.
func (in *Input) pinnedNodesAreGone(trial *v1alpha1.Trial) bool {
	if trial.Spec.Node == "" {
		return false
	}
	pinned := append([]string{trial.Spec.Node}, trial.Spec.Partners...)
	return !slices.ContainsFunc(in.Pools, func(pool []string) bool { return containsAll(pool, pinned) })
}

func containsAll(sorted, names []string) bool {
	for _, name := range names {
		if _, found := slices.BinarySearch(sorted, name); !found {
			return false
		}
	}
	return true
}
