package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/internal/results/humanize"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// UnnamedMetric is the name of the values of a CSV file that has no metric column. It matches any other metric.
const UnnamedMetric = "value"

// DurationMetric is the name of the planner's own timing of a run whose log no parser knows.
const DurationMetric = "duration"

// PodLabel has the role of the pods that a usage metric is of. ContainerLabel is absent for the pods as a whole.
const (
	PodLabel       = "pod"
	ContainerLabel = "container"
)

// usagePrefix keeps a usage metric apart from a metric of the same name in the log.
const usagePrefix = "usage_"

type usageKind struct {
	unit string
	// trivial is a difference that is too small to be a clue.
	trivial float64
}

var (
	usedTime  = usageKind{unit: "s", trivial: 0.005}
	usedBytes = usageKind{unit: "bytes", trivial: 1 << 20}

	usageKinds = map[v1alpha1.UsageName]usageKind{
		v1alpha1.UsageCPUTime:          usedTime,
		v1alpha1.UsageUserTime:         usedTime,
		v1alpha1.UsageSystemTime:       usedTime,
		v1alpha1.UsageCPUWait:          usedTime,
		v1alpha1.UsageThrottledPeriods: {trivial: 5},
		v1alpha1.UsageMemoryPeak:       usedBytes,
		v1alpha1.UsagePageFaults:       {trivial: 1000},
		v1alpha1.UsageDiskRead:         usedBytes,
		v1alpha1.UsageDiskWritten:      usedBytes,
		v1alpha1.UsageNetworkReceived:  usedBytes,
		v1alpha1.UsageNetworkSent:      usedBytes,
	}
)

// UsageMetric returns the metric for an amount that a run used.
func UsageMetric(used v1alpha1.Amount, labels map[string]string) v1alpha1.Metric {
	return v1alpha1.Metric{
		Name:       string(used.Name),
		Value:      used.Value,
		Unit:       usageKinds[used.Name].unit,
		Better:     v1alpha1.Lower,
		Labels:     labels,
		Resolution: &used.Resolution,
		Usage:      true,
	}
}

// IsUsage reports whether a metric is of what its run used. In a CSV file, only the name and the labels show that.
func IsUsage(m v1alpha1.Metric) bool {
	return m.Usage || m.Labels[PodLabel] != "" && lo.HasKey(usageKinds, usageNameOf(m.Name))
}

func usageNameOf(metric string) v1alpha1.UsageName {
	return v1alpha1.UsageName(strings.TrimPrefix(metric, usagePrefix))
}

// AppendMeasured puts what was measured around a run after the metrics of its log. A name that the log has keeps
// its meaning: usage of that name gets a prefix, and anything else of that name is left out.
func AppendMeasured(fromLog, measured []v1alpha1.Metric) []v1alpha1.Metric {
	taken := lo.KeyBy(fromLog, func(m v1alpha1.Metric) string { return m.Name })
	all := slices.Clone(fromLog)
	for _, m := range measured {
		if m.Usage {
			m.Name = string(usageNameOf(m.Name))
		}
		if m.Usage && lo.HasKey(taken, m.Name) {
			m.Name = usagePrefix + m.Name
		}
		if !lo.HasKey(taken, m.Name) {
			all = append(all, m)
		}
	}
	return all
}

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
