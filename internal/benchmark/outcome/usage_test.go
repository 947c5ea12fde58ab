package outcome

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// withUsage is a trial of two workers and a server, whose agent has reported on them all.
func withUsage(t *testing.T) *Observation {
	observed := meshed(t)
	observed.Plan.Parser.Custom = []v1alpha1.CustomMetric{{Name: "rate", Regex: `rate (\d+)`}}
	observed.Pods = nil
	observed.Nodes[0].Bench.Spec.Hold.Pods[0].UID = "pod0"
	run := observed.Nodes[0].Bench.Status.Run
	run.Phase = v1alpha1.RunClosed
	for i, role := range []string{"worker", plan.ServerRole, "worker"} {
		observed.Pods = append(observed.Pods, decode[corev1.Pod](t, fmt.Sprintf(`
metadata: {uid: pod%d, labels: {%s: %s}}
spec: {nodeName: node}
status: {containerStatuses: [{name: app, containerID: "containerd://id%[1]d", state: {running: {}}}]}`, i, v1alpha1.LabelRole, role)))
		run.Usage = append(run.Usage, *decode[v1alpha1.PodUsage](t, fmt.Sprintf(`
uid: pod%d
used: [{name: network_sent, value: %d, resolution: 1}]
containers:
- {id: sandbox, used: [{name: cpu_time, value: 99, resolution: 1}]}
- {id: id%[1]d, used: [{name: cpu_time, value: %[2]d, resolution: 1}, {name: memory_peak, value: %[2]d, resolution: 1}]}`, i, i+1)))
	}
	return observed
}

func TestUsageBecomesMetrics(t *testing.T) {
	ofServer := []string{
		"rate 7", "cpu_time{container=app,pod=server} 2", "memory_peak{container=app,pod=server} 2", "network_sent{pod=server} 2",
	}
	const workersCPU, workersPeak, workersSent = "cpu_time{container=app,pod=worker} 4", "memory_peak{container=app,pod=worker} 3", "network_sent{pod=worker} 4"
	for _, test := range []struct {
		name   string
		change func(*v1alpha1.RunStatus)
		want   []string
	}{
		{
			name:   "a role's pods add up, and have their highest peak",
			change: func(*v1alpha1.RunStatus) {},
			want:   slices.Concat(ofServer, []string{workersCPU, workersPeak, workersSent}),
		},
		{
			name:   "an amount that one pod lacks has no sum",
			change: func(run *v1alpha1.RunStatus) { run.Usage[2].Used = nil },
			want:   slices.Concat(ofServer, []string{workersCPU, workersPeak}),
		},
		{
			name:   "a container that the agent missed leaves its role out",
			change: func(run *v1alpha1.RunStatus) { run.Usage[2].Containers[1].ID = "another" },
			want:   ofServer,
		},
		{
			name:   "another run's report does not count",
			change: func(run *v1alpha1.RunStatus) { run.ID = "earlier" },
			want:   []string{"rate 7"},
		},
	} {
		observed := withUsage(t)
		test.change(observed.Nodes[0].Bench.Status.Run)
		parsed, err := observed.ParseLog(strings.NewReader("rate 7\n"), nil)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, metric := range parsed.Metrics {
			got = append(got, fmt.Sprint(results.MetricID(metric), " ", metric.Value))
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
}

func TestANameInTheLogKeepsItsMeaning(t *testing.T) {
	observed := withUsage(t)
	observed.Plan.Parser.Custom[0].Name = "cpu_time"
	parsed, err := observed.ParseLog(strings.NewReader("rate 7\n"), nil)
	want := []string{"cpu_time", "usage_cpu_time", "memory_peak", "network_sent"}
	if got := namesOf(parsed.Metrics); err != nil || !slices.Equal(got, want) {
		t.Errorf("the metrics are %v (%v), want %v", got, err, want)
	}
}

func TestUsageGetsOnlyTheRoomThatIsLeft(t *testing.T) {
	var metrics []v1alpha1.Metric
	for i := range maxMetrics - 1 {
		metrics = append(metrics, v1alpha1.Metric{Name: "rate", Labels: map[string]string{"run": fmt.Sprint(i)}})
	}
	metrics = append(metrics, v1alpha1.Metric{Name: "cpu_time", Usage: true}, v1alpha1.Metric{Name: "memory_peak", Usage: true})
	required := []v1alpha1.MetricSelector{{Name: "rate"}}
	kept, omitted := fitWithUsage(metrics, required, []v1alpha1.MetricSelector{{Name: "memory_peak"}})
	if len(kept) != maxMetrics || !slices.Equal(omitted, []string{"cpu_time"}) {
		t.Errorf("%d metrics are kept, and %v omitted", len(kept), omitted)
	}
}
