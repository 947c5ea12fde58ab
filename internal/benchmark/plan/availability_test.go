package planner

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func decode[T any](t *testing.T, format string, args ...any) *T {
	t.Helper()
	object := new(T)
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, format, args...), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestRoom(t *testing.T) {
	for _, c := range []struct {
		nodes  int
		memory string
		limits placement.Limits
		want   string
	}{
		{1, "1Gi", placement.Limits{}, "[[a0 a1 a2] [b0]] 4 [] <nil>"},
		{1, "1Ti", placement.Limits{}, "[[a0 a1 a2] [b0]] 4 [] <nil>"},
		{2, "1Gi", placement.Limits{}, "[[a0 a1 a2]] 1 [b0] <nil>"},
		{4, "1Gi", placement.Limits{}, "4 of the pool's nodes could run this, and it needs 4 in one pool"},
		{2, "1Gi", placement.Limits{NodesPerPool: 1}, "needs 2 nodes at once, and the administrator's limit for a pool is 1"},
		{3, "1Gi", placement.Limits{NodesPerNamespace: 2}, "limit for a namespace is 2"},
	} {
		pool := placement.NewPool(c.limits)
		for _, name := range []string{"a0", "a1", "a2", "b0"} {
			pool.Nodes[name] = &placement.Node{NodeInfo: placement.NewNodeInfo(decode[corev1.Node](t, `
metadata: {name: %s, labels: {quietbench.dev/pool: %.1[1]s}}
status: {allocatable: {cpu: 4, memory: 8Gi, pods: 10}, conditions: [{type: Ready, status: "True"}]}`, name))}
		}
		current, err := plan.New(decode[v1alpha1.Benchmark](t, `
spec:
  everyNode: true
  placement: {nodes: %d}
  workload: {kind: pod, template: "containers: [{name: c, resources: {requests: {memory: %s}}}]"}`, c.nodes, c.memory), plan.Context{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := roomIn(pool, current, time.Now())
		if got := fmt.Sprint(r.pools, r.freeGroups, r.unusable, r.shortage); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s (%v)", c, got, err)
		}
	}
}
