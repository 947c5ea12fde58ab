package trialcache

import (
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Trials are those of one Benchmark at one moment.
type Trials struct {
	entries []*entry
}

// WithoutMetrics costs a pointer for each Trial.
func (t Trials) WithoutMetrics() []*v1alpha1.Trial {
	return lo.Map(t.entries, func(e *entry, _ int) *v1alpha1.Trial { return &e.Trial })
}

// WithMetrics gives each Trial the metrics that the Benchmark compares or limits. Its analysis reads no others.
func (t Trials) WithMetrics(spec *v1alpha1.BenchmarkSpec) []*v1alpha1.Trial {
	layouts := lo.Uniq(lo.Map(t.entries, func(e *entry, _ int) *layout { return e.metrics.layout }))
	names := namesSelected(selectorsOf(spec), layouts)
	positions := map[*layout][]int{}
	for _, layout := range layouts {
		for i, metric := range layout.metrics {
			if names.Has(metric.Name) {
				positions[layout] = append(positions[layout], i)
			}
		}
	}
	return lo.Map(t.entries, func(e *entry, _ int) *v1alpha1.Trial {
		trial := e.Trial
		trial.Status.Metrics = e.metrics.unpack(positions[e.metrics.layout])
		return &trial
	})
}

// OfBuild returns the Trials of one build of a history, with all their metrics.
func (t Trials) OfBuild(build string) []v1alpha1.Trial {
	var trials []v1alpha1.Trial
	for _, e := range t.entries {
		if e.Spec.Check.Build == build {
			trial := e.Trial
			trial.Status.Metrics = e.metrics.unpack(lo.Range(len(e.metrics.values)))
			trials = append(trials, trial)
		}
	}
	return trials
}

func selectorsOf(spec *v1alpha1.BenchmarkSpec) []v1alpha1.MetricSelector {
	var selectors []v1alpha1.MetricSelector
	for _, compared := range results.MetricsOf(spec) {
		selectors = append(selectors, compared.MetricSelector)
	}
	if spec.Tuning != nil {
		for _, limit := range spec.Tuning.Limits {
			selectors = append(selectors, limit.Metric)
		}
	}
	return selectors
}

// namesSelected has each selector's name. One without a name takes that of its first match in one of the Trials.
func namesSelected(selectors []v1alpha1.MetricSelector, layouts []*layout) sets.Set[string] {
	names := sets.New[string]()
	for _, selector := range selectors {
		names.Insert(selector.Name)
		for _, layout := range layouts {
			if first, found := lo.Find(layout.metrics, selector.Matches); found {
				names.Insert(first.Name)
			}
		}
	}
	return names
}
