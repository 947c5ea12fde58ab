package results

import (
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// pairKey is what two runs must share to be a pair: the block and, in a cluster, the hold.
type pairKey struct {
	hold, blockName string
	block           int32
	check           v1alpha1.Check
}

func (r *RunRecord) pairKey() pairKey {
	return pairKey{hold: r.Hold.ID, blockName: r.BlockName, block: r.Block, check: r.Check}
}

func byPairKey(points []Point) map[pairKey][]float64 {
	values := map[pairKey][]float64{}
	for _, p := range points {
		if p.Run.Block != NoBlock {
			key := p.Run.pairKey()
			values[key] = append(values[key], p.Value)
		}
	}
	return values
}

// pairing is a contender's runs, matched with those of the baseline.
type pairing struct {
	// ratio is estimated from the pairs.
	ratio stats.Ratio
	// runsUsed counts the runs of both sides that are in a pair.
	runsUsed int
	// hasBlocks is false if no run of either side names a block.
	hasBlocks bool
}

func (s *Scenario) pair(contender *Variant) pairing {
	pairs, runsUsed := match(s.baseline(), contender)
	hasBlock := func(p Point) bool { return p.Run.Block != NoBlock }
	return pairing{
		ratio:     stats.Paired(pairs, len(s.contenders())).NoFinerThan(s.Resolution(s.baseline(), contender)),
		runsUsed:  runsUsed,
		hasBlocks: slices.ContainsFunc(s.baseline().Points, hasBlock) || slices.ContainsFunc(contender.Points, hasBlock),
	}
}

// Pairs matches the runs of two variants of one result, in the order of the contender's.
// Where a block has several runs of one side, their median counts.
func Pairs(baseline, contender *Variant) []stats.Pair {
	pairs, _ := match(baseline, contender)
	return pairs
}

func match(baseline, contender *Variant) (pairs []stats.Pair, runsUsed int) {
	baselineValues := byPairKey(baseline.Points)
	contenderValues := byPairKey(contender.Points)
	for _, p := range contender.Points {
		key := p.Run.pairKey()
		partners, values := baselineValues[key], contenderValues[key]
		delete(baselineValues, key)
		if len(partners) > 0 {
			pairs = append(pairs, stats.Pair{Baseline: stats.Median(partners).Median, Value: stats.Median(values).Median})
			runsUsed += len(partners) + len(values)
		}
	}
	return pairs, runsUsed
}

// baselineUntilSettled leaves out the baseline's runs after a contender's last block. Those were for other contenders.
func (s *Scenario) baselineUntilSettled(contender *Variant) []Point {
	last := int32(NoBlock)
	for _, p := range contender.Points {
		last = max(last, p.Run.Block)
	}
	if last == NoBlock || len(s.contenders()) == 1 {
		return s.baseline().Points
	}
	return lo.Filter(s.baseline().Points, func(p Point, _ int) bool { return p.Run.Block <= last })
}

func (s *Scenario) unpairedRatio(baseline, contender *Variant, contenders int) stats.Ratio {
	ratio := stats.Unpaired(Values(baseline.Points), Values(contender.Points), contenders)
	return ratio.NoFinerThan(s.Resolution(baseline, contender))
}
