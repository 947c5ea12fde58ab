package results

import (
	"cmp"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// LimitCheck is one of a tuning's limits, and how the closing runs did by it.
type LimitCheck struct {
	// Metric and Bounds are for people to read, as in "latency_p99" and "max 5 ms".
	Metric, Bounds      string
	Baseline, Candidate LimitSide
}

// LimitSide is how one variant's runs did by a limit.
type LimitSide struct {
	// Median is for people to read. It is empty if no run reports the metric.
	Median string
	// Runs counts those that gave a number, and Broken those of them that broke the limit or lack its metric.
	Runs, Broken int
	// Kept is true if the median run kept the limit.
	Kept bool
}

// keeps reports whether the variant's median run kept the limit.
func keeps(v *Variant, limit v1alpha1.Limit) bool {
	return v.Runs > 0 && stats.Median(slacks(v, limit)).Median >= 0
}

// BreaksLimits reports whether a run broke one of the limits, or lacks its metric.
func (t *Tuning) BreaksLimits(run *RunRecord) bool { return run.Slack(t.limits) < 0 }

// LimitChecks is empty without a candidate, as only its runs record the limits.
func (t *Tuning) LimitChecks() []LimitCheck {
	var checks []LimitCheck
	for _, limit := range t.limits {
		metrics := append(limitedMetrics(&t.candidate, limit), limitedMetrics(&t.baseline, limit)...)
		first := lo.FirstOr(metrics, v1alpha1.Metric{Name: limit.Metric.Name})
		checks = append(checks, LimitCheck{
			Metric:    cmp.Or(MetricID(first), "the metric"),
			Bounds:    describeLimit(limit, first.Unit),
			Baseline:  newLimitSide(&t.baseline, limit),
			Candidate: newLimitSide(&t.candidate, limit),
		})
	}
	return checks
}

func limitedMetrics(v *Variant, limit v1alpha1.Limit) []v1alpha1.Metric {
	return lo.FilterMap(v.Points, func(p Point, _ int) (v1alpha1.Metric, bool) { return p.Run.Metric(limit.Metric) })
}

func newLimitSide(v *Variant, limit v1alpha1.Limit) LimitSide {
	side := LimitSide{Runs: v.Runs, Kept: keeps(v, limit)}
	side.Broken = lo.CountBy(slacks(v, limit), func(slack float64) bool { return slack < 0 })
	if metrics := limitedMetrics(v, limit); len(metrics) > 0 {
		values := lo.Map(metrics, func(m v1alpha1.Metric, _ int) float64 { return m.Value })
		side.Median = humanize.Value(stats.Median(values).Median, metrics[0].Unit)
	}
	return side
}

func describeLimit(limit v1alpha1.Limit, unit string) string {
	var bounds []bound
	if limit.Min != nil {
		bounds = append(bounds, bound{value: *limit.Min})
	}
	if limit.Max != nil {
		bounds = append(bounds, bound{value: *limit.Max, isMax: true})
	}
	return strings.Join(describeBounds(bounds, unit), ", ")
}
