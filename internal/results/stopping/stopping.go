// Package stopping holds the stopping rule: it decides when a scenario has been repeated enough.
//
// The rule stops on the width of the intervals, and never because of a verdict.
// Stopping at the first significant result would make false verdicts common.
package stopping

import (
	"slices"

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

// Enough reports whether one scenario's runs, oldest first, need no further block. It
// does not wait for a variant that has never given a value: more blocks would not help it.
// scenarios is how many the Benchmark has, since verdicts are corrected for all their results.
func (r Rule) Enough(runs []results.RunRecord, metrics []v1alpha1.ComparedMetric, scenarios int) bool {
	byResult := results.PairedRatios(runs, metrics)
	for _, ratio := range slices.Concat(byResult...) {
		if !r.settled(ratio, scenarios*len(byResult)) {
			return false
		}
	}
	return true
}

// settled reports whether one comparison, among so many results, needs no more pairs.
func (r Rule) settled(ratio stats.Ratio, results int) bool {
	switch {
	case ratio.N < r.Min:
		return false
	case ratio.N >= r.Max:
		return true
	case ratio.Paired && ratio.Differs() && !ratio.Among(results).Differs():
		// The interval shows a change, and the runs are too few to tell it from chance among all results.
		return false
	}
	// More runs cannot narrow an interval that is as narrow as the measurement allows.
	return ratio.Resolution() <= r.Precision || ratio.AtResolution
}
