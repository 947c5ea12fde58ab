package nexttrial

import (
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// maxAvoidedNodes is the schema's bound on a Trial's spec.avoidNodes.
const maxAvoidedNodes = 32

func metNoise(trial *v1alpha1.Trial) bool { return trial.Status.Reason == v1alpha1.ReasonNoise }

// leavesNoisyNodes reports whether the block gives up its hold after noise. A new hold costs another run of
// the baseline, so it does so only if other nodes are free, or if the noise has come a second time.
func (b *block) leavesNoisyNodes(hold v1alpha1.HoldReference) bool {
	if !metNoise(b.last()) {
		return false
	}
	canMove := b.FreeGroups > 0 && !b.spec().EveryNode
	noisyRuns := lo.CountBy(b.history, func(t *v1alpha1.Trial) bool { return metNoise(t) && t.Status.Hold.ID == hold.ID })
	return canMove || noisyRuns > 1
}

// nodesToAvoid names the nodes that the scenario's pods have ruled out, and those on which the block has met noise.
func (b *block) nodesToAvoid() []string {
	names := slices.Clone(b.ruledOut)
	// The Trials come in any order.
	slices.Sort(names)
	for _, trial := range b.history {
		if !metNoise(trial) {
			continue
		}
		for _, node := range trial.Status.Nodes {
			names = append(names, node.Name)
		}
	}
	return lo.Slice(lo.Uniq(names), 0, maxAvoidedNodes)
}
