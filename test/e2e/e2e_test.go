// Package e2e tests quietbench on real nodes: a kubelet and a containerd each.
// It is installed from the chart, so every part has only the rights that the chart gives it.
package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/results"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func TestRealNodes(t *testing.T) {
	s := stack.Install(t)
	nodes, err := s.AddRealPool(t.Context(), 2)
	s.Must(err)
	s.WatchTenants()
	for _, test := range []struct {
		name string
		run  func(stack.T, []*lab.Node)
	}{
		{name: "the pod sees the tuned value, and the node is put back", run: testTuned},
		{name: "two Benchmarks that want one node run one after the other", run: testNoOverlap},
		{name: "an ordinary pod is kept off, and one that gets in is noise", run: testReservation},
		{name: "a failing Job gives a failed Trial and no number", run: testFailure},
		{name: "a log is read from its start although it was rotated", run: testRotation},
		{name: "the examples run", run: testExamples},
		{name: "the first benchmark runs as the manual says", run: testFirstBenchmark},
		{name: "bisect finds the slow build among 16", run: testBisect},
		{name: "two images are compared in one line", run: testTwoImages},
		{name: "a plain Job gives a median with its interval", run: testPlainJob},
		{name: "a pull request that slows Redis fails its gate", run: testPullRequest},
		{name: "slower servers are explained by their CPU time and their memory", run: testClues},
		{name: "a hog's node is refused", run: testHog},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.run(s.In(t), nodes)
			s.In(t).AwaitFree("")
		})
	}
}

// onNode is a placement that selects one node.
func onNode(node *lab.Node) string {
	return "nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [" + node.Name + "]}]}]"
}

func pinned(s stack.T, name string, node *lab.Node, script, spec string) *v1alpha1.Benchmark {
	benchmark := s.Benchmark(name, fmt.Sprintf("placement: {%s}\n%s", onNode(node), spec))
	benchmark.Spec.Workload.Template = stack.Script(script)
	return benchmark
}

// succeeded leaves out the runs that this machine's own load disturbed.
func succeeded(trials []v1alpha1.Trial) []v1alpha1.Trial {
	return slices.DeleteFunc(trials, func(trial v1alpha1.Trial) bool {
		return trial.Status.Outcome != v1alpha1.OutcomeSucceeded
	})
}

func testTuned(s stack.T, nodes []*lab.Node) {
	const key = "net.ipv4.tcp_rmem"
	before, err := nodes[0].Sysctl(s.Context(), key)
	s.Must(err)
	s.Must(s.Apply(s.Context(), []byte(`
apiVersion: quietbench.dev/v1alpha1
kind: TuningProfile
metadata: {name: small}
spec: {settings: {sysctl.net.ipv4.tcp_rmem: 4096 8192 8192}}`)))
	benchmark := pinned(s, "seen", nodes[0], "cat /proc/sys/net/ipv4/tcp_rmem", `
profiles: [default, small]
matrix: {hostNetwork: [true, false]}
compare: [profile, hostNetwork]
repetitions: 1
customMetrics: [{name: most, regex: '(\d+)$'}]`)
	benchmark.Spec.Workload.Template += "    hostNetwork: {{ .hostNetwork }}\n"
	s.Create(benchmark)
	trials := succeeded(s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded))
	for _, trial := range trials {
		if seen := trial.Status.Metrics[0].Value; (seen == 8192) != (trial.Spec.Profile == "small") {
			s.Errorf("under %s the pod saw %v", trial.Spec.Variant, seen)
		}
		record := trial.Status.Nodes[0]
		container := trial.Status.Containers[0]
		describesNode := record.Kernel != "" && record.Machine.CPUModel != "" && record.Noise != nil
		describesContainer := container.ImageID != "" && container.QOSClass != ""
		if !describesNode || !describesContainer || len(record.Settings) != len(trial.Spec.Settings) {
			s.Errorf("the provenance is incomplete: %+v %+v", record, container)
		}
	}
	s.AwaitFree("")
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodes[0].Name}}
	s.Must(s.Refresh(node))
	after, err := nodes[0].Sysctl(s.Context(), key)
	s.Must(err)
	if after != before || len(node.Spec.Taints) > 0 || len(trials) != 4 {
		s.Errorf("after %d trials %s is %q, was %q, and the taints are %v",
			len(trials), key, after, before, node.Spec.Taints)
	}
}

