package stack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

// Benchmark decodes a spec. It gets a one-container Job unless it has a workload.
func (s T) Benchmark(name, spec string) *v1alpha1.Benchmark {
	s.Helper()
	benchmark := &v1alpha1.Benchmark{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}}
	s.Must(yaml.UnmarshalStrict([]byte(spec), &benchmark.Spec))
	if benchmark.Spec.Workload.Template == "" {
		benchmark.Spec.Workload.Template = Script("true")
	}
	return benchmark
}

// Script is the template of a Job that runs one line of shell.
func Script(line string) string {
	return fmt.Sprintf(`template:
  spec:
    terminationGracePeriodSeconds: 1
    containers:
    - name: main
      image: %s
      imagePullPolicy: Never
      command: [sh, -c]
      args:
      - |-
        %s
`, lab.Image, line)
}

// AwaitStatus waits until the status describes the Benchmark's latest spec, and satisfies the condition.
func (s T) AwaitStatus(benchmark *v1alpha1.Benchmark, condition func(v1alpha1.BenchmarkStatus) bool) {
	s.Helper()
	s.Eventually(func() error {
		benchmark.Status = v1alpha1.BenchmarkStatus{}
		if err := s.Refresh(benchmark); err != nil {
			return err
		}
		if benchmark.Status.ObservedGeneration == benchmark.Generation && condition(benchmark.Status) {
			return nil
		}
		return fmt.Errorf("%s has the status %+v", benchmark.Name, benchmark.Status)
	})
}

// AwaitPhase waits until the Benchmark's latest spec has brought it to a phase.
func (s T) AwaitPhase(benchmark *v1alpha1.Benchmark, phase v1alpha1.BenchmarkPhase) {
	s.Helper()
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool { return status.Phase == phase })
}

// AwaitFinished returns the Trials, oldest first, once the Benchmark has ended in the given phase.
func (s T) AwaitFinished(benchmark *v1alpha1.Benchmark, phase v1alpha1.BenchmarkPhase) []v1alpha1.Trial {
	s.Helper()
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool {
		return meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionFinished)
	})
	if benchmark.Status.Phase != phase {
		s.Fatalf("%s is %s, want %s: %s", benchmark.Name, benchmark.Status.Phase, phase, benchmark.Status.Message)
	}
	return s.Trials(benchmark)
}

// Trials lists a Benchmark's Trials in the order in which they ended.
func (s T) Trials(benchmark *v1alpha1.Benchmark) []v1alpha1.Trial {
	s.Helper()
	var trials v1alpha1.TrialList
	ours := client.MatchingLabels{v1alpha1.LabelBenchmark: benchmark.Name}
	s.Must(s.Client.List(s.Context(), &trials, client.InNamespace(benchmark.Namespace), ours))
	// A Trial that has not ended comes last.
	now := new(metav1.NowMicro())
	slices.SortFunc(trials.Items, func(a, b v1alpha1.Trial) int {
		return cmp.Or(a.Status.EndTime, now).Compare(cmp.Or(b.Status.EndTime, now).Time)
	})
	return trials.Items
}

// WantOutcomes checks each Trial's outcome and reason, as in "Failed Timeout" or "Succeeded".
func (s T) WantOutcomes(trials []v1alpha1.Trial, want ...string) {
	s.Helper()
	var got, messages []string
	for _, trial := range trials {
		got = append(got, strings.TrimSpace(string(trial.Status.Outcome)+" "+trial.Status.Reason))
		messages = append(messages, trial.Status.Message)
	}
	if !slices.Equal(got, want) {
		s.Errorf("the outcomes are %q, want %q: %q", got, want, messages)
	}
}

// AwaitRunningPod returns one of the Benchmark's pods that is running.
func (s T) AwaitRunningPod(benchmark *v1alpha1.Benchmark) *corev1.Pod {
	s.Helper()
	var pods corev1.PodList
	ours := client.MatchingLabels{v1alpha1.LabelBenchmark: benchmark.Name}
	running := client.MatchingFields{"status.phase": string(corev1.PodRunning)}
	s.Eventually(func() error {
		if err := s.Client.List(s.Context(), &pods, ours, running); err != nil || len(pods.Items) > 0 {
			return err
		}
		return fmt.Errorf("no pod of %s runs", benchmark.Name)
	})
	return &pods.Items[0]
}

// AwaitNoWorkloads waits until a Benchmark has left no Job and no pod.
func (s T) AwaitNoWorkloads(benchmark *v1alpha1.Benchmark) {
	s.Helper()
	s.Eventually(func() error {
		var jobs batchv1.JobList
		var pods corev1.PodList
		ours := client.MatchingLabels{v1alpha1.LabelBenchmark: benchmark.Name}
		if err := s.Client.List(s.Context(), &jobs, ours); err != nil {
			return err
		}
		if err := s.Client.List(s.Context(), &pods, ours); err != nil {
			return err
		}
		if len(jobs.Items)+len(pods.Items) == 0 {
			return nil
		}
		return fmt.Errorf("%s has left %d Jobs and %d pods", benchmark.Name, len(jobs.Items), len(pods.Items))
	})
}
