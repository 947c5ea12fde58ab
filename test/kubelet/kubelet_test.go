// Package kubelet tests the outcomes of trials that depend on what a real kubelet does.
package kubelet

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func TestMain(m *testing.M) {
	_ = lab.Isolate(context.Background()) // Tests that need real nodes skip with the reason.
	m.Run()
}

func TestOnARealNode(t *testing.T) {
	lab.RequireRealNodes(t)
	s := stack.New(t, lab.Options{}, stack.Options{PlannerFlags: []string{"--archive=file://" + t.TempDir()}})
	nodes, err := s.AddRealNodes(t.Context(), lab.NodeOptions{
		Labels: stack.Pool(), KubeletFlags: []string{"--container-log-max-size=64Ki"},
	})
	s.Must(err)
	t.Run("a rotated log counts if it was followed", func(t *testing.T) { testRotation(s.In(t)) })
	t.Run("a log rotated before a restart runs again", func(t *testing.T) { testRotationAndRestart(s.In(t)) })
	t.Run("a restarted container gives no number", func(t *testing.T) { testRestartedContainer(s.In(t)) })
	t.Run("every container's log is archived", func(t *testing.T) { testArchivedLogs(s.In(t)) })

	_, err = s.StartReadyAgent(t.Context(), nodes[0].Name)
	s.Must(err)
	t.Run("the agent times a run", func(t *testing.T) { testFineDuration(s.In(t)) })
	t.Run("throttling fails a trial", func(t *testing.T) { testThrottling(s.In(t)) })
}

const rateOnce = "repetitions: 1\ncustomMetrics: [{name: rate, regex: 'rate (\\d+)'}]"

// runUntilRotated starts a Benchmark whose first pod prints a rate and much else, and waits until the
// kubelet has rotated that away. After finish, the pod prints lastLine and ends. Later pods print only the rate.
func runUntilRotated(s stack.T, name, lastLine string) (benchmark *v1alpha1.Benchmark, finish func()) {
	dir := s.TempDir()
	benchmark = s.Benchmark(name, rateOnce)
	script := "echo rate 100; [ -e /test/end ] && exit; sleep 3; seq 5000; " +
		"until [ -e /test/end ]; do sleep 0.1; done; echo " + lastLine
	benchmark.Spec.Workload.Template = stack.Script(script) +
		"      volumeMounts: [{name: test, mountPath: /test, readOnly: true}]\n" +
		fmt.Sprintf("    volumes: [{name: test, hostPath: {path: %q}}]\n", dir)
	s.Create(benchmark)
	pod := s.AwaitRunningPod(benchmark)
	for _, wantRate := range []bool{true, false} {
		s.Eventually(func() error {
			request := s.Clientset.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{})
			log, err := request.DoRaw(s.Context())
			if err == nil && strings.Contains(string(log), "rate 100") != wantRate {
				return errors.New("the log has not been written and rotated")
			}
			return err
		})
	}
	return benchmark, func() { s.Must(os.WriteFile(filepath.Join(dir, "end"), nil, 0o600)) }
}

func wantLastRate(s stack.T, trials []v1alpha1.Trial, rate float64) {
	s.Helper()
	if got := trials[len(trials)-1].Status.Metrics[0].Value; got != rate {
		s.Errorf("the rate is %v, want %v", got, rate)
	}
}

func wantMessage(s stack.T, benchmark *v1alpha1.Benchmark, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(benchmark.Status.Message, part) {
			s.Errorf("%q is missing from %q", part, benchmark.Status.Message)
		}
	}
}

func testRotation(s stack.T) {
	benchmark, finish := runUntilRotated(s, "followed", "done")
	finish()
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	s.WantOutcomes(trials, "Succeeded")
	wantLastRate(s, trials, 100)
}

func testRotationAndRestart(s stack.T) {
	benchmark, finish := runUntilRotated(s, "rotated", "rate 1")
	s.Must(s.Planner.Restart())
	finish()
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	s.WantOutcomes(trials, "Disturbed LogIncomplete", "Succeeded")
	wantLastRate(s, trials, 100)
}

// The sidecar fails once, and the main container ends when it has started again.
func testRestartedContainer(s stack.T) {
	benchmark := s.Benchmark("restarted", rateOnce)
	benchmark.Spec.Workload.Template = stack.Script("until [ -e /shared/second ]; do sleep 0.1; done; echo rate 1") +
		fmt.Sprintf(`      volumeMounts: [{name: shared, mountPath: /shared}]
    volumes: [{name: shared, emptyDir: {}}]
    initContainers:
    - name: store
      image: %s
      imagePullPolicy: Never
      restartPolicy: Always
      command: [sh, -c, "mkdir /shared/first && exit 3; touch /shared/second; sleep 1000"]
      volumeMounts: [{name: shared, mountPath: /shared}]
`, lab.Image)
	s.Create(benchmark)
	s.WantOutcomes(s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed), "Failed Restarted")
	wantMessage(s, benchmark, "container store", "exited with 3")
}

func testFineDuration(s stack.T) {
	benchmark := s.Benchmark("timed", "repetitions: 1")
	benchmark.Spec.Workload.Template = stack.Script("sleep 2.5")
	s.Create(benchmark)
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	duration := trials[len(trials)-1].Status.Metrics[0]
	if duration.Resolution == nil {
		s.Fatalf("%+v has no resolution", duration)
	}
	s.Logf("%v s, to within %v", duration.Value, *duration.Resolution)
	// Starting and removing the container count too, and are slow on a busy machine.
	if *duration.Resolution >= 1 || math.Abs(duration.Value-2.5) > 1+*duration.Resolution {
		s.Errorf("2.5 s were measured as %v, to within %v", duration.Value, *duration.Resolution)
	}
}

func testThrottling(s stack.T) {
	benchmark := s.Benchmark("throttled", "repetitions: 1")
	benchmark.Spec.Workload.Template = stack.Script("sysbench cpu --time=3 run") + "      resources: {limits: {cpu: 50m}}\n"
	s.Create(benchmark)
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed)
	s.WantOutcomes(trials[len(trials)-1:], "Failed Throttled")
	wantMessage(s, benchmark, "CPU limit")
}
