package results

import (
	"slices"

	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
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

func (s *Scenario) unpairedRatio(baseline, contender *Variant, contenders int) stats.Ratio {
	ratio := stats.Unpaired(Values(baseline.Points), Values(contender.Points), contenders)
	return ratio.NoFinerThan(s.resolution(baseline, contender))
}

// PairedRatios returns the estimates that a Document of the same runs would
// show, without the cost of the rest of it. The stopping rule decides on them.
//
// There is a list for each result. Variants that have given no value are left
// out, and so is a result that the baseline lacks. A baseline that is left alone
// gets the estimate of its own trimmed mean.
func PairedRatios(runs []RunRecord, metrics []v1alpha1.ComparedMetric) [][]stats.Ratio {
	var byResult [][]stats.Ratio
	for _, group := range byScenario(runs) {
		for _, s := range newScenarios(group, metrics) {
			if ratios := s.pairedRatios(); len(ratios) > 0 {
				byResult = append(byResult, ratios)
			}
		}
	}
	return byResult
}

func (s *Scenario) pairedRatios() []stats.Ratio {
	if s.baseline().Runs == 0 {
		return nil
	}
	var ratios []stats.Ratio
	for _, contender := range s.contenders() {
		if contender.Runs > 0 {
			ratios = append(ratios, s.pair(&contender).ratio)
		}
	}
	isGone := slices.ContainsFunc(s.contenders(), func(v Variant) bool { return v.lacksResult() })
	if len(ratios) == 0 && !isGone {
		return []stats.Ratio{stats.OneSample(Values(s.baseline().Points))}
	}
	return ratios
}
