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
	// Kept is true if the median run kept the limit or, for a relative one, if the pairs show it kept.
	Kept bool
	// Undecided is true if a relative limit is neither shown kept nor shown broken.
	Undecided bool
	// IsReference is true for the baseline of a relative limit, and Change is the candidate's against it.
	IsReference bool
	Change      string
}

// keeps reports whether the variant's median run kept the limit.
func keeps(v *Variant, limit v1alpha1.Limit) bool {
	return v.Runs > 0 && stats.Median(slacks(v, limit)).Median >= 0
}

// BreaksLimits reports whether a run broke one of the limits as the search sees them, or lacks its metric.
func (t *Tuning) BreaksLimits(run *RunRecord) bool {
	if run.inSearch() {
		return run.searchSlack(t.limits, t.searchDefaults) < 0
	}
	return run.Slack(t.limits) < 0
}

// LimitChecks is empty without a candidate, as only its runs record the limits.
func (t *Tuning) LimitChecks() []LimitCheck {
	var checks []LimitCheck
	for _, limit := range t.limits {
		l, _ := limitsOf(limit)
		if len(l.bounds) == 0 {
			continue
		}
		metrics := append(limitedMetrics(&t.candidate, limit), limitedMetrics(&t.baseline, limit)...)
		first := lo.FirstOr(metrics, v1alpha1.Metric{Name: limit.Metric.Name})
		checks = append(checks, LimitCheck{
			Metric:    cmp.Or(MetricID(first), "the metric"),
			Bounds:    strings.Join(describeBounds(l.bounds, first.Unit), ", "),
			Baseline:  newLimitSide(&t.baseline, limit),
			Candidate: newLimitSide(&t.candidate, limit),
		})
	}
	for _, c := range t.relative {
		checks = append(checks, t.relativeLimitCheck(c))
	}
	return checks
}

func (t *Tuning) relativeLimitCheck(c relativeCheck) LimitCheck {
	return LimitCheck{
		Metric:   c.metric,
		Bounds:   "at most " + humanize.Percent(c.loss) + " worse",
		Baseline: LimitSide{Runs: t.baseline.Runs, Median: newLimitSide(&t.baseline, c.limit).Median, IsReference: true},
		Candidate: LimitSide{
			Runs: t.candidate.Runs, Median: newLimitSide(&t.candidate, c.limit).Median, Change: c.comparison.Change(),
			Kept: c.status == GatePassed, Undecided: c.status != GatePassed && c.status != GateWorse,
		},
	}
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
