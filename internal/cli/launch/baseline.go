package launch

import (
	"errors"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// CheckBaseline returns the error that comparing with the named variant would give once the plan has run.
func CheckBaseline(p *plan.Plan, baseline string) error {
	if baseline != "" && p.ChecksBuilds() {
		return errors.New("a history pairs each build with the one before it")
	}
	// BuildConfigs add variants later.
	if baseline == "" || len(p.Benchmark.Spec.BuildConfigs) > 0 {
		return nil
	}
	var trials []v1alpha1.Trial
	for _, variant := range p.Variants {
		trial := p.Preview(variant)
		trial.Status.Outcome = v1alpha1.OutcomeFailed
		trials = append(trials, *trial)
	}
	_, err := results.FromTrials(p.Benchmark.Name, trials).WithBaseline(baseline)
	return err
}
