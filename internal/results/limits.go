package results

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// GoalMetric is the name of the metric that a tuning's goal gives each run. Its FormulaLabel shows
// the formula wherever the metric is named, and keeps the results of two formulas apart.
const (
	GoalMetric   = "goal"
	FormulaLabel = "formula"
)

// MetricsOf lists what a Benchmark compares, the headline first. There is always one entry.
func MetricsOf(spec *v1alpha1.BenchmarkSpec) []v1alpha1.ComparedMetric {
	hasMetric := spec.Metric.Name != "" || len(spec.Metric.Labels) > 0 || spec.Metric.Better != ""
	var first []v1alpha1.ComparedMetric
	if spec.Tuning != nil && spec.Tuning.Goal != nil {
		goal := v1alpha1.MetricSelector{Name: GoalMetric, Better: spec.Tuning.Goal.Better}
		first = append(first, v1alpha1.ComparedMetric{MetricSelector: goal})
	}
	if hasMetric || len(first)+len(spec.Metrics) == 0 {
		first = append(first, v1alpha1.ComparedMetric{MetricSelector: spec.Metric})
	}
	return slices.Concat(first, spec.Metrics)
}

// ParsePercent reads "3%" as 0.03.
func ParsePercent(text string) (float64, error) {
	digits, hasPercentSign := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	inRange := percent >= 0 && !math.IsInf(percent, 0)
	if err != nil || !hasPercentSign || !inRange {
		return 0, errors.New("write a percentage, such as 3%")
	}
	return percent / 100, nil
}

// limits are all that the entries of spec.metrics ask of one result. Of several, the strictest counts.
type limits struct {
	// loss is nil without failIfWorse, and 0.03 for 3 %.
	loss   *float64
	bounds []bound
}

// bound is an absolute limit, in a base unit. The unit is empty if none was written.
type bound struct {
	value float64
	unit  string
	isMax bool
}

func (b bound) brokenBy(value float64) bool {
	if b.isMax {
		return value > b.value
	}
	return value < b.value
}

// describeBreach is empty if the value keeps all the bounds that are in its unit.
func describeBreach(bounds []bound, value float64, unit string) string {
	for _, b := range bounds {
		sameUnit := b.unit == "" || b.unit == unit
		if !sameUnit || !b.brokenBy(value) {
			continue
		}
		side := "below the minimum"
		if b.isMax {
			side = "above the maximum"
		}
		return fmt.Sprintf("%s, %s of %s", humanize.Value(value, unit), side, humanize.Value(b.value, unit))
	}
	return ""
}

// describeUnitMismatch is empty if all the bounds apply to values of this unit.
func describeUnitMismatch(bounds []bound, metric, unit string) string {
	for _, b := range bounds {
		if b.unit != "" && b.unit != unit {
			return fmt.Sprintf("a limit on %s is in %q, and its values are in %q", metric, b.unit, unit)
		}
	}
	return ""
}

// describeBounds writes each, as in "max 5 ms". unit is for those that have none.
func describeBounds(bounds []bound, unit string) []string {
	var texts []string
	for _, b := range bounds {
		name := "min "
		if b.isMax {
			name = "max "
		}
		texts = append(texts, name+humanize.Value(b.value, cmp.Or(b.unit, unit)))
	}
	return texts
}

// add takes in the limits of one entry.
func (l *limits) add(metric v1alpha1.ComparedMetric) error {
	if metric.FailIfWorse != "" {
		loss, err := ParsePercent(metric.FailIfWorse)
		if err != nil {
			return fmt.Errorf("failIfWorse is %q: %w", metric.FailIfWorse, err)
		}
		l.loss = new(min(loss, ptr.Deref(l.loss, loss)))
	}
	if err := l.addBound(metric.Min, false); err != nil {
		return fmt.Errorf("min: %w", err)
	}
	if err := l.addBound(metric.Max, true); err != nil {
		return fmt.Errorf("max: %w", err)
	}
	return nil
}

func (l *limits) addBound(text v1alpha1.Text, isMax bool) error {
	if text == "" {
		return nil
	}
	value, unit, err := parse.Quantity(string(text))
	if err != nil {
		return err
	}
	if slices.Contains([]string{"Ki", "Mi", "Gi", "Ti"}, unit) {
		// Kubernetes writes sizes without the B.
		return l.addBound(v1alpha1.Text(strings.TrimSpace(string(text))+"B"), isMax)
	}
	l.bounds = append(l.bounds, bound{value: value, unit: unit, isMax: isMax})
	return nil
}

// CheckLimits returns an error for a limit that cannot be read, or that no value could keep.
func CheckLimits(metric v1alpha1.ComparedMetric) error {
	var l limits
	if err := l.add(metric); err != nil {
		return err
	}
	if len(l.bounds) == 2 && l.bounds[0].value > l.bounds[1].value {
		return fmt.Errorf("min %s is above max %s", metric.Min, metric.Max)
	}
	return nil
}

func hasLimits(metric v1alpha1.ComparedMetric) bool {
	return metric.FailIfWorse != "" || metric.Min != "" || metric.Max != ""
}
