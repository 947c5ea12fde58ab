package e2e

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/docs"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// jobSetExample needs JobSet's controller, so TestPeers runs it.
const jobSetExample = "../../examples/jobset.yaml"

func testFirstBenchmark(s stack.T, _ []*lab.Node) {
	manual := docs.Open(s.TB, "docs/first-benchmark.md", docs.Options{Kubeconfig: s.Kubeconfig})
	manual.Finish("Succeeded   node-")
	_, err := os.Stat(filepath.Join(manual.Dir, "report.html"))
	s.Must(err)
}

func testExamples(s stack.T, _ []*lab.Node) {
	paths, _ := filepath.Glob("../../examples/*.yaml")
	if !slices.Contains(paths, jobSetExample) {
		s.Fatalf("the examples are %v", paths)
	}
	for _, path := range paths {
		if path == jobSetExample || path == pullRequestExample {
			continue
		}
		example, err := os.ReadFile(path)
		s.Must(err)
		short, benchmarks, err := docs.Shorten(string(example))
		s.Must(err)
		s.Output(short, "run", "-f", "-")
		for _, benchmark := range benchmarks {
			benchmark.Namespace = "default"
			trials := succeeded(s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded))
			if len(trials) < 2 {
				s.Errorf("%s: %d trials succeeded", path, len(trials))
			}
			for _, trial := range trials {
				// All the examples use one of these tools. A log that is not understood would give only a duration.
				understood := slices.Contains([]string{"iperf3", "sysbench"}, trial.Status.Parser)
				if !understood || len(trial.Status.Nodes) != max(1, int(benchmark.Spec.Placement.Nodes)) {
					s.Errorf("%s: the trial's status is %+v", path, trial.Status)
				}
			}
		}
	}
}
