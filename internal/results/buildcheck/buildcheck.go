// Package buildcheck is how a history and a bisection ask for two builds to be compared.
//
// Both are written as if the answer came at once. They stop at the first check that has not finished, and are called
// again from the start when it has, so they need no state beside the Trials.
package buildcheck

import (
	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/stopping"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Request is a check, and when to stop repeating it.
type Request struct {
	v1alpha1.Check
	Rule     stopping.Rule
	Question results.Question
	// Scenarios are those to run. Nil stands for all.
	Scenarios []string
}

// Result is a check that has finished.
type Result struct {
	// Runs are oldest first.
	Runs []results.RunRecord
	// These say why a side gave no number at all. They are empty if it gave one.
	BuildFailure, ReferenceFailure string
	// BuildWasTried is false if the setups failed first. They run with the reference's server, so either may be at fault.
	BuildWasTried bool
	// ReferenceHasGaps is true if the reference gave no number in a scenario in which the build gave one.
	ReferenceHasGaps bool
}

// Measure returns false if the check has not finished. Its next trials are then made.
type Measure func(Request) (Result, bool)

// Analyse compares the build with its reference, under the question's gate.
func (r Result) Analyse(question results.Question) *results.Document {
	doc := results.New("", r.Runs, question.Metrics)
	if question.DefaultLimit == nil {
		return doc
	}
	return doc.WithDefaultLimit(*question.DefaultLimit)
}

// WithoutLimits returns the same metrics, not gated.
func WithoutLimits(metrics []v1alpha1.ComparedMetric) []v1alpha1.ComparedMetric {
	return lo.Map(metrics, func(metric v1alpha1.ComparedMetric, _ int) v1alpha1.ComparedMetric {
		return v1alpha1.ComparedMetric{MetricSelector: metric.MetricSelector}
	})
}
