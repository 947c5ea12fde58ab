package results

import (
	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/stats"
)

// pairKey is what two runs must share to be a pair: the block and, in a cluster, the hold.
type pairKey struct {
	hold, blockName string
	block           int32
}

func (r *RunRecord) pairKey() pairKey {
	return pairKey{hold: r.Hold.ID, blockName: r.BlockName, block: r.Block}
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

// pair matches a contender's runs with the baseline's. Where a block has several runs of one side, their median counts.
func (s *Scenario) pair(contender *Variant) pairing {
	baselineValues := byPairKey(s.baseline().Points)
	contenderValues := byPairKey(contender.Points)
	result := pairing{hasBlocks: len(baselineValues)+len(contenderValues) > 0}
	var pairs []stats.Pair
	for key, values := range contenderValues {
		if baseline, ok := baselineValues[key]; ok {
			pairs = append(pairs, stats.Pair{Baseline: stats.Median(baseline).Median, Value: stats.Median(values).Median})
			result.runsUsed += len(baseline) + len(values)
		}
	}
	result.ratio = stats.Paired(pairs, len(s.contenders())).NoFinerThan(s.resolution(s.baseline(), contender))
	return result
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
	return ratio.NoFinerThan(s.resolution(baseline, contender))
}
