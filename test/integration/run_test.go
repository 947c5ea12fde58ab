package integration

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/stack"
)

func testRun(s stack.T) {
	benchmark := rated(s, "followed", 3, "echo rate {{ .build }}",
		"builds: ['100', '50']\nrepetitions: 5\nsuspend: true")
	benchmark.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Benchmark"))
	manifest, err := json.Marshal(benchmark)
	s.Must(err)

	var stdout, stderr bytes.Buffer
	run := s.Command("run", "-f", "-")
	run.Stdin = bytes.NewReader(manifest)
	run.Stderr = &stderr
	s.Must(run.Start())
	s.AwaitPhase(benchmark, v1alpha1.BenchmarkSuspended)
	s.Must(run.Process.Signal(os.Interrupt))
	_ = run.Wait() // The exit code is checked next.
	if run.ProcessState.ExitCode() != 130 {
		s.Errorf("Ctrl-C gave the exit code %d", run.ProcessState.ExitCode())
	}
	contains(s, stderr.String(),
		"2 variants in 1 scenario, 10 trials", "quietbench status followed -n default --watch", "quietbench cancel")
	contains(s, s.Output("", "status", "followed"), "Suspended", "0/10")

	s.Patch(benchmark, "spec: {suspend: false}")
	watch := s.Command("status", "followed", "--watch", "--fail-if-worse", "3%")
	watch.Stdout = &stdout
	_ = watch.Run() // The exit code is checked next.
	if watch.ProcessState.ExitCode() != 2 {
		s.Errorf("a regression gave the exit code %d", watch.ProcessState.ExitCode())
	}
	contains(s, stdout.String(), "build=50 is worse than build=100", "-50.0%")
}
