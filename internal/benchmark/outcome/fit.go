package outcome

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// maxMetrics and maxOmitted are the schema's bounds.
	maxMetrics = 5000
	maxOmitted = 100
	// maxMetricBytes leaves the rest of a Trial half of the 1.5 MiB that etcd takes by default.
	maxMetricBytes = 768 << 10
)

// fit returns the metrics that a Trial can hold, and the names of those that were cut. If there are too many,
// repeats give way to their median. If there still are, those that are required or compared are kept first.
func fit(
	metrics []v1alpha1.Metric, required, compared []v1alpha1.MetricSelector,
) (kept []v1alpha1.Metric, omitted []string) {
	if countFitting(metrics) == len(metrics) {
		return metrics, nil
	}
	selectors := slices.Concat(required, compared)
	metrics = moveToFront(collapseRepeats(metrics, selectors), required)
	wanted, others := lo.FilterReject(metrics, func(m v1alpha1.Metric, i int) bool {
		return i < len(required) || matchesAny(compared, m)
	})
	metrics = slices.Concat(wanted, others)
	count := countFitting(metrics)
	return metrics[:count], shortenOmitted(namesOf(metrics[count:]))
}

// fitWithUsage is fit, but usage that nobody has asked for gets only the room that the other metrics leave.
func fitWithUsage(
	metrics []v1alpha1.Metric, required, compared []v1alpha1.MetricSelector,
) (kept []v1alpha1.Metric, omitted []string) {
	unasked, others := lo.FilterReject(metrics, func(m v1alpha1.Metric, i int) bool {
		return m.Usage && i >= len(required) && !matchesAny(compared, m)
	})
	kept, omitted = fit(others, required, compared)
	kept = append(kept, unasked...)
	count := countFitting(kept)
	if count < len(kept) && len(omitted) < maxOmitted {
		omitted = shortenOmitted(lo.Union(omitted, namesOf(kept[count:])))
	}
	return kept[:count], omitted
}

func shortenOmitted(names []string) []string {
	if len(names) <= maxOmitted {
		return names
	}
	const named = maxOmitted - 1
	return append(names[:named], fmt.Sprintf("%d more", len(names)-named))
}

// collapseRepeats replaces repeats by their median, unless a selector asks for a single one of them.
func collapseRepeats(metrics []v1alpha1.Metric, selectors []v1alpha1.MetricSelector) []v1alpha1.Metric {
	medians := results.MedianOfRepeats(metrics)
	for _, selector := range selectors {
		if !slices.ContainsFunc(medians, selector.Matches) {
			return metrics
		}
	}
	return medians
}

func matchesAny(selectors []v1alpha1.MetricSelector, metric v1alpha1.Metric) bool {
	return slices.ContainsFunc(selectors, func(s v1alpha1.MetricSelector) bool { return s.Matches(metric) })
}

// countFitting returns how many of the first metrics fit in a Trial.
func countFitting(metrics []v1alpha1.Metric) int {
	size := 0
	for i, metric := range metrics {
		// The only error is for a value that is not finite, and parsers return none.
		encoded, _ := json.Marshal(metric)
		size += len(encoded) + len(",")
		if i == maxMetrics || size > maxMetricBytes {
			return i
		}
	}
	return len(metrics)
}
