package plan

import (
	"errors"
	"fmt"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/buildcheck"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ComparedMetrics returns all that the Benchmark compares, the headline first.
func (p *Plan) ComparedMetrics() []v1alpha1.ComparedMetric {
	return results.MetricsOf(&p.Benchmark.Spec)
}

// Question returns what the repetitions are to decide.
func (p *Plan) Question() results.Question {
	question := results.Question{Metrics: p.ComparedMetrics(), Scenarios: len(p.Scenarios)}
	if limit, err := results.ParsePercent(p.Benchmark.Spec.GateLimit); err == nil {
		question.DefaultLimit = &limit
	}
	return question
}

// Headline returns the first of the compared metrics.
func (p *Plan) Headline() v1alpha1.MetricSelector { return p.ComparedMetrics()[0].MetricSelector }

// RequiredMetrics returns those that each run must report: the headline, and then those that have a tuning limit.
func (p *Plan) RequiredMetrics() []v1alpha1.MetricSelector {
	required := []v1alpha1.MetricSelector{p.Headline()}
	if p.Search != nil {
		for _, limit := range p.Search.Limits {
			required = append(required, limit.Metric)
		}
	}
	return required
}

// Objective returns the metric that the tuner optimizes over these trials. A headline without a name gets
// the one that most of their logs have, so that one odd run does not bring in a number of another kind.
func (p *Plan) Objective(trials []*v1alpha1.Trial) v1alpha1.MetricSelector {
	objective := p.Headline()
	if objective.Name != "" {
		return objective
	}
	var names []string
	for _, trial := range trials {
		metric, found := lo.Find(trial.Status.Metrics, objective.Matches)
		if found && trial.Status.Parser != parse.None {
			names = append(names, metric.Name)
		}
	}
	counts := lo.CountValues(names)
	objective.Name = lo.MaxBy(names, func(a, b string) bool { return counts[a] > counts[b] })
	return objective
}

// objectiveAsStated is the headline, as far as the Benchmark tells before any run.
func (p *Plan) objectiveAsStated() v1alpha1.MetricSelector {
	objective := p.Headline()
	if goal := p.Search.Goal; goal != nil {
		objective.Labels = map[string]v1alpha1.Text{results.FormulaLabel: v1alpha1.Text(oneLine(goal.Formula))}
	}
	return objective
}

func checkMetrics(metrics []v1alpha1.ComparedMetric) error {
	var errs []error
	for i, metric := range metrics {
		field := fmt.Sprintf("metrics[%d]", i)
		errs = append(errs, checkDirection(field, metric.Better))
		if err := results.CheckLimits(metric); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", field, err))
		}
	}
	return errors.Join(errs...)
}

// withoutLimits drops the gate's limits, which say how runs are judged and not what they are.
func withoutLimits(spec v1alpha1.BenchmarkSpec) v1alpha1.BenchmarkSpec {
	spec.GateLimit = ""
	spec.Metrics = buildcheck.WithoutLimits(spec.Metrics)
	return spec
}
