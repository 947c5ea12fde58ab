// Package stopping holds the stopping rule: it decides when a scenario has been repeated enough.
//
// The rule looks at the width of the intervals and never at a verdict. Stopping
// at the first significant result would make false verdicts common.
package stopping

import (
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Rule is a Benchmark's spec.repetitions, with the defaults filled in.
type Rule struct {
	// Min and Max bound the number of pairs of each comparison.
	Min, Max int
	// Precision is the wanted half-width of each interval: 0.02 for ±2 %.
	Precision float64
}

// Enough reports whether the runs, oldest first, need no further block. It does
// not wait for a variant that has never given a value: more blocks would not help it.
func (r Rule) Enough(runs []results.RunRecord, metric v1alpha1.MetricSelector) bool {
	for _, ratio := range results.PairedRatios(runs, metric) {
		if !r.settled(ratio) {
			return false
		}
	}
	return true
}

// settled reports whether one comparison needs no more pairs.
func (r Rule) settled(ratio stats.Ratio) bool {
	if ratio.N < r.Min {
		return false
	}
	return ratio.N >= r.Max || ratio.Resolution() <= r.Precision
}
