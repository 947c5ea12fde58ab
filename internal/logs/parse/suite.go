package parse

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	// memberLabel names a member of a suite.
	memberLabel = "benchmark"
	// formatLabel is on a metric until dropCopies has seen it.
	formatLabel = "\x00format"

	rowCutOff = "the run was cut off: a row of its table is incomplete"
)

// format is one of the ways in which a tool can print a run.
type format string

const (
	markdownFormat format = "markdown"
	textFormat     format = "text"
	csvFormat      format = "csv"
	jsonFormat     format = "json"
)

var mostExactFirst = []format{jsonFormat, csvFormat, textFormat, markdownFormat}

// addHeadline is headline for a metric that is already made.
func (o *output) addHeadline(m v1alpha1.Metric, labels ...string) { o.put(&o.headlines, m, labels) }

// addOther is add for a metric that is already made.
func (o *output) addOther(m v1alpha1.Metric, labels ...string) { o.put(&o.others, m, labels) }

// dropCopies keeps each value of a label in one format: the one with most results, and among those the most exact.
func (o *output) dropCopies(label string) {
	type source struct {
		member string
		format format
	}
	sourceOf := func(m v1alpha1.Metric) source {
		return source{member: m.Labels[label], format: format(m.Labels[formatLabel])}
	}
	counts := lo.CountValuesBy(o.headlines, sourceOf)
	isCopy := func(m v1alpha1.Metric) bool {
		own := sourceOf(m)
		count := func(f format) int { return counts[source{member: own.member, format: f}] }
		best := lo.MaxBy(mostExactFirst, func(a, b format) bool { return count(a) > count(b) })
		return count(best) > 0 && own.format != best
	}
	o.headlines = slices.DeleteFunc(o.headlines, isCopy)
	o.others = slices.DeleteFunc(o.others, isCopy)
	for _, m := range slices.Concat(o.headlines, o.others) {
		delete(m.Labels, formatLabel)
	}
}

// dropNeedlessLabels removes, in turn, each of the labels that the results are told apart without.
func (o *output) dropNeedlessLabels(keys ...string) {
	metrics := slices.Concat(o.headlines, o.others)
	for _, key := range keys {
		if tellsApart(metrics, key) {
			continue
		}
		for _, m := range metrics {
			delete(m.Labels, key)
		}
	}
}

func tellsApart(metrics []v1alpha1.Metric, key string) bool {
	differs := func(m v1alpha1.Metric) bool { return m.Labels[key] != metrics[0].Labels[key] }
	if !slices.ContainsFunc(metrics, differs) {
		return false
	}
	values := map[string]string{}
	for _, m := range metrics {
		value := m.Labels[key]
		m.Labels = lo.OmitByKeys(m.Labels, []string{key})
		id := identity(m)
		if other, ok := values[id]; ok && other != value {
			return true
		}
		values[id] = value
	}
	return false
}

// chooseHeadline is for metrics that the user has named, some of which have no direction. If there is no headline,
// the first with a direction becomes it; chooseHeadline returns false if none has. The rest count as costs.
func (o *output) chooseHeadline() bool {
	first, found := lo.Find(o.others, func(m v1alpha1.Metric) bool { return m.Better != "" })
	if len(o.headlines) == 0 && found {
		o.headlines, o.others = lo.FilterReject(o.others, func(m v1alpha1.Metric, _ int) bool {
			return m.Name == first.Name && m.Better != ""
		})
	}
	for i, m := range o.others {
		o.others[i].Better = cmp.Or(m.Better, v1alpha1.Lower)
	}
	return len(o.headlines) > 0
}

// parameterLabel keeps a benchmark's parameter from taking a label that has another meaning.
func parameterLabel(name string) string {
	if slices.Contains([]string{memberLabel, "run", "tool", "mode", "pkg"}, name) {
		return "param_" + name
	}
	return shorten(name)
}
