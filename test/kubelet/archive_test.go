package kubelet

import (
	"fmt"
	"strings"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// A Trial keeps the last 2 KiB of a log, so only the archive has the server's first line.
func testArchivedLogs(s stack.T) {
	container := func(name, script string) string {
		return fmt.Sprintf("{name: %s, image: %s, imagePullPolicy: Never, command: [sh, -c, %q]}", name, lab.Image, script)
	}
	benchmark := s.Benchmark("archived", rateOnce)
	benchmark.Spec.Workload.Server = "containers: [" + container("db", "echo listening; seq 1000; sleep 600") + "]"
	benchmark.Spec.Workload.Template = stack.Script("echo rate 7") +
		"    initContainers: [" + container("load", "echo loaded; echo rate 1") + "]\n"
	s.Create(benchmark)
	trials := s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	wantLastRate(s, trials, 7)
	s.AwaitNoWorkloads(benchmark)

	for _, test := range []struct {
		args, want []string
	}{
		{args: []string{"logs", "archived"}, want: []string{"rate 7\n", "/load <==\nloaded\n"}},
		{args: []string{"logs", "archived", "--server"}, want: []string{"/db <==\nlistening\n", "\n1000\n"}},
		{args: []string{"results", "archived", "--reparse", "-o", "csv"}, want: []string{",7,"}},
	} {
		output := s.Output("", test.args...)
		for _, want := range test.want {
			if !strings.Contains(output, want) {
				s.Errorf("%v lacks %q:\n%.600s", test.args, want, output)
			}
		}
	}
}
