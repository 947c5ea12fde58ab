package integration

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func TestOnlyTrueNumbersCount(t *testing.T) {
	s := stack.New(t, lab.Options{}, stack.Options{Webhooks: true})
	s.Must(s.SimulateKubelets(behave))
	cases(t, s, map[string]func(stack.T){
		"a copy of a Job's pod":                       func(s stack.T) { testCopiedPod(s, "job") },
		"a copy of a bare pod that keeps its owner":   func(s stack.T) { testCopiedPod(s, "pod") },
		"a suite of a thousand results":               testLargeSuite,
		"Prometheus gets each compared metric":        testSeriesOfEachMetric,
		"a Job's own deadline fails it once":          testJobDeadline,
		"a block moves to another node after noise":   testMoveAfterNoise,
		"the deadline ends a Benchmark, and it stays": testDeadline,
		"a Benchmark is deleted after its TTL":        testTimeToLive,
	})
}

// The copy would print another number, and never end.
func testCopiedPod(s stack.T, kind string) {
	benchmark := rated(s, "copied-"+kind, 1, "slowly rate 100", "repetitions: 2")
	if kind == "pod" {
		benchmark.Spec.Workload.Kind = kind
		benchmark.Spec.Workload.Template = "containers: [{name: main, image: any, args: [slowly rate 100]}]"
	}
	s.Create(benchmark)
	original := s.AwaitRunningPod(benchmark)
	copied := &corev1.Pod{Spec: original.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: original.Namespace, Name: "z-" + benchmark.Name, Labels: original.Labels, Annotations: original.Annotations,
	}}
	maps.DeleteFunc(copied.Labels, func(key, _ string) bool { return !strings.HasPrefix(key, "quietbench.dev/") })
	if kind == "pod" {
		copied.OwnerReferences = original.OwnerReferences
	}
	copied.Spec.NodeName = ""
	copied.Spec.Containers[0].Args = []string{"sleep rate 1"}
	s.Create(copied)

	for _, trial := range s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded) {
		status := trial.Status
		if status.Outcome == v1alpha1.OutcomeDisturbed {
			contains(s, status.Message, copied.Name)
		} else if len(status.Metrics) != 1 || status.Metrics[0].Value != 100 || len(status.Containers) != 1 {
			s.Errorf("%s has the metrics %v, from %+v", trial.Name, status.Metrics, status.Containers)
		}
	}
	s.AwaitFree(benchmark.Name)
}

func testLargeSuite(s stack.T) {
	spec := fmt.Sprintf("placement: {%s}\nrepetitions: 1\nmetrics: [{name: time, max: 1s}]", s.AddPool("suite", 1))
	benchmark := s.Benchmark("suite", spec)
	benchmark.Spec.Workload.Template = stack.Script("suite 1000")
	s.Create(benchmark)
	first := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)[0]
	if len(first.Status.Metrics) != 3000 || len(first.Status.OmittedMetrics) > 0 {
		s.Errorf("%d metrics are kept, and %v are cut", len(first.Status.Metrics), first.Status.OmittedMetrics)
	}
	s.Patch(benchmark, "spec: {metrics: [{name: time, max: 2s, failIfWorse: 3%}]}")
	if trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded); len(trials) != 1 || trials[0].UID != first.UID {
		s.Errorf("after an edit of the limits there are %d trials, want only %s", len(trials), first.UID)
	}
}

func testSeriesOfEachMetric(s stack.T) {
	benchmark := rated(s, "exported", 1, "echo rate 1 cost {{ .build }}",
		"builds: ['1', '2']\nrepetitions: 1\nmetrics: [{name: rate}, {name: cost}]")
	cost := v1alpha1.CustomMetric{Name: "cost", Regex: `cost (\d+)`}
	benchmark.Spec.CustomMetrics = append(benchmark.Spec.CustomMetrics, cost)
	s.Create(benchmark)
	s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	const verdicts = "quietbench_comparison_verdict"
	if got := s.Metric(s.Planner.MetricsURL, verdicts) - s.Metric(s.Planner.MetricsURL, verdicts, "cost"); got != 1 {
		s.Errorf("the second metric has %v verdicts", got)
	}
}

func testJobDeadline(s stack.T) {
	benchmark := rated(s, "hanging", 1, "sleep", "repetitions: 1")
	benchmark.Spec.Workload.Template += "activeDeadlineSeconds: 8\n"
	s.Create(benchmark)
	s.WantOutcomes(s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed), "Failed DeadlineExceeded")
	contains(s, benchmark.Status.Message, "activeDeadlineSeconds (8s)")
}

func testMoveAfterNoise(s stack.T) {
	benchmark := rated(s, "moving", 2, "slowly rate 100", "repetitions: 1")
	startAgent(s, "moving-0")
	startAgent(s, "moving-1")
	s.Create(benchmark)
	noisy := awaitRunning(s, benchmark).Status.Nodes[0].Name
	intruder := stack.OrdinaryPod("intruder")
	intruder.Spec.NodeName = noisy
	s.Create(intruder)
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	s.WantOutcomes(trials, "Disturbed Noise", "Succeeded")
	if last := trials[len(trials)-1]; last.Status.Nodes[0].Name == noisy {
		s.Errorf("the trial ran on %s again", noisy)
	}
}

func testDeadline(s stack.T) {
	benchmark := rated(s, "overdue", 1, "{{ .script }}", "matrix: {script: [echo rate 1]}\nrepetitions: 1")
	s.Create(benchmark)
	s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	s.Patch(benchmark, "spec: {deadline: 5s, matrix: {script: [echo rate 1, sleep]}}")
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed)
	s.WantOutcomes(trials, "Succeeded")
	contains(s, benchmark.Status.Message, "the deadline of 5s passed with 1/2 trials finished")
	s.AwaitNoWorkloads(benchmark)
	s.AwaitFree("overdue")

	blocked := rated(s, "unplaced", 0, "sleep", "deadline: 3s")
	s.Create(blocked)
	s.AwaitFinished(blocked, v1alpha1.BenchmarkFailed)
	contains(s, blocked.Status.Message, "the deadline of 3s passed")
	s.WantOutcomes(s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed), "Succeeded")
}

func testTimeToLive(s stack.T) {
	benchmark := rated(s, "brief", 1, "echo rate 1", "repetitions: 1")
	s.Create(benchmark)
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	s.Patch(benchmark, "spec: {ttlAfterFinished: 2s}")
	awaitGone(s, benchmark)
	awaitGone(s, &trials[0])
}
