package resultstest

import (
	"slices"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// The variants of a tuned Benchmark.
const (
	Untuned = "profile=default"
	Tuned   = "profile=auto-tuned"
)

// Closing returns the blocks that compare a tuner's candidate with a baseline whose values are Speeds.
func Closing(knobs v1alpha1.Settings, candidate v1alpha1.Candidate, values []float64) []v1alpha1.Trial {
	tuned := With(Trials(Tuned, Untuned, values...), func(t *v1alpha1.Trial) {
		t.Spec.Purpose = v1alpha1.PurposeConfirm
		t.Spec.Knobs = knobs
		t.Spec.Candidate = &candidate
	})
	return slices.Concat(Trials(Untuned, Untuned, Speeds[:len(values)]...), tuned)
}
