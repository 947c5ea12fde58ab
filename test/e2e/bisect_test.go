package e2e

import (
	"encoding/json"
	"fmt"

	"github.com/samber/lo"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

// testBisect has 16 builds of a search for primes. From the 11th on they search four times as far.
func testBisect(s stack.T, _ []*lab.Node) {
	benchmark := s.Benchmark("primes", "")
	benchmark.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Benchmark"))
	benchmark.Spec.Workload.Template = stack.Script("sysbench cpu --events=200 --cpu-max-prime={{ .build }} run")
	file, err := json.Marshal(benchmark)
	s.Must(err)
	args := []string{"bisect", "-f", "-", "-o", "json"}
	for i := 1; i <= 16; i++ {
		args = append(args, "--build", fmt.Sprintf("v%d=%d", i, lo.Ternary(i < 11, 5000, 20000)+i))
	}
	output := s.Output(string(file), args...)
	var found struct {
		Culprit, Previous string
		Runs              int
	}
	s.Must(json.Unmarshal([]byte(output), &found))
	s.Logf("it took %d runs", found.Runs)
	if found.Culprit != "v11" || found.Previous != "v10" {
		s.Errorf("got %s", output)
	}
}
