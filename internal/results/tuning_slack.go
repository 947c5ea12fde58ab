package results

import (
	"cmp"
	"errors"
	"math"
	"strconv"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// asCompared writes a tuning's limit as an entry of spec.metrics, so that one mechanism reads and judges both.
func asCompared(limit v1alpha1.Limit) v1alpha1.ComparedMetric {
	text := func(number *float64, written v1alpha1.Text) v1alpha1.Text {
		if number == nil {
			return written
		}
		return v1alpha1.Text(strconv.FormatFloat(*number, 'g', -1, 64))
	}
	return v1alpha1.ComparedMetric{
		MetricSelector: limit.Metric,
		FailIfWorse:    limit.FailIfWorse,
		Min:            text(limit.Min, limit.MinText),
		Max:            text(limit.Max, limit.MaxText),
	}
}

// limitsOf is false for a limit that cannot be read, which no plan accepts.
func limitsOf(limit v1alpha1.Limit) (limits, bool) {
	var l limits
	err := l.add(asCompared(limit))
	return l, err == nil
}

// CheckTuningLimit returns an error for a limit that cannot be read, or that limits nothing.
func CheckTuningLimit(limit v1alpha1.Limit) error {
	switch {
	case limit.Unreadable != "":
		return errors.New(limit.Unreadable)
	case !hasLimits(asCompared(limit)):
		return errors.New("it needs min, max or failIfWorse")
	}
	return CheckLimits(asCompared(limit))
}

// CheckLimitUnits returns an error for a limit in another unit than that of its metric in this run.
func CheckLimitUnits(tuningLimits []v1alpha1.Limit, metrics []v1alpha1.Metric) error {
	run := RunRecord{TrialStatus: v1alpha1.TrialStatus{Metrics: metrics}}
	for _, limit := range tuningLimits {
		l, _ := limitsOf(limit)
		metric, found := run.Metric(limit.Metric)
		if mismatch := describeUnitMismatch(l.bounds, metric.Name, metric.Unit); found && mismatch != "" {
			return errors.New(mismatch)
		}
	}
	return nil
}

// slack is how far a value is within the bound, as a fraction of the bound.
func (b bound) slack(value float64) float64 {
	room := value - b.value
	if b.isMax {
		room = -room
	}
	return room / cmp.Or(math.Abs(b.value), 1)
}

// Slack is how far a run stayed within its tightest min or max, as a fraction of that limit. It is
// negative if the run broke one, or lacks a limited metric in the limit's unit. Without any it is infinite.
func (r *RunRecord) Slack(tuningLimits []v1alpha1.Limit) float64 {
	slack := math.Inf(1)
	for _, limit := range tuningLimits {
		l, readable := limitsOf(limit)
		metric, found := r.Metric(limit.Metric)
		if !found || !readable || describeUnitMismatch(l.bounds, metric.Name, metric.Unit) != "" {
			return -1
		}
		for _, b := range l.bounds {
			slack = min(slack, b.slack(metric.Value))
		}
	}
	return slack
}

// SearchSlacks returns the slack of each run of a search. A relative limit is measured against the runs of
// the defaults among them, and does not count until there is one. A slack is nil if no limit counts.
func SearchSlacks(runs []RunRecord, tuningLimits []v1alpha1.Limit) []*float64 {
	defaults := runsOfDefaults(runs)
	return lo.Map(runs, func(r RunRecord, _ int) *float64 { return finite(r.searchSlack(tuningLimits, defaults)) })
}

// runsOfDefaults returns the search's successful runs that left all knobs alone.
func runsOfDefaults(runs []RunRecord) []RunRecord {
	return lo.Filter(runs, func(r RunRecord, _ int) bool {
		return r.inSearch() && len(r.Knobs) == 0 && r.Outcome == v1alpha1.OutcomeSucceeded
	})
}

func (r *RunRecord) searchSlack(tuningLimits []v1alpha1.Limit, defaults []RunRecord) float64 {
	slack := r.Slack(tuningLimits)
	for _, limit := range tuningLimits {
		slack = min(slack, r.relativeSlack(limit, defaults))
	}
	return slack
}

// relativeSlack is the share of the allowed loss that a run has left, against the median of the defaults on its
// own nodes, or else on any. It is infinite without a relative limit, or without values to compare.
func (r *RunRecord) relativeSlack(limit v1alpha1.Limit, defaults []RunRecord) float64 {
	alike := lo.Filter(defaults, func(d RunRecord, _ int) bool { return d.NodeNames() == r.NodeNames() })
	if len(alike) > 0 {
		defaults = alike
	}
	values := lo.FilterMap(defaults, func(d RunRecord, _ int) (float64, bool) {
		metric, found := d.Metric(limit.Metric)
		return metric.Value, found
	})
	l, _ := limitsOf(limit)
	metric, found := r.Metric(limit.Metric)
	if l.loss == nil || len(values) == 0 || !found {
		return math.Inf(1)
	}
	reference := stats.Median(values).Median
	loss := (metric.Value - reference) / cmp.Or(math.Abs(reference), 1)
	if metric.Better != v1alpha1.Lower {
		loss = -loss
	}
	// As a share of the metric, the defaults' own slack would be so small that the tuner could trust no setting.
	const leastScale = 0.01
	return (*l.loss - loss) / max(*l.loss, leastScale)
}
