package plan

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/node/searchspace"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (p *Plan) compileGoal() (err error) {
	s := p.Search
	if s.Goal == nil {
		return nil
	}
	if s.Goal.Better != v1alpha1.Higher && s.Goal.Better != v1alpha1.Lower {
		return errors.New("better must be higher or lower")
	}
	selectors := p.RequiredMetrics()
	for _, metric := range p.ComparedMetrics() {
		selectors = append(selectors, metric.MetricSelector)
	}
	if slices.ContainsFunc(selectors, func(s v1alpha1.MetricSelector) bool { return s.Name == "" }) {
		return errors.New("the goal is the headline, so each metric that is compared or limited needs a name")
	}
	if s.formula, err = searchspace.NewFormula(s.knobs, s.Goal.Formula); err != nil {
		return err
	}
	for _, name := range s.formula.Metrics {
		if _, err := results.ParseSelector(name); err != nil {
			return err
		}
	}
	return p.checkProfilesKeepDefaults()
}

// checkProfilesKeepDefaults refuses a profile whose runs would be credited with a value that they did not have.
func (p *Plan) checkProfilesKeepDefaults() error {
	for j, knob := range p.Search.knobs {
		for _, name := range slices.Sorted(maps.Keys(p.tunings)) {
			value, isSet := p.tunings[name].Settings[knob.Name]
			if level, _ := knob.Find(value); isSet && level != knob.Default && p.Search.formula.Reads(j) {
				return fmt.Errorf("the formula would read the default of %s, which TuningProfile %q sets to %q",
					knob.Name, name, value)
			}
		}
	}
	return nil
}

// WithGoal puts the goal of a run before its other metrics, if the Benchmark has one.
func (p *Plan) WithGoal(trial *v1alpha1.Trial, metrics []v1alpha1.Metric) ([]v1alpha1.Metric, error) {
	if p.Search == nil || p.Search.Goal == nil {
		return metrics, nil
	}
	goal, err := p.Search.goalOf(trial.Spec.Knobs, metrics)
	if err != nil {
		return nil, fmt.Errorf("spec.tuning.goal gives no number: %w", err)
	}
	return slices.Concat([]v1alpha1.Metric{goal}, metrics), nil
}

func (s *Search) goalOf(knobs v1alpha1.Settings, metrics []v1alpha1.Metric) (v1alpha1.Metric, error) {
	if s.formula == nil {
		return v1alpha1.Metric{}, errors.New("the search space is missing")
	}
	if slices.ContainsFunc(metrics, func(m v1alpha1.Metric) bool { return m.Name == results.GoalMetric }) {
		return v1alpha1.Metric{}, fmt.Errorf("the log has a metric named %s too", results.GoalMetric)
	}
	values, steps := map[string]float64{}, map[string]float64{}
	for _, name := range s.formula.Metrics {
		metric, err := findInput(name, metrics)
		if err != nil {
			return v1alpha1.Metric{}, err
		}
		values[name] = metric.Value
		steps[name] = ptr.Deref(metric.Resolution, parse.LastDigit(metric.Value))
	}
	value, err := s.formula.Evaluate(knobs, values)
	if err != nil {
		return v1alpha1.Metric{}, err
	}
	// A quotient has many digits, and is no more exact than what it is computed from.
	var resolution float64
	for _, name := range s.formula.Metrics {
		moved := maps.Clone(values)
		moved[name] += steps[name]
		if other, err := s.formula.Evaluate(knobs, moved); err == nil {
			resolution = max(resolution, math.Abs(other-value))
		}
	}
	return v1alpha1.Metric{
		Name: results.GoalMetric, Labels: map[string]string{results.FormulaLabel: oneLine(s.Goal.Formula)},
		Value: value, Better: s.Goal.Better, Resolution: &resolution,
	}, nil
}

// findInput returns the first match, as the headline and the limits do.
func findInput(name string, metrics []v1alpha1.Metric) (v1alpha1.Metric, error) {
	// compileGoal has checked the name.
	selector, _ := results.ParseSelector(name)
	run := results.RunRecord{TrialStatus: v1alpha1.TrialStatus{Metrics: metrics}}
	matches := run.Matching(selector)
	if len(matches) == 0 {
		names := results.Distinct(metrics, func(m v1alpha1.Metric) string { return m.Name })
		return v1alpha1.Metric{}, fmt.Errorf("the run has no metric %s, only %s", name, strings.Join(names, ", "))
	}
	// One pod's usage never stands in for another's.
	ofEachPod := lo.UniqBy(matches, func(m v1alpha1.Metric) string { return m.Labels[results.PodLabel] })
	if matches[0].Usage && len(ofEachPod) > 1 {
		return v1alpha1.Metric{}, fmt.Errorf(`several pods have %s: read one of %s, as metrics["NAME{LABEL=VALUE}"]`,
			name, humanize.FirstFew(results.Distinct(ofEachPod, results.MetricID)))
	}
	return matches[0], nil
}
