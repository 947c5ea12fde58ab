// Package pooltest builds nodes, pods and pools for unit tests.
package pooltest

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// Now is the time at which tests start.
var Now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// Node returns a ready node of the pool "p", with 10 CPUs and room for 30 pods.
func Node(name string) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{v1alpha1.LabelPool: "p"}},
		Status: corev1.NodeStatus{
			Allocatable: corev1.ResourceList{"cpu": resource.MustParse("10"), "pods": resource.MustParse("30")},
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
}

// Pool returns the nodes n0, n1 and so on, with these percentages of their CPU requested.
func Pool(percents ...int64) *placement.Pool {
	pool := placement.NewPool(placement.Limits{MaxHold: time.Hour, StartDeadline: time.Minute})
	for i, percent := range percents {
		name := fmt.Sprint("n", i)
		pool.Nodes[name] = &placement.Node{
			NodeInfo:  placement.NewNodeInfo(Node(name)),
			Requested: placement.Amounts{MilliCPU: percent * 100},
		}
	}
	return pool
}

// EditNode replaces a node's object by an edited copy.
func EditNode(pool *placement.Pool, name string, edit func(*corev1.Node)) {
	object := pool.Nodes[name].DeepCopy()
	edit(object)
	pool.Nodes[name].NodeInfo = placement.NewNodeInfo(object)
}

// Pod returns the benchmark pod ns/pod with the UID "uid". Its placement and spec are given in YAML.
func Pod(t testing.TB, wanted, spec string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace:   "ns",
		Name:        "pod",
		UID:         "uid",
		Labels:      map[string]string{v1alpha1.LabelBenchmark: "b"},
		Annotations: map[string]string{v1alpha1.AnnotationPlacement: wanted},
	}}
	if err := yaml.UnmarshalStrict([]byte(spec), &pod.Spec); err != nil {
		t.Fatal(err)
	}
	return pod
}

// Evaluator evaluates a Pod against the pool at Now.
func Evaluator(t *testing.T, pool *placement.Pool, wanted, spec string) *placement.Evaluator {
	t.Helper()
	request, err := placement.ParseRequest(Pod(t, wanted, spec), pool.Catalog)
	if err != nil {
		t.Fatal(err)
	}
	return placement.NewEvaluator(pool, request, Now)
}
