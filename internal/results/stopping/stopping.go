// Package stopping holds the stopping rule: it decides which variants have been repeated enough,
// and forecasts how many more blocks the others need.
//
// Under a gate it stops once the gate is decided. Otherwise it stops on the width of the intervals, and never
// because a change has just become significant: that would make false verdicts common.
package stopping

import (
	"math"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/stats"
)

// clearChange is how many times the half-width of its interval a change must be to need no further precision.
const clearChange = 3

// Rule is a Benchmark's spec.repetitions, with the defaults filled in.
type Rule struct {
	// Min and Max bound the number of pairs of each comparison.
	Min, Max int
	// Precision is the wanted half-width of each interval: 0.02 for ±2 %.
	Precision float64
	// AlwaysPrecise is set if the user chose the precision. Neither a gate nor a clear change then ends the runs sooner,
	// and all variants stay to the end, so that any of them can be read as the baseline.
	AlwaysPrecise bool
}

// MoreBlocks forecasts how many each variant of one scenario still needs: 0 if it is settled. It has no entry
// for a variant that has never given a value, which more blocks would not help. The runs are oldest first.
func (r Rule) MoreBlocks(runs []results.RunRecord, question results.Question) map[string]int {
	byVariant := lo.GroupBy(question.Standings(runs), func(s results.Standing) string { return s.Variant })
	more := lo.MapValues(byVariant, func(standings []results.Standing, _ string) int { return r.moreFor(standings) })
	if !r.AlwaysPrecise {
		return more
	}
	most := lo.Max(lo.Values(more))
	return lo.MapValues(more, func(int, string) int { return most })
}

// moreFor takes all results of one variant.
func (r Rule) moreFor(standings []results.Standing) int {
	var forGate, forPrecision, forTuning int
	var isGated, hasFailed bool
	for _, s := range standings {
		if s.IsTuningLimit {
			forTuning = max(forTuning, r.moreForGate(s))
			continue
		}
		forPrecision = max(forPrecision, r.moreForPrecision(s.Ratio, s.Results))
		if s.Gated {
			isGated = true
			hasFailed = hasFailed || (s.Gate == results.GateWorse && s.Ratio.N >= r.Min)
			forGate = max(forGate, r.moreForGate(s))
		}
	}
	if hasFailed {
		forGate = 0
	}
	if isGated && !r.AlwaysPrecise {
		return max(forGate, forTuning)
	}
	return max(forGate, forPrecision, forTuning)
}

func (r Rule) moreForGate(s results.Standing) int {
	switch {
	case s.Ratio.N < r.Min:
		return r.Min - s.Ratio.N
	// More runs cannot narrow an interval that is as narrow as the measurement allows.
	case s.Gate != results.GateUnclear, s.Ratio.AtResolution && s.Ratio.N >= stats.RunsForAMedian:
		return 0
	case s.Ratio.N < stats.RunsForAMedian && s.MoreRuns == 0:
		return r.atMost(stats.RunsForAMedian-s.Ratio.N, s.Ratio)
	}
	return r.atMost(s.MoreRuns, s.Ratio)
}

// moreForPrecision is for one comparison among so many results.
func (r Rule) moreForPrecision(ratio stats.Ratio, results int) int {
	corrected := ratio.Among(results)
	switch {
	case ratio.N < r.Min:
		return r.Min - ratio.N
	case ratio.Paired && ratio.Differs() && !corrected.Differs():
		// The interval shows a change, and the runs are too few to tell it from chance among all results.
		more, _ := corrected.RunsFor(1)
		return r.atMost(more, ratio)
	case ratio.Resolution() <= r.Precision || ratio.AtResolution:
		return 0
	case r.AlwaysPrecise || !ratio.Paired:
		return r.atMost(ratio.RunsToNarrow(r.Precision), ratio)
	}
	change := math.Max(ratio.Estimate, 1/ratio.Estimate)
	enough := math.Pow(change, 1.0/clearChange) - 1
	if !ratio.Linear && corrected.Resolution() <= enough {
		return 0
	}
	if !ratio.Linear && enough > r.Precision {
		return r.atMost(corrected.RunsToNarrow(enough), ratio)
	}
	return r.atMost(ratio.RunsToNarrow(r.Precision), ratio)
}

// atMost bounds a forecast by the pairs that are left. Without a forecast, all of them are needed.
func (r Rule) atMost(forecast int, ratio stats.Ratio) int {
	left := max(0, r.Max-ratio.N)
	if forecast == 0 {
		return left
	}
	return min(forecast, left)
}
