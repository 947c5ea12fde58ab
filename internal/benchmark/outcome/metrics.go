package outcome

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// ParsedLog is the metrics in a trial's log, and the parser that read them.
type ParsedLog struct {
	Parser  string
	Metrics []v1alpha1.Metric
	// Omitted names the metrics of which some results did not fit in a Trial.
	Omitted []string
}

// ParseLog reads the log of a trial that ended well. others are the Benchmark's
// Trials. The headline comes first. With an error there are no metrics.
func (o *Observation) ParseLog(log io.Reader, others []*v1alpha1.Trial) (ParsedLog, error) {
	tool, metrics, err := parse.Log(log, o.Plan.Parser)
	if errors.Is(err, parse.ErrNoTool) {
		tool = parse.None
		metrics, err = o.fallBackToDuration(others)
	}
	if err != nil {
		return ParsedLog{Parser: tool}, err
	}
	metrics = results.AppendMeasured(metrics, slices.Concat(o.Measured, o.usage()))
	if metrics, err = o.Plan.WithGoal(o.Trial, metrics); err != nil {
		return ParsedLog{Parser: tool}, err
	}
	required := o.Plan.RequiredMetrics()
	for position, wanted := range required {
		if !slices.ContainsFunc(metrics, wanted.Matches) {
			return ParsedLog{Parser: tool}, missingMetric(position, tool, metrics)
		}
	}
	metrics = moveToFront(metrics, required)
	if search := o.Plan.Search; search != nil {
		if err := results.CheckLimitUnits(search.Limits, metrics); err != nil {
			return ParsedLog{Parser: tool}, fmt.Errorf("spec.tuning.limits: %w", err)
		}
	}
	compared := o.comparedIn(metrics)
	for _, selector := range compared {
		setDirection(metrics, selector)
	}
	kept, omitted := fitWithUsage(metrics, required, compared)
	return ParsedLog{Parser: tool, Metrics: kept, Omitted: omitted}, nil
}

// fallBackToDuration measures a run whose log no parser knows, unless one knew that of another run of its scenario.
func (o *Observation) fallBackToDuration(others []*v1alpha1.Trial) ([]v1alpha1.Metric, error) {
	for _, other := range others {
		wasParsed := other.Status.Outcome == v1alpha1.OutcomeSucceeded && other.Status.Parser != parse.None
		if wasParsed && other.Spec.Scenario == o.Trial.Spec.Scenario && o.Plan.Current(other) {
			return nil, fmt.Errorf("the log has no output of %s, unlike that of trial %s: the parser none would time both",
				other.Status.Parser, other.Name)
		}
	}
	duration, err := o.duration()
	return []v1alpha1.Metric{duration}, err
}

// moveToFront puts the first match of each selector before all other metrics. Each selector must have a match.
func moveToFront(metrics []v1alpha1.Metric, selectors []v1alpha1.MetricSelector) []v1alpha1.Metric {
	firsts := lo.Map(selectors, func(s v1alpha1.MetricSelector, _ int) int { return slices.IndexFunc(metrics, s.Matches) })
	order := lo.Uniq(slices.Concat(firsts, lo.Range(len(metrics))))
	return lo.Map(order, func(i, _ int) v1alpha1.Metric { return metrics[i] })
}

// comparedIn returns what the Benchmark compares. A selector without a name gets that of its first match.
func (o *Observation) comparedIn(metrics []v1alpha1.Metric) []v1alpha1.MetricSelector {
	var selectors []v1alpha1.MetricSelector
	for _, compared := range o.Plan.ComparedMetrics() {
		if first, found := lo.Find(metrics, compared.Matches); found {
			compared.Name = first.Name
			selectors = append(selectors, compared.MetricSelector)
		}
	}
	return selectors
}

func setDirection(metrics []v1alpha1.Metric, selector v1alpha1.MetricSelector) {
	for i, metric := range metrics {
		if selector.Matches(metric) {
			metrics[i].Better = cmp.Or(selector.Better, metric.Better)
		}
	}
}

// missingMetric returns the error for a position in the plan's RequiredMetrics.
func missingMetric(position int, tool string, found []v1alpha1.Metric) error {
	field := "spec.metric, or the first of spec.metrics"
	if position > 0 {
		field = fmt.Sprintf("spec.tuning.limits[%d].metric", position-1)
	}
	return fmt.Errorf("no metric matches %s: parser %s found %s", field, tool, strings.Join(namesOf(found), ", "))
}

func namesOf(metrics []v1alpha1.Metric) []string {
	return lo.Uniq(lo.Map(metrics, func(m v1alpha1.Metric, _ int) string { return m.Name }))
}
