package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func TestRunInCI(t *testing.T) {
	s := start(t, lab.Options{}, stack.Options{Webhooks: true})
	s.Must(s.SimulateKubelets(func(pod *corev1.Pod) lab.PodRun { return behaveWithData(s, pod) }))
	cases(t, s, map[string]func(stack.T){
		"a changed ConfigMap runs again":                  testChangedConfigMap,
		"a changed Secret runs again, and is not exposed": testChangedSecret,
		"a changed profile runs again":                    testChangedProfile,
		"a gate measures again unless images are pinned":  testGateMeasuresAgain,
		"a gate takes up a Benchmark that is under way":   testGateJoins,
		"someone else's edit ends the command":            testEditedByAnother,
		"a failure does not hide a regression":            testRegressionAndFailure,
		"a limit may be a whole number without quotes":    testWholeNumberLimit,
		"flags replace parts of the spec":                 testOverrides,
		"two pull requests with one file do not meet":     testTwoPullRequests,
		"SIGTERM with --rm frees the nodes":               testCancel,
		"a refused Benchmark leaves no generated object":  testRefusedLeavesNothing,
	})
}

// behaveWithData adds the script "cat KEY", which acts out that key of the ConfigMap in the pod's first volume.
func behaveWithData(s stack.T, pod *corev1.Pod) lab.PodRun {
	key, isCat := strings.CutPrefix(pod.Spec.Containers[0].Args[0], "cat ")
	if !isCat {
		return behave(pod)
	}
	var config corev1.ConfigMap
	name := client.ObjectKey{Namespace: pod.Namespace, Name: pod.Spec.Volumes[0].ConfigMap.Name}
	if err := s.Client.Get(s.Context(), name, &config); err != nil {
		return lab.PodRun{ExitCode: 1, Log: err.Error()}
	}
	pod = pod.DeepCopy()
	pod.Spec.Containers[0].Args = []string{config.Data[key]}
	return behave(pod)
}

// configured is a Benchmark of the builds main and pr, whose scripts are in a ConfigMap of the same name.
func configured(s stack.T, name, spec string) *v1alpha1.Benchmark {
	benchmark := rated(s, name, 3, "cat {{ .build }}", "builds: [main, pr]\n"+spec)
	benchmark.Spec.Workload.Template += fmt.Sprintf("    volumes: [{name: v, configMap: {name: %s}}]\n", name)
	return benchmark
}

func configMap(name, prScript string) string {
	const format = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {main: echo rate 1000, pr: %s}}\n"
	return fmt.Sprintf(format, name, prScript)
}

func manifestOf(s stack.T, benchmark *v1alpha1.Benchmark) string {
	benchmark = benchmark.DeepCopy()
	benchmark.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Benchmark"))
	data, err := json.Marshal(benchmark)
	s.Must(err)
	return "---\n" + string(data) + "\n"
}

// runCommand is a `quietbench run` or `quietbench bisect` that has been started.
type runCommand struct {
	*exec.Cmd
	s              stack.T
	stdout, stderr bytes.Buffer
}

func startRun(s stack.T, files string, flags ...string) *runCommand {
	s.Helper()
	return startCommand(s, files, append([]string{"run", "-f", "-"}, flags...)...)
}

func startCommand(s stack.T, files string, args ...string) *runCommand {
	s.Helper()
	c := &runCommand{s: s, Cmd: s.Command(args...)}
	c.Stdin, c.Stdout, c.Stderr = strings.NewReader(files), &c.stdout, &c.stderr
	s.Must(c.Start())
	return c
}

// exits waits for the exit code, and returns all that the command has printed.
func (c *runCommand) exits(code int) string {
	c.s.Helper()
	err := c.Wait()
	printed := c.stderr.String() + c.stdout.String()
	if c.ProcessState.ExitCode() != code {
		c.s.Fatalf("%v ended with %v, want the exit code %d:\n%s", c.Args[1:], err, code, printed)
	}
	return printed
}

func testWholeNumberLimit(s stack.T) {
	benchmark := rated(s, "whole", 1, "echo rate 5", "repetitions: 1\nmetrics: [{name: rate, min: 9000}]")
	quoted := manifestOf(s, benchmark)
	contains(s, quoted, `"9000"`)
	printed := startRun(s, strings.ReplaceAll(quoted, `"9000"`, "9000")).exits(2)
	contains(s, printed, "below the minimum of 9000")
}

func wantTrials(s stack.T, benchmark *v1alpha1.Benchmark, count int) {
	s.Helper()
	if got := len(s.Trials(benchmark)); got != count {
		s.Errorf("%s has %d Trials, want %d", benchmark.Name, got, count)
	}
}