// The watch on tenants fails the test if their pods overlap. This adds the nodes' own clock.
func testNoOverlap(s stack.T, nodes []*lab.Node) {
	var benchmarks []*v1alpha1.Benchmark
	for _, name := range []string{"left", "right"} {
		benchmark := pinned(s, name, nodes[0], "echo from $(cat /proc/uptime); sleep 1; echo to $(cat /proc/uptime)",
			`customMetrics: [{name: from, regex: 'from (\S+)'}, {name: to, regex: 'to (\S+)'}]`+"\nrepetitions: 1")
		s.Create(benchmark)
		benchmarks = append(benchmarks, benchmark)
	}
	left := succeeded(s.AwaitFinished(benchmarks[0], v1alpha1.BenchmarkSucceeded))[0].Status.Metrics
	right := succeeded(s.AwaitFinished(benchmarks[1], v1alpha1.BenchmarkSucceeded))[0].Status.Metrics
	if left[0].Value < right[1].Value && right[0].Value < left[1].Value {
		s.Errorf("the runs overlap: %v and %v", left, right)
	}
}

func testReservation(s stack.T, nodes []*lab.Node) {
	benchmark := pinned(s, "reserved", nodes[0], "sleep 5", "repetitions: 1\nreruns: 0")
	s.Create(benchmark)
	s.Eventually(func() error {
		if trials := s.Trials(benchmark); len(trials) == 0 || trials[0].Status.Phase != v1alpha1.TrialRunning {
			return errors.New("no trial runs")
		}
		return nil
	})
	polite := stack.OrdinaryPod("polite")
	polite.Spec.NodeSelector = map[string]string{corev1.LabelHostname: nodes[0].Name}
	intruder := stack.OrdinaryPod("intruder")
	intruder.Spec.NodeName = nodes[0].Name
	s.Create(polite, intruder)
	s.AwaitRefusal(polite, "untolerated taint")
	status := s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed)[0].Status
	if status.Outcome != v1alpha1.OutcomeDisturbed || !strings.Contains(status.Message, "intruder") {
		s.Errorf("the trial is %s: %s", status.Outcome, status.Message)
	}
	s.AwaitBound(polite)
	s.Remove(polite, intruder)
}

func testFailure(s stack.T, nodes []*lab.Node) {
	benchmark := pinned(s, "failing", nodes[1], "sysbench cpu --time=1 run; exit 7", "repetitions: 1")
	s.Create(benchmark)
	status := s.AwaitFinished(benchmark, v1alpha1.BenchmarkFailed)[0].Status
	explained := strings.Contains(status.Message, "exited with 7") &&
		strings.Contains(status.LogTail, "events per second")
	if status.Reason != v1alpha1.ReasonWorkloadFailed || len(status.Metrics) > 0 || !explained {
		s.Errorf("the trial's status is %+v", status)
	}
	s.AwaitNoWorkloads(benchmark)
}

// The kubelet looks every 10 s, and rotates a log that is past 10 MiB.
func testRotation(s stack.T, nodes []*lab.Node) {
	const script = `echo first 1; yes $(seq 200) | head -c 12000000; echo; sleep 13; echo last 2`
	benchmark := pinned(s, "rotated", nodes[1], script, `
customMetrics: [{name: first, regex: 'first (\d)'}, {name: last, regex: 'last (\d)'}]
repetitions: 1
reruns: 0`)
	s.Create(benchmark)
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool { return status.Trials.Finished() == 1 })
	// Serving the log is itself load on the node, so the trial may be Disturbed. It keeps its metrics.
	status := s.Trials(benchmark)[0].Status
	if fromLog := slices.DeleteFunc(status.Metrics, results.IsUsage); len(fromLog) != 2 {
		s.Errorf("the trial's status is %+v", status)
	}
}

// startHog starts a pod that requests nothing and uses a whole CPU.
func startHog(s stack.T, node *lab.Node) *corev1.Pod {
	hog := stack.OrdinaryPod("hog")
	hog.Spec.NodeName = node.Name
	hog.Spec.Containers[0].Command = []string{"sh", "-c", "while :; do :; done"}
	s.Create(hog)
	return hog
}

func testHog(s stack.T, nodes []*lab.Node) {
	hog := startHog(s, nodes[0])
	s.Eventually(func() error {
		table := s.Output("", "explain", "-f", "../../examples/memory-blocks.yaml")
		if !strings.Contains(table, "measured noisy") {
			return fmt.Errorf("explain printed:\n%s", table)
		}
		return nil
	})
	benchmark := s.Benchmark("avoids", "repetitions: 2")
	s.Create(benchmark)
	for _, trial := range succeeded(s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)) {
		if node := trial.Status.Nodes[0].Name; node != nodes[1].Name {
			s.Errorf("a run on %s was counted", node)
		}
	}
	s.Remove(hog)
}
