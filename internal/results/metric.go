package results

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// UnnamedMetric is the name of the values of a CSV file that has no metric column. It matches any other metric.
const UnnamedMetric = "value"

// DurationMetric is the name of the planner's own timing of a run whose log no parser knows.
const DurationMetric = "duration"

// MetricID names a metric with its labels, as in latency{size=8}.
func MetricID(m v1alpha1.Metric) string {
	if len(m.Labels) == 0 {
		return m.Name
	}
	return m.Name + "{" + humanize.Pairs(m.Labels, ",") + "}"
}

func describeSelector(metric v1alpha1.ComparedMetric) string {
	if len(metric.Labels) == 0 {
		return cmp.Or(metric.Name, "the headline")
	}
	return metric.Name + "{" + humanize.Pairs(metric.Labels, ",") + "}"
}

// ParseSelector reads what MetricID writes: name, or name{key=value,...}.
func ParseSelector(text string) (v1alpha1.MetricSelector, error) {
	name, labels, hasLabels := strings.Cut(text, "{")
	selector := v1alpha1.MetricSelector{Name: name}
	if !hasLabels {
		return selector, nil
	}
	malformed := fmt.Errorf("%q is neither NAME nor NAME{LABEL=VALUE,...}", text)
	labels, closed := strings.CutSuffix(labels, "}")
	if !closed {
		return selector, malformed
	}
	selector.Labels = map[string]v1alpha1.Text{}
	lastKey := ""
	for field := range strings.SplitSeq(labels, ",") {
		key, value, hasKey := strings.Cut(field, "=")
		switch {
		case hasKey:
			lastKey = strings.TrimSpace(key)
			selector.Labels[lastKey] = v1alpha1.Text(value)
		case lastKey != "":
			// The comma is part of the value before it.
			selector.Labels[lastKey] += v1alpha1.Text("," + field)
		default:
			return selector, malformed
		}
	}
	return selector, nil
}
