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
	s.WantServerBuildsExplained(benchmark)
}
