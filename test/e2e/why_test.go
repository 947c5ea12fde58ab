package e2e

import (
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
	"github.com/quietbench/quietbench/test/stack"
)

func testClues(s stack.T, _ []*lab.Node) {
	benchmark := s.ServerBuilds("clues", 6000)
	s.Create(benchmark)
	s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	if len(s.MissingClues(benchmark)) == 0 {
		return
	}
	// On a busy machine, CPU times can vary too much for four pairs.
	s.Patch(benchmark, "spec: {repetitions: 8}")
	s.AwaitFinished(benchmark, v1alpha1.BenchmarkSucceeded)
	if missing := s.MissingClues(benchmark); len(missing) > 0 {
		s.Errorf("there are no clues for %q", missing)
	}
}
