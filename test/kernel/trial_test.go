package kernel

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

const sysbench = "sysbench cpu --time=3 run"

// workload describes a Benchmark of one trial.
type workload struct {
	// script is one line of shell.
	script string
	// profile is the name of a TuningProfile, if any.
	profile     string
	hostNetwork bool
	// probed adds an exec probe that runs each second.
	probed bool
	// gated makes the script wait for openGate, so that a test can act in mid-trial however slow the VM is.
	gated bool
}

const gateDir = "/run/gate"

func (w workload) template(name string) string {
	script := w.script
	if w.gated {
		script = fmt.Sprintf("until [ -e %s/%s ]; do sleep 0.5; done; %s", gateDir, name, script)
	}
	// The VM's clock lags, so only a first line at the very start shows the planner that it has the whole log.
	template := stack.Script("echo started; " + script)
	if w.probed {
		template += "      readinessProbe: {exec: {command: [/bin/true]}, periodSeconds: 1}\n"
	}
	if w.gated {
		template += fmt.Sprintf("      volumeMounts: [{name: gate, mountPath: %s}]\n", gateDir)
		template += fmt.Sprintf("    volumes: [{name: gate, hostPath: {path: %s, type: DirectoryOrCreate}}]\n", gateDir)
	}
	return template + fmt.Sprintf("    hostNetwork: %t\n", w.hostNetwork)
}

// objectName is the name of the objects that the test creates.
func (n node) objectName() string {
	return strings.ReplaceAll(strings.TrimPrefix(n.Name(), "TestKernel/"), "/", "-")
}

func podsOf(benchmark *v1alpha1.Benchmark) client.MatchingLabels {
	return client.MatchingLabels{v1alpha1.LabelBenchmark: benchmark.Name}
}

// createProfile returns the name of a new TuningProfile.
func (n node) createProfile(settings v1alpha1.Settings) string {
	n.Helper()
	profile := &v1alpha1.TuningProfile{ObjectMeta: metav1.ObjectMeta{Name: n.objectName()}}
	profile.Spec.Settings = settings
	n.Create(profile)
	return profile.Name
}

// start creates a Benchmark that goes with the test. If the workload is gated, it waits until the pod runs.
func (n node) start(w workload) *v1alpha1.Benchmark {
	n.Helper()
	benchmark := n.Benchmark(n.objectName(), "{repetitions: 1, reruns: 0}")
	benchmark.Spec.Workload.Template = w.template(benchmark.Name)
	if w.profile != "" {
		benchmark.Spec.Profiles = []string{w.profile}
	}
	n.Create(benchmark)
	n.Cleanup(func() { n.Must(n.Client.Delete(context.Background(), benchmark)) })
	if w.gated {
		n.awaitRunning(benchmark.Namespace, podsOf(benchmark))
	}
	return benchmark
}

func (n node) openGate(benchmark *v1alpha1.Benchmark) {
	n.Helper()
	n.shell(": >" + path.Join(gateDir, benchmark.Name))
}

// awaitOutcome logs and returns the status of the Benchmark's Trial. The test fails on any other outcome.
func (n node) awaitOutcome(benchmark *v1alpha1.Benchmark, want ...v1alpha1.Outcome) v1alpha1.TrialStatus {
	n.Helper()
	var status v1alpha1.TrialStatus
	n.eventually(func() error {
		n.Must(n.Refresh(benchmark))
		trials := n.Trials(benchmark)
		if len(trials) == 0 {
			return fmt.Errorf("there is no Trial: %s", benchmark.Status.Message)
		}
		status = trials[0].Status
		if status.Outcome == "" {
			return fmt.Errorf("the Trial is %s: %s", status.Phase, status.Message)
		}
		return nil
	})
	n.Logf("Trial %s %s: %s", status.Outcome, status.Reason, status.Message)
	n.Logf("  metric: %s", asJSON(status.Metrics[:min(1, len(status.Metrics))]))
	n.Logf("  nodes: %s", asJSON(status.Nodes))
	if !slices.Contains(want, status.Outcome) {
		n.Fatalf("the Trial is %s, want one of %s\n%s", status.Outcome, want, status.LogTail)
	}
	return status
}

// succeed runs a trial that must succeed, and returns its record of the node.
func (n node) succeed(w workload) v1alpha1.NodeRecord {
	n.Helper()
	status := n.awaitOutcome(n.start(w), v1alpha1.OutcomeSucceeded)
	if len(status.Nodes) != 1 || status.Nodes[0].Noise == nil {
		n.Fatal("the Trial has no record of the noise")
	}
	return status.Nodes[0]
}

func asJSON[T any](value T) string {
	data, _ := json.Marshal(value) // API types always encode.
	return string(data)
}
