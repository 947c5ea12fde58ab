package stats

import "math"

// Block holds one value for each variant of a scenario, measured under the
// same conditions. The baseline is first, and NaN stands for a missing run.
type Block []float64

// Pairs returns the runs of one contender that have a baseline beside them.
func Pairs(blocks []Block, variant int) []Pair {
	pairs := make([]Pair, 0, len(blocks))
	for _, b := range blocks {
		if variant < len(b) && !math.IsNaN(b[0]) && !math.IsNaN(b[variant]) {
			pairs = append(pairs, Pair{Baseline: b[0], Value: b[variant]})
		}
	}
	return pairs
}

// Rule says when a scenario has been repeated enough. It looks at the width of
// the intervals and never at a verdict: stopping at the first significant
// result would make false ones common.
type Rule struct {
	// Min and Max bound the runs of each variant.
	Min, Max int
	// Precision is the wanted half-width of each interval: 0.02 for ±2 %.
	Precision float64
}

// Enough reports whether a scenario of so many variants can stop. A lone
// variant stops on the precision of its own trimmed mean.
func (r Rule) Enough(blocks []Block, variants int) bool {
	if variants == 1 {
		pairs := Pairs(blocks, 0)
		for i := range pairs {
			pairs[i].Baseline = 1
		}
		return r.Settled(pairs, 1)
	}
	for variant := 1; variant < variants; variant++ {
		if !r.Settled(Pairs(blocks, variant), variants-1) {
			return false
		}
	}
	return true
}

// Settled reports whether one of so many contenders needs no more runs.
func (r Rule) Settled(pairs []Pair, contenders int) bool {
	if len(pairs) < r.Min {
		return false
	}
	return len(pairs) >= r.Max || Paired(pairs, contenders).Resolution() <= r.Precision
}
