package cache

import (
	"fmt"
	"slices"
	"testing"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/pooltest"
)

// BenchmarkFilterAndScore is the extender's work for one pod on 5,000 nodes, without HTTP and JSON.
func BenchmarkFilterAndScore(b *testing.B) {
	s := NewStore(Options{})
	var names []string
	for i := range 5000 {
		node := pooltest.Node(fmt.Sprintf("node-%04d", i))
		node.Status.NodeInfo.KernelVersion = fmt.Sprintf("5.%d.0", 14+i%10)
		s.Apply(nil, node)
		s.Apply(nil, &podSummary{node: node.Name, requests: placement.Amounts{MilliCPU: int64(i%7) * 1000, Pods: 1}})
		names = append(names, node.Name)
	}
	member := placement.NewMember(pooltest.Pod(b, `
nodeSelectorTerms: [{matchFields: [{key: status.nodeInfo.kernelVersion, operator: Gt, values: ["5.15"]}]}]
utilization: {deviation: true, low: {cpu: 10}, high: {cpu: 10}}`, ""))
	evaluator := func() *placement.Evaluator {
		request, err := member.Request(s.pool.Catalog)
		if err != nil {
			b.Fatal(err)
		}
		return placement.NewEvaluator(s.pool, request, pooltest.Now)
	}
	b.ReportAllocs()
	for b.Loop() {
		passed, _ := evaluator().FilterAll(slices.Clone(names))
		evaluator().Scores(passed)
	}
}
