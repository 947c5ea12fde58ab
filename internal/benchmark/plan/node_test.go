package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func TestTemplatesKnowTheNode(t *testing.T) {
	const workload = `workload: {kind: pod, template: "{containers: [{name: c, args: ['on-{{ .node }}']}], nodeSelector: {host: '{{ .node }}'}}"}`
	for spec, want := range map[string]string{"everyNode: true": "on-n7", "everyNode: true\nmatrix: {node: [v22]}": "on-v22"} {
		p, err := New(&v1alpha1.Benchmark{Spec: *decode[v1alpha1.BenchmarkSpec](t, "%s\n%s", workload, spec)}, Inputs{})
		if err != nil {
			t.Fatal(err)
		}
		object, err := p.Workload(p.NewTrial(p.Variants[0], Slot{Node: "n7", Purpose: v1alpha1.PurposeMeasure}), "")
		if err != nil || !strings.Contains(fmt.Sprint(object), want) {
			t.Errorf("%s: no %s in %v (%v)", spec, want, object, err)
		}
		request, err := p.Request()
		if err != nil || request.Pod.Spec.NodeSelector["host"] == previewNode {
			t.Errorf("%s: the pool is asked for the preview's node (%v)", spec, err)
		}
	}
}

func TestANodeIsLeftOutUntilItHasFinishedATrial(t *testing.T) {
	available := Availability{Pools: [][]string{{"a", "b", "c"}, {"d", "e"}}, Unusable: []string{"cordoned"}}
	trials := []*v1alpha1.Trial{
		{Spec: v1alpha1.TrialSpec{Node: "a", Partners: []string{"b"}}, Status: v1alpha1.TrialStatus{Outcome: v1alpha1.OutcomeFailed}},
		{Spec: v1alpha1.TrialSpec{Node: "d", Partners: []string{"e"}}},
	}
	for spec, want := range map[string]string{"everyNode: true": "[cordoned c d e]", "": "[]"} {
		if got := fmt.Sprint(planOf(t, spec, "").LeftOutNodes(available, trials)); got != want {
			t.Errorf("%q: got %s, want %s", spec, got, want)
		}
	}
}
