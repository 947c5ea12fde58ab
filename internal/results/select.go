package results

import (
	"cmp"
	"maps"
	"slices"

	"github.com/samber/lo"
	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/internal/logs/parse"
	"github.com/quietbench/quietbench/internal/results/stats"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// repeatLabel numbers the repeats of one result inside one log.
const repeatLabel = "run"

// result is one metric with one set of labels, such as one benchmark of a suite, in the runs of one scenario.
type result struct {
	// id has the name and the labels, and no value.
	id v1alpha1.Metric
	// first is its metric in the run with most authority.
	first  v1alpha1.Metric
	values map[*RunRecord]v1alpha1.Metric
	// elsewhere has the runs that lack the result for a good reason: each of them measured one other member of a suite.
	elsewhere map[*RunRecord]bool
}

// selectResults returns a result for each label set that the selector matches. Those of the
// baseline come first, in the order of its log. Without a name, the selector means the headline's.
func selectResults(runs []*RunRecord, selector v1alpha1.MetricSelector) []result {
	runs = byAuthority(runs)
	if selector.Name == "" {
		selector.Name = headlineName(runs, selector)
	}
	matching := make([][]v1alpha1.Metric, len(runs))
	// The labels of usage always tell results apart: one container never stands in for another.
	fromLogs := make([][]v1alpha1.Metric, len(runs))
	for i, r := range runs {
		matching[i] = r.Matching(selector)
		fromLogs[i] = lo.Reject(matching[i], func(m v1alpha1.Metric, _ int) bool { return IsUsage(m) })
	}
	ofMembers, ignored := lo.FilterReject(labelsOfWholeRuns(fromLogs), func(key string, _ int) bool {
		return namesSuiteMember(key, runs, fromLogs)
	})
	hasAnother := map[*RunRecord]bool{}
	var all []result
	positions := map[string]int{}
	for i, r := range runs {
		for _, metric := range matching[i] {
			hasAnother[r] = len(ofMembers) > 0
			id := v1alpha1.Metric{Name: metric.Name, Labels: lo.OmitByKeys(metric.Labels, ignored)}
			position, known := positions[MetricID(id)]
			if !known {
				position = len(all)
				positions[MetricID(id)] = position
				values := map[*RunRecord]v1alpha1.Metric{}
				all = append(all, result{id: id, first: metric, values: values, elsewhere: hasAnother})
			}
			all[position].values[r] = metric
		}
	}
	for _, result := range all {
		if IsUsage(result.first) {
			result.useCoarsestResolution()
		}
	}
	return all
}

// useCoarsestResolution is for values whose resolution is a bound on their error, which differs from run to run.
func (r result) useCoarsestResolution() {
	counted := lo.PickBy(r.values, func(run *RunRecord, _ v1alpha1.Metric) bool {
		return run.Outcome == v1alpha1.OutcomeSucceeded
	})
	coarsest := lo.Max(resolutionsOf(lo.Values(counted)))
	for run, metric := range counted {
		metric.Resolution = &coarsest
		r.values[run] = metric
	}
}

// authority is lower for a run that has more say in what its scenario measures.
func authority(r *RunRecord, baseline string) int {
	switch {
	case r.Outcome != v1alpha1.OutcomeSucceeded || !r.Compared():
		return 3
	case r.Parser == parse.None:
		// Its duration stands in for a log that no parser knew.
		return 2
	case r.Variant != baseline:
		return 1
	}
	return 0
}

// byAuthority sorts a scenario's runs, oldest first, so that the baseline's successful ones come first.
func byAuthority(runs []*RunRecord) []*RunRecord {
	baseline := runs[len(runs)-1].Baseline
	return slices.SortedStableFunc(slices.Values(runs), func(a, b *RunRecord) int {
		return cmp.Compare(authority(a, baseline), authority(b, baseline))
	})
}

// headlineName is the most common name of a first metric, among the runs with most authority that have one.
// So one odd run does not change what the others are compared by.
func headlineName(sorted []*RunRecord, selector v1alpha1.MetricSelector) string {
	var names []string
	var first *RunRecord
	for _, r := range sorted {
		i := slices.IndexFunc(r.Metrics, selector.Matches)
		if i < 0 {
			continue
		}
		first = cmp.Or(first, r)
		if authority(r, first.Baseline) == authority(first, first.Baseline) {
			names = append(names, r.Metrics[i].Name)
		}
	}
	return mostCommon(names)
}

// mostCommon prefers the first of equally common values. It is the zero value if there are none.
func mostCommon[T comparable](values []T) T {
	counts := lo.CountValues(values)
	return lo.MaxBy(values, func(a, b T) bool { return counts[a] > counts[b] })
}

// namesSuiteMember reports whether one variant's runs take turns at the values of a label, as when each
// run has one benchmark of a suite. A label with a new value in every run, such as an address, does not.
func namesSuiteMember(key string, runs []*RunRecord, metricsByRun [][]v1alpha1.Metric) bool {
	valuesByVariant := map[string][]string{}
	for i, r := range runs {
		if len(metricsByRun[i]) > 0 {
			valuesByVariant[r.Variant] = append(valuesByVariant[r.Variant], metricsByRun[i][0].Labels[key])
		}
	}
	return lo.SomeBy(lo.Values(valuesByVariant), func(values []string) bool {
		distinct := len(lo.Uniq(values))
		return distinct > 1 && (distinct < len(values) || key == "benchmark")
	})
}

// labelsOfWholeRuns finds the labels that differ between runs, and never within one. Most such labels
// describe the variant, as its command or its block size do, and so do not make different results.
func labelsOfWholeRuns(metricsByRun [][]v1alpha1.Metric) []string {
	values := map[string][]string{}
	for _, metrics := range metricsByRun {
		for _, m := range metrics {
			for key := range m.Labels {
				values[key] = nil
			}
		}
	}
	for _, metrics := range metricsByRun {
		for key := range values {
			inRun := lo.Uniq(lo.Map(metrics, func(m v1alpha1.Metric, _ int) string { return m.Labels[key] }))
			values[key] = append(values[key], inRun...)
			if len(inRun) > 1 {
				delete(values, key)
			}
		}
	}
	maps.DeleteFunc(values, func(_ string, inRuns []string) bool { return len(lo.Uniq(inRuns)) < 2 })
	return slices.Collect(maps.Keys(values))
}

// Matching returns the run's metrics that match, in base units and with the selector's direction.
// Repeats are summed up, unless the selector asks for one of them.
func (r *RunRecord) Matching(selector v1alpha1.MetricSelector) []v1alpha1.Metric {
	var metrics []v1alpha1.Metric
	for _, m := range r.Metrics {
		if selector.Matches(m) {
			m = parse.InBaseUnit(m)
			m.Better = cmp.Or(selector.Better, m.Better)
			metrics = append(metrics, m)
		}
	}
	if _, picksRepeat := selector.Labels[repeatLabel]; picksRepeat {
		return metrics
	}
	return MedianOfRepeats(metrics)
}

// Metric returns the run's first result that matches.
func (r *RunRecord) Metric(selector v1alpha1.MetricSelector) (v1alpha1.Metric, bool) {
	return lo.First(r.Matching(selector))
}

// MedianOfRepeats replaces the repeats of each result in one log by their median, at the place of the first.
func MedianOfRepeats(metrics []v1alpha1.Metric) []v1alpha1.Metric {
	isRepeat := func(m v1alpha1.Metric) bool { return m.Labels[repeatLabel] != "" }
	if !slices.ContainsFunc(metrics, isRepeat) {
		return metrics
	}
	unnumbered := slices.Clone(metrics)
	for i, m := range unnumbered {
		unnumbered[i].Labels = lo.OmitByKeys(m.Labels, []string{repeatLabel})
	}
	var medians []v1alpha1.Metric
	for _, repeats := range lo.PartitionBy(unnumbered, MetricID) {
		median := repeats[0]
		median.Value = stats.Median(lo.Map(repeats, func(m v1alpha1.Metric, _ int) float64 { return m.Value })).Median
		median.Resolution = new(finestResolution(repeats))
		medians = append(medians, median)
	}
	return medians
}

// finestResolution is that of the measurement. A value that ends in zeros only seems coarser.
func finestResolution(metrics []v1alpha1.Metric) float64 { return lo.Min(resolutionsOf(metrics)) }

func resolutionsOf(metrics []v1alpha1.Metric) []float64 {
	return lo.Map(metrics, func(m v1alpha1.Metric, _ int) float64 {
		return ptr.Deref(m.Resolution, parse.LastDigit(m.Value))
	})
}
