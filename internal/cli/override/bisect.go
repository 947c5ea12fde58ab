package override

import (
	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/buildcheck"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Bisection is what the flags of `quietbench bisect` ask for. Zero values keep the defaults.
type Bisection struct {
	Budget    int32
	Threshold string
	Minimize  bool
}

// Apply makes a Benchmark search its builds. It drops what the Benchmark has for a gate or a history.
func (b Bisection) Apply(benchmark *v1alpha1.Benchmark) {
	spec := &benchmark.Spec
	spec.Bisect = &v1alpha1.Bisect{Budget: lo.CoalesceOrEmpty(b.Budget, lo.FromPtr(spec.Bisect).Budget)}
	spec.GateLimit = b.Threshold
	spec.History = nil
	spec.BuildConfigs = nil
	spec.Repetitions = v1alpha1.Repetitions{}

	spec.Metrics = buildcheck.WithoutLimits(results.MetricsOf(spec))
	spec.Metric = v1alpha1.MetricSelector{}
	if !b.Minimize {
		return
	}
	for i := range spec.Metrics {
		spec.Metrics[i].Better = v1alpha1.Lower
	}
}
