package integration

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

const gate = "--fail-if-worse=3%"

func pinImage(benchmark *v1alpha1.Benchmark) {
	pinned := "example.com/app@sha256:" + strings.Repeat("a", 64)
	benchmark.Spec.Workload.Template = strings.Replace(benchmark.Spec.Workload.Template, lab.Image, pinned, 1)
}

func testChangedConfigMap(s stack.T) {
	benchmark := configured(s, "config", "repetitions: 5")
	pinImage(benchmark)
	file := manifestOf(s, benchmark)
	startRun(s, file+configMap("config", "echo rate 1000"), gate).exits(0)
	printed := startRun(s, file+configMap("config", "echo rate 1000"), gate).exits(0)
	contains(s, printed, "nothing new ran, and the results are up to", "Gate passed")
	contains(s, startRun(s, file+configMap("config", "echo rate 500"), gate).exits(2), "-50.0%")
}

func testChangedSecret(s stack.T) {
	benchmark := rated(s, "secret", 1, "echo rate 1", "repetitions: 1")
	const secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: %s}}\n"
	for _, step := range []struct {
		password string
		trials   int
	}{{"first", 1}, {"first", 1}, {"second", 2}} {
		startRun(s, manifestOf(s, benchmark)+fmt.Sprintf(secret, step.password)).exits(0)
		wantTrials(s, benchmark, step.trials)
	}
	s.Must(s.Refresh(benchmark))
	stored := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: benchmark.Namespace, Name: "login"}}
	s.Must(s.Refresh(stored))
	wanted := v1alpha1.Input{Kind: "Secret", Name: "login", Version: string(stored.UID) + "/" + stored.ResourceVersion}
	if !slices.Equal(benchmark.Spec.Inputs, []v1alpha1.Input{wanted}) {
		s.Errorf("the inputs are %+v", benchmark.Spec.Inputs)
	}
}

func testChangedProfile(s stack.T) {
	benchmark := rated(s, "profiled", 1, "echo rate 1", "repetitions: 1\nprofiles: [default, edited]")
	startAgent(s, "profiled-0")
	const profile = "---\n{apiVersion: quietbench.dev/v1alpha1, kind: TuningProfile, metadata: {name: edited}, " +
		"spec: {settings: {sysctl.vm.swappiness: '%d'}}}\n"
	startRun(s, manifestOf(s, benchmark)+fmt.Sprintf(profile, 1)).exits(0)
	startRun(s, manifestOf(s, benchmark)+fmt.Sprintf(profile, 2)).exits(0)
	ranAgain := slices.ContainsFunc(s.Trials(benchmark), func(trial v1alpha1.Trial) bool {
		return trial.Spec.Settings["sysctl.vm.swappiness"] == "2"
	})
	if !ranAgain {
		s.Error("no Trial has the new setting")
	}
}

// The ConfigMap is not in the file, so it stands for an image whose tag moves.
func testGateMeasuresAgain(s stack.T) {
	benchmark := configured(s, "moving", "repetitions: 5")
	file := manifestOf(s, benchmark)
	s.Must(s.Apply(s.Context(), []byte(configMap("moving", "echo rate 1000"))))
	startRun(s, file, gate).exits(0)
	s.Must(s.Apply(s.Context(), []byte(configMap("moving", "echo rate 500"))))
	contains(s, startRun(s, file, gate).exits(2), "measuring again", "-50.0%")
	// Without a gate, the newest runs still count.
	contains(s, startRun(s, file).exits(0), "nothing new ran", "-50.0%")

	limited := rated(s, "limited", 1, "echo rate 1", "repetitions: 1\nmetrics: [{name: rate, min: 1}]")
	startRun(s, manifestOf(s, limited)).exits(0)
	startRun(s, manifestOf(s, limited)).exits(0)
	wantTrials(s, limited, 2)
}

func testGateJoins(s stack.T) {
	benchmark := rated(s, "joined", 1, "echo rate 1", "repetitions: 3\npause: 4s\nmetrics: [{name: rate, min: 1}]")
	file := manifestOf(s, benchmark)
	first := startRun(s, file)
	s.AwaitStatus(benchmark, func(status v1alpha1.BenchmarkStatus) bool { return status.Trials.Succeeded > 0 })
	startRun(s, file).exits(0)
	first.exits(0)
	wantTrials(s, benchmark, 3)
}

func testEditedByAnother(s stack.T) {
	benchmark := rated(s, "shared", 2, "{{ .build }}", "builds: [echo rate 1000, sleep]\nrepetitions: 1")
	first := startRun(s, manifestOf(s, benchmark))
	awaitRunning(s, benchmark)
	benchmark.Spec.Builds[1] = "echo rate 1001"
	second := startRun(s, manifestOf(s, benchmark))
	contains(s, first.exits(1), "was changed by someone else")
	if first.stdout.Len() > 0 {
		s.Errorf("it printed the other's results:\n%s", &first.stdout)
	}
	second.exits(0)

	// A pause is no edit, but a new value in the ConfigMap is.
	paused := configured(s, "tampered", "repetitions: 1\nsuspend: true\nmetrics: [{name: rate, min: 900}]")
	third := startRun(s, manifestOf(s, paused)+configMap("tampered", "echo rate 500"))
	s.AwaitPhase(paused, v1alpha1.BenchmarkSuspended)
	s.Must(s.Apply(s.Context(), []byte(configMap("tampered", "echo rate 1000"))))
	s.Patch(paused, "spec: {suspend: false}")
	contains(s, third.exits(1), `ConfigMap "tampered": someone else changed it`)
}

func testRegressionAndFailure(s stack.T) {
	mixed := rated(s, "mixed", 3, "{{ .build }}", "builds: [echo rate 1000, echo rate 500, exit 3]\n"+
		"repetitions: 5\nstopAfterFailures: 0")
	broken := rated(s, "broken", 1, "exit 4", "repetitions: 1")
	run := startRun(s, manifestOf(s, broken)+manifestOf(s, mixed), gate, "-o", "markdown")
	contains(s, run.exits(2), "### broken", "### mixed", "broken failed", "exited with 4", "  | something broke\n")
	if comment := run.stdout.String(); strings.Count(comment, "**Gate ") != 1 || !strings.Contains(comment, "Gate failed") {
		s.Errorf("the comment is:\n%s", comment)
	}
}
