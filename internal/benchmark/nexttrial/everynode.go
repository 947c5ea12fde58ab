package nexttrial

import (
	"slices"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// pinnedNodes say where one series of an everyNode Benchmark runs. For any other Benchmark they are empty.
type pinnedNodes struct {
	node string
	// pool has the node at position. Its partners, if it needs any, come from there.
	pool     []string
	position int
}

// groupsOfEveryNode has one for each node.
func (in *Input) groupsOfEveryNode() []pinnedNodes {
	var groups []pinnedNodes
	for _, pool := range in.Pools {
		for position, node := range pool {
			groups = append(groups, pinnedNodes{node: node, pool: pool, position: position})
		}
	}
	return groups
}

// partners are the other nodes that the block is pinned to. The first block takes those after its own node in
// the pool, and each further block the next ones, so that a slow node can be told from its partners.
func (b *block) partners() []string {
	if b.group != "" || b.running() {
		// The group keeps its nodes, even if others have joined the pool since.
		return b.last().Spec.Partners
	}
	if b.node == "" {
		return nil
	}
	var partners []string
	wanted := int(b.spec().Placement.Nodes) - 1
	for i := range wanted {
		distance := 1 + (b.number*wanted+i)%(len(b.pool)-1)
		partners = append(partners, b.pool[(b.position+distance)%len(b.pool)])
	}
	return partners
}

// busyNodes are those that active blocks are pinned to. A block that needs one of
// them does not start, so that its other nodes are free for blocks that can.
type busyNodes map[string]bool

func (busy busyNodes) add(b *block) {
	for _, node := range b.pinned() {
		busy[node] = true
	}
}

func (busy busyNodes) delay(b *block) bool {
	return slices.ContainsFunc(b.pinned(), func(node string) bool { return busy[node] })
}

func (b *block) pinned() []string {
	if b.node == "" {
		return nil
	}
	return append([]string{b.node}, b.partners()...)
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
