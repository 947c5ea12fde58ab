package placement_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/pooltest"
)

// zoned returns a node in each of the zones. Each is busier than the one before.
func zoned(zones ...string) *placement.Pool {
	pool := pooltest.Pool([]int64{0, 1, 2, 3, 4}[:len(zones)]...)
	for i, zone := range zones {
		pooltest.EditNode(pool, fmt.Sprint("n", i), func(node *corev1.Node) { node.Labels[corev1.LabelTopologyZone] = zone })
	}
	return pool
}

func TestAGroupStaysInOneZone(t *testing.T) {
	for annotation, want := range map[string]string{
		"nodes: 2":                  "[n0 n2] <nil>, eligible [n0 n2], 1 free",
		"{nodes: 2, anyZone: true}": "[n0 n1] <nil>, eligible [n0 n1 n2 n3], 2 free",
		"nodes: 3": "[] node n0 is refused: node(s) are free, but fewer than the group needs in one zone, " +
			"eligible [], 0 free",
	} {
		e := pooltest.Evaluator(t, zoned("a", "b", "a", "c"), annotation, "")
		r, err := e.Reserve("n0", "hold")
		got := fmt.Sprintf("%v %v, eligible %v, %d free", r.Nodes, err, e.Eligible(), e.Capacity().FreeGroups)
		if got != want {
			t.Errorf("%s: got %s, want %s", annotation, got, want)
		}
	}
}

func TestOtherZonesThanAnAvoidedNodesComeFirst(t *testing.T) {
	for avoided, want := range map[string]int{"": 0, "n0": 2, "n0, n2": 1} {
		e := pooltest.Evaluator(t, zoned("a", "a", "b", "b"), "avoidNodes: ["+avoided+"]", "")
		if scores := e.Scores([]string{"n0", "n1", "n2", "n3"}); slices.Index(scores, placement.MaxScore) != want {
			t.Errorf("avoiding %q, the scores are %v", avoided, scores)
		}
	}
}

func TestAResourceThatDRAServesNeedNotBeAllocatable(t *testing.T) {
	pool := pooltest.Pool(0, 0)
	pool.DeviceClasses["gpu"] = "example.com/gpu"
	pooltest.EditNode(pool, "n1", func(node *corev1.Node) {
		node.Status.Allocatable["example.com/gpu"] = resource.MustParse("1")
	})
	for limit, want := range map[string][]string{
		"example.com/gpu: 1":                        {"n0", "n1"},
		"example.com/gpu: 2":                        {"n0"},
		"deviceclass.resource.kubernetes.io/gpu: 2": {"n0", "n1"},
		"example.com/fpga: 1":                       nil,
	} {
		e := pooltest.Evaluator(t, pool, "", "containers: [{name: c, resources: {limits: {"+limit+"}}}]")
		if got := e.Suitable(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", limit, got, want)
		}
	}
}
