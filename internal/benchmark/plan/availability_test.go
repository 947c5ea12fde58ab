package plan

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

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

func TestAvailability(t *testing.T) {
	for _, c := range []struct {
		nodes  int
		memory string
		limits placement.Limits
		want   string
	}{
		{nodes: 1, memory: "1Gi", want: "[[a0 a1 a2] [b0]] 4 [] <nil>"},
		{nodes: 1, memory: "1Ti", want: "[[a0 a1 a2] [b0]] 4 [] <nil>"},
		{nodes: 2, memory: "1Gi", want: "[[a0 a1 a2]] 1 [b0] <nil>"},
		{nodes: 4, memory: "1Gi", want: "4 of the pool's nodes could run this, and it needs 4 in one pool"},
		{
			nodes: 2, memory: "1Gi", limits: placement.Limits{NodesPerPool: 1},
			want: "needs 2 nodes at once, and the administrator's limit for a pool is 1",
		},
		{nodes: 3, memory: "1Gi", limits: placement.Limits{NodesPerNamespace: 2}, want: "limit for a namespace is 2"},
	} {
		pool := placement.NewPool(c.limits)
		for _, name := range []string{"a0", "a1", "a2", "b0"} {
			pool.Nodes[name] = &placement.Node{NodeInfo: placement.NewNodeInfo(decode[corev1.Node](t, `
metadata: {name: %s, labels: {quietbench.dev/pool: %.1[1]s}}
status: {allocatable: {cpu: 4, memory: 8Gi, pods: 10}, conditions: [{type: Ready, status: "True"}]}`, name))}
		}
		benchmark := decode[v1alpha1.Benchmark](t, `
spec:
  everyNode: true
  placement: {nodes: %d}
  workload: {kind: pod, template: "containers: [{name: c, resources: {requests: {memory: %s}}}]"}`, c.nodes, c.memory)
		p, err := New(benchmark, Inputs{})
		if err != nil {
			t.Fatal(err)
		}
		available, err := p.Availability(pool, time.Time{})
		got := fmt.Sprint(available.Pools, available.FreeGroups, available.Unusable, available.Shortage)
		if err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s (%v)", c, got, err)
		}
	}
}

func TestAShortageSaysWhyEachNodeIsLeftOut(t *testing.T) {
	benchmark := decode[v1alpha1.Benchmark](t, `
spec:
  placement: {nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [fast]}]}]}
  workload: {kind: pod, template: "containers: [{name: c}]"}`)
	p, err := New(benchmark, Inputs{})
	if err != nil {
		t.Fatal(err)
	}
	type node struct{ disk, spec string }
	for want, nodes := range map[string][]node{
		"no node has the label quietbench.dev/pool": nil,
		"1 node(s) are not ready or are cordoned, 2 node(s) do not match the placement": {
			{disk: "slow"}, {disk: "slow"}, {disk: "fast", spec: "unschedulable: true"},
		},
		"1 node(s) have the untolerated taint gpu": {{disk: "fast", spec: "taints: [{key: gpu, effect: NoSchedule}]"}},
	} {
		pool := placement.NewPool(placement.Limits{})
		for i, node := range nodes {
			pool.Nodes[fmt.Sprint("n", i)] = &placement.Node{NodeInfo: placement.NewNodeInfo(decode[corev1.Node](t, `
metadata: {name: n%d, labels: {quietbench.dev/pool: a, disk: %s}}
spec: {%s}
status: {allocatable: {pods: 10}, conditions: [{type: Ready, status: "True"}]}`, i, node.disk, node.spec))}
		}
		available, err := p.Availability(pool, time.Time{})
		if got := fmt.Sprint(available.Shortage); err != nil || !strings.HasSuffix(got, ": "+want) {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	}
}
