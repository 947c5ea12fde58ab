package usage

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// The groups of two containers, and of their pod's sandbox.
var (
	first   = "pod/" + strings.Repeat("a", 64)
	second  = "pod/" + strings.Repeat("b", 64)
	sandbox = "pod/" + strings.Repeat("c", 64)
)

type groups = map[string]counters

func cpu(seconds float64) counters { return counters{v1alpha1.UsageCPUTime: seconds} }

// withCPU adds a second of CPU time, without which a container counts as not measured.
func withCPU(name v1alpha1.UsageName, value float64) counters {
	return counters{v1alpha1.UsageCPUTime: 1, name: value}
}

// describe lists the amounts of one name, after "pod" or the first letter of their container's ID.
func describe(report v1alpha1.PodUsage, name v1alpha1.UsageName) []string {
	var lines []string
	add := func(owner string, amounts []v1alpha1.Amount) {
		for _, amount := range amounts {
			if amount.Name == name {
				lines = append(lines, fmt.Sprintf("%s %.10g ±%.10g", owner, amount.Value, amount.Resolution))
			}
		}
	}
	for _, container := range report.Containers {
		add(container.ID[:1], container.Used)
	}
	add("pod", report.Used)
	return lines
}

func TestContainersThatEndBetweenReadings(t *testing.T) {
	peak := func(mebibytes float64) counters { return withCPU(v1alpha1.UsageMemoryPeak, mebibytes*mebibyte) }
	waited := func(seconds float64) counters { return withCPU(v1alpha1.UsageCPUWait, seconds) }
	throttled := func(periods float64) counters { return withCPU(v1alpha1.UsageThrottledPeriods, periods) }
	for _, test := range []struct {
		name       string
		containers int
		metric     v1alpha1.UsageName
		readings   []reading
		want       []string
	}{
		{
			name: "the pod's total has the last moments", containers: 1, metric: v1alpha1.UsageCPUTime,
			readings: []reading{
				{pod: cpu(1.25), children: groups{sandbox: cpu(0.25), first: cpu(1)}},
				{pod: cpu(3.25), children: groups{sandbox: cpu(0.25)}},
			},
			want: []string{"a 3 ±0.001"},
		},
		{
			name: "an init container's use is not the next one's", containers: 2, metric: v1alpha1.UsageCPUTime,
			readings: []reading{
				{pod: cpu(1), children: groups{first: cpu(1)}},
				{pod: cpu(2.5), children: groups{second: cpu(0.5)}},
				{pod: cpu(9)},
			},
			want: []string{"a 2 ±0.001", "b 7 ±0.001"},
		},
		{
			name: "a sibling that runs during the reading adds doubt", containers: 2, metric: v1alpha1.UsageCPUTime,
			readings: []reading{
				{pod: cpu(2), children: groups{first: cpu(1), second: cpu(1)}},
				{pod: cpu(4), children: groups{second: cpu(2)}, childrenAfter: groups{second: cpu(2.01)}},
			},
			want: []string{"a 2 ±0.01", "b 2 ±0.001"},
		},
		{
			name: "a large rest that can be either's leaves both out", containers: 2, metric: v1alpha1.UsageCPUTime,
			readings: []reading{{pod: cpu(2), children: groups{first: cpu(1), second: cpu(1)}}, {pod: cpu(3)}},
		},
		{
			name: "a small rest that can be either's is their doubt", containers: 2, metric: v1alpha1.UsageCPUTime,
			readings: []reading{{pod: cpu(20), children: groups{first: cpu(10), second: cpu(10)}}, {pod: cpu(20.25)}},
			want:     []string{"a 10 ±0.25", "b 10 ±0.25"},
		},
		{
			name: "the pod has gone too", containers: 1, metric: v1alpha1.UsageCPUTime,
			readings: []reading{{pod: cpu(1), children: groups{first: cpu(1)}}, {}},
		},
		{
			name: "the pod has forgotten its child", containers: 1, metric: v1alpha1.UsageCPUTime,
			readings: []reading{{pod: cpu(1), children: groups{first: cpu(1)}}, {pod: cpu(0)}},
		},
		{
			name: "the runtime leaves the cgroup empty", containers: 1, metric: v1alpha1.UsageCPUTime,
			readings: []reading{{pod: cpu(5), children: groups{first: cpu(0)}}},
		},
		{
			name: "a peak just before the end", containers: 1, metric: v1alpha1.UsageMemoryPeak,
			readings: []reading{
				{pod: peak(3), children: groups{sandbox: peak(1), first: peak(2)}},
				{pod: counters{v1alpha1.UsageCPUTime: 2, v1alpha1.UsageMemoryPeak: 101 * mebibyte}, children: groups{sandbox: peak(1)}},
			},
			want: []string{"a 105906176 ±1048576"},
		},
		{
			name: "a large sibling hides the peak, and the pod's stands", containers: 2, metric: v1alpha1.UsageMemoryPeak,
			readings: []reading{
				{pod: peak(102), children: groups{first: peak(2), second: peak(100)}},
				{pod: peak(102), children: groups{second: peak(100)}},
			},
			want: []string{"b 104857600 ±262144", "pod 106954752 ±262144"},
		},
		{
			name: "the pod waited, and no sibling did", containers: 1, metric: v1alpha1.UsageCPUWait,
			readings: []reading{
				{pod: waited(1), children: groups{sandbox: waited(0), first: waited(1)}},
				{pod: counters{v1alpha1.UsageCPUTime: 2, v1alpha1.UsageCPUWait: 1.5}, children: groups{sandbox: waited(0)}},
			},
			want: []string{"a 1.5 ±0.01"},
		},
		{
			name: "the pod's limit was hit before its container's", containers: 1, metric: v1alpha1.UsageThrottledPeriods,
			readings: []reading{{pod: throttled(30), children: groups{first: throttled(4)}}, {pod: throttled(31)}},
			want:     []string{"a 31 ±2"},
		},
	} {
		var a account
		for i, next := range test.readings {
			next.time = time.Time{}.Add(time.Duration(i) * minPause)
			if next.childrenAfter == nil {
				next.childrenAfter = next.children
			}
			a.add(next)
		}
		got := describe(a.report(Pod{Containers: test.containers}), test.metric)
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
}
