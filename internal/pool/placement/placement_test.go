package placement

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// poolAt has nodes n0, n1… of 10 CPUs, with these percentages requested.
func poolAt(percents ...int64) *Pool {
	pool := NewPool(Limits{MaxHold: time.Hour, StartDeadline: time.Minute})
	for i, percent := range percents {
		node := &Node{Requested: Amounts{MilliCPU: percent * 100}}
		node.SetObject(&corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("n", i), Labels: map[string]string{v1alpha1.LabelPool: "p"}},
			Status: corev1.NodeStatus{
				Allocatable: corev1.ResourceList{"cpu": resource.MustParse("10"), "pods": resource.MustParse("30")},
				Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			},
		})
		pool.Nodes[node.Name] = node
	}
	return pool
}

func podWith(t *testing.T, placement, spec string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: "ns", Name: "pod", UID: "uid",
		Labels: map[string]string{v1alpha1.LabelBenchmark: "b"}, Annotations: map[string]string{v1alpha1.AnnotationPlacement: placement},
	}}
	if err := yaml.UnmarshalStrict([]byte(spec), &pod.Spec); err != nil {
		t.Fatal(err)
	}
	return pod
}

func judge(t *testing.T, pool *Pool, placement, spec string) *Judge {
	t.Helper()
	request, err := NewRequest(podWith(t, placement, spec), pool.Catalog)
	if err != nil {
		t.Fatal(err)
	}
	return pool.Judge(request, now)
}

func classesOf(j *Judge) string {
	var names []string
	for _, e := range j.Explain() {
		names = append(names, string(e.Class))
	}
	return strings.Join(names, " ")
}

func TestClasses(t *testing.T) {
	for _, c := range []struct {
		name, utilization string
		pool              *Pool
		want              string
	}{
		{"deviation", "{deviation: true, low: {cpu: 5}, high: {cpu: 5}}", poolAt(10, 48, 52, 50, 90), "Quiet Moderate Moderate Moderate Busy"},
		{"an idle pool is quiet", "{deviation: true, low: {cpu: 5}, high: {cpu: 5}}", poolAt(0, 0), "Quiet Quiet"},
		{"limits are inclusive", "{}", poolAt(20, 21, 50, 51), "Quiet Moderate Moderate Busy"},
		{"a resource that is lacking is at 0", "{low: {example.com/gpu: 0}}", poolAt(90), "Quiet"},
		{"busy in one resource outweighs quiet in another", "{low: {pods: 50}, high: {cpu: 50}}", poolAt(90), "Busy"},
		{"no sample", "{source: Metrics}", poolAt(0), "Unknown"},
	} {
		if got := classesOf(judge(t, c.pool, "utilization: "+c.utilization, "")); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	if got := Classify([]float64{35, 0}, []Band{{10, 10}, {20, 20}, {40, 0}, {80, 80}}); got != 2 {
		t.Errorf("of four bands, got %d", got)
	}
}

func TestStaleUsageIsRefused(t *testing.T) {
	pool := poolAt(0, 0)
	pool.Nodes["n0"].Prometheus = Sample{v1alpha1.Percentages{"cpu": 1}, now.Add(time.Second)}
	pool.Nodes["n1"].Prometheus = Sample{v1alpha1.Percentages{"cpu": 1}, now}
	j := judge(t, pool, "utilization: {source: Prometheus}", "")
	if fresh, stale := j.Filter("n0"), j.Filter("n1"); fresh.Refused() || stale.Code != "UnknownUsage" {
		t.Errorf("fresh: %v, stale: %v", fresh, stale)
	}
}

func TestAGroupsOwnPodsDoNotMakeItsNodeBusy(t *testing.T) {
	pool := poolAt(90)
	pool.Groups[GroupKey{"ns", "mine"}] = &Group{Pods: map[types.UID]*Member{"other": {Node: "n0", Requests: Amounts{MilliCPU: 8000}}}}
	if own, foreign := classesOf(judge(t, pool, "group: mine", "")), classesOf(judge(t, pool, "group: theirs", "")); own != "Quiet" || foreign != "Busy" {
		t.Errorf("the node is %s to its group and %s to another", own, foreign)
	}
}

func TestRequestsAreCountedAsTheSchedulerDoes(t *testing.T) {
	pod := podWith(t, "", `
overhead: {cpu: 10m}
initContainers:
- {name: sidecar, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 5}}}
- {name: setup, resources: {requests: {cpu: 2}}}
containers: [{name: main, resources: {requests: {cpu: 1, memory: 7, quietbench.dev/slot: 1}}}]`)
	if got := RequestsOf(pod); got.MilliCPU != 2110 || got.Memory != 12 || got.Pods != 1 || got.Other != nil {
		t.Errorf("got %+v", got)
	}
}

func TestScores(t *testing.T) {
	pool := poolAt(10, 10, 11, 40, 0)
	pool.Profiles["fast"] = &v1alpha1.TuningProfile{}
	pool.Nodes["n1"].Bench = &v1alpha1.BenchNode{Status: v1alpha1.BenchNodeStatus{ActiveProfile: "fast"}}
	pool.Nodes["n4"].Claimant = GroupKey{"ns", "faster"}
	if got := judge(t, pool, "profile: fast", "").Scores([]string{"n0", "n1", "n2", "n3", "n4", "gone"}); !slices.Equal(got, []int64{9, 10, 8, 1, 0, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestBadRequests(t *testing.T) {
	catalog := NewCatalog()
	catalog.Spaces["vm"] = &v1alpha1.SearchSpace{Spec: v1alpha1.SearchSpaceSpec{Knobs: []v1alpha1.Knob{{Name: "sysctl.vm.swappiness", Min: "0", Max: "60"}}}}
	catalog.Profiles["net"] = &v1alpha1.TuningProfile{Spec: v1alpha1.TuningProfileSpec{NodeTuning: v1alpha1.NodeTuning{Settings: v1alpha1.Settings{"sysctl.net.ipv4.tcp_rmem": "1 2 3"}}}}
	for placement, want := range map[string]string{
		"nodes: -1": "nodes must be from 1",
		"Nodes: 2":  `unknown field "Nodes"`,
		"utilization: {low: {cpu: 60}, high: {cpu: 50}}":          "low is above high for cpu",
		"utilization: {high: {cpus: 50}}":                         `unknown resource "cpus"`,
		"utilization: {require: Busy}":                            "use Quiet or Moderate",
		"settings: {sysctl.vm.swappiness: 1}":                     "need a searchSpace",
		"{searchSpace: vm, settings: {sysctl.vm.swappiness: 61}}": "outside the range",
		"{searchSpace: vm, settings: {sysctl.vm.dirty_ratio: 1}}": "no knob",
		"profile: net":                "would not reach the pod",
		strings.Repeat("#", 64<<10+1): "longer than",
	} {
		if _, err := NewRequest(podWith(t, placement, ""), catalog); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", placement, err, want)
		}
	}
}

func TestCapacity(t *testing.T) {
	pool := poolAt(0, 70, 0, 0)
	pool.Nodes["n2"].Usable = false
	pool.Nodes["n3"].Spec.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
	for spec, want := range map[string]string{
		"containers: [{name: c, resources: {limits: {cpu: 3}}}]":                 "4 slots, 1 free, enough true",
		"containers: [{name: c, resources: {requests: {cpu: 4}}}]":               "2 slots, 1 free, enough false",
		"containers: [{name: c, resources: {limits: {example.com/gpu: 1}}}]":     "0 slots, 0 free, enough false",
		"{containers: [{name: c}], tolerations: [{key: gpu, operator: Exists}]}": "90 slots, 2 free, enough true",
	} {
		c := judge(t, pool, "nodes: 2", spec).Capacity()
		if got := fmt.Sprintf("%d slots, %d free, enough %v", c.Slots, c.Free, c.Enough); got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}

func TestAnOutageMakesNoMisfit(t *testing.T) {
	pool := poolAt(0, 0, 0)
	pool.Nodes["n0"].Spec.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
	pool.Nodes["n1"].Usable, pool.Nodes["n1"].Spec.Taints = false, []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}
	for placement, want := range map[string]string{"nodes: 2": "", "nodes: 3": "node(s) have the untolerated taint gpu", "nodes: 4": ""} {
		if got := judge(t, pool, placement, "").Misfit(); got != want {
			t.Errorf("%s: got %q, want %q", placement, got, want)
		}
	}
}

func TestNodeGroupLabels(t *testing.T) {
	var waiting []*Member
	if got := NodeGroupLabels(waiting); len(got) != 0 {
		t.Errorf("with no pods, got %v", got)
	}
	for selector, milliCPU := range map[string]int64{
		"{disk: nvme, kubernetes.io/arch: arm64}": 900,
		"{disk: hdd, team: a}":                    800,
		"{cloud.google.com/gke-spot: x, spot: x}": 700,
		"{kubernetes.io/arch: arm64, fast: x}":    600,
		"{color: red}":                            0,
		"{color: blue}":                           49,
	} {
		waiting = append(waiting, &Member{Waiting: podWith(t, "", "nodeSelector: "+selector), Requests: Amounts{MilliCPU: milliCPU}})
	}
	if got, want := NodeGroupLabels(waiting).String(), "color=red,disk=nvme,fast=x,kubernetes.io/arch=arm64"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// hold reserves n0 for the pod's group, as a bind would.
func hold(t *testing.T, pool *Pool, placement string) (*v1alpha1.BenchNode, Reservation) {
	t.Helper()
	r, err := judge(t, pool, placement, "").Reserve("n0", "id")
	if err != nil {
		t.Fatal(err)
	}
	bench := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: "n0", Generation: 5}}
	if bench.Spec, err = r.Apply(bench); err != nil {
		t.Fatal(err)
	}
	pool.Held["n0"], pool.Nodes["n0"].Bench = bench, bench
	return bench, r
}

func TestReview(t *testing.T) {
	running := &Group{Pods: map[types.UID]*Member{"uid": {Node: "n0"}}}
	waiting := &Group{Pods: map[types.UID]*Member{"uid": {Created: now}}}
	for _, c := range []struct {
		name, nodes string
		group       *Group
		after       time.Duration
		want        Ending
	}{
		{"no pod and no Trial", "1", nil, 0, Finished},
		{"between two trials", "1", &Group{Trials: 1}, 30 * time.Minute, ""},
		{"running", "1", running, 59 * time.Minute, ""},
		{"running too long", "1", running, time.Hour, Expired},
		{"starting", "1", waiting, 59 * time.Second, ""},
		{"never started", "1", waiting, time.Minute, StartMissed},
		{"waited for a pod of its own", "1", &Group{Pods: waiting.Pods, Vacated: now.Add(time.Minute)}, 119 * time.Second, ""},
		{"still claiming", "2", waiting, time.Second, ""},
		{"half claimed", "2", waiting, claimPatience, NodeLost},
	} {
		pool := poolAt(0, 0)
		bench, _ := hold(t, pool, "group: g\nnodes: "+c.nodes)
		if c.group != nil {
			pool.Groups[GroupKey{"ns", "g"}] = c.group
		}
		if got, _ := pool.Review(bench, now.Add(c.after)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestARunIsRewrittenIfItsSettingsDiffer(t *testing.T) {
	bench, r := hold(t, poolAt(0), "")
	r.Run.Settings = v1alpha1.Settings{"sysctl.vm.swappiness": "1"}
	if spec, err := r.Apply(bench); err != nil || len(spec.Run.Settings) != 1 {
		t.Errorf("got %+v, %v", spec.Run, err)
	}
}

func TestOnlyAGroupThatCanStartGetsATurn(t *testing.T) {
	for name, spoil := range map[string]func(*Pool, *corev1.Pod){
		"":                func(*Pool, *corev1.Pod) {},
		"a pool's limit":  func(p *Pool, _ *corev1.Pod) { p.Limits.NodesPerPool = 1 },
		"its own limit":   func(p *Pool, _ *corev1.Pod) { p.Limits.NodesPerNamespace = 1 },
		"scheduling gate": func(_ *Pool, pod *corev1.Pod) { pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "queue"}} },
		"two small pools": func(p *Pool, _ *corev1.Pod) {
			node := p.Nodes["n1"]
			node.Labels[v1alpha1.LabelPool] = "other"
			node.SetObject(node.Node)
		},
	} {
		pool, pod, key := poolAt(0, 0), podWith(t, "{group: large, nodes: 2}", ""), GroupKey{"ns", "large"}
		hold(t, pool, "")
		pool.Groups[key] = &Group{Pods: map[types.UID]*Member{"uid": {Group: key, Waiting: pod}}}
		spoil(pool, pod)
		if turn := pool.NextTurn("n0", now); (turn != nil) != (name == "") {
			t.Errorf("with %q, the turn is %v", name, turn)
		}
		if enough := judge(t, pool, "nodes: 2", "").Capacity().Enough; enough != (name == "" || name == "scheduling gate") {
			t.Errorf("with %q, enough is %v", name, enough)
		}
	}
}

func TestOnlyAnAgentDropsCaches(t *testing.T) {
	pool := poolAt(0)
	pool.Profiles["cold"] = &v1alpha1.TuningProfile{Spec: v1alpha1.TuningProfileSpec{NodeTuning: v1alpha1.NodeTuning{DropCaches: true}}}
	for backend, want := range map[v1alpha1.Backend]Refusal{v1alpha1.BackendAgent: {}, v1alpha1.BackendNodeTuningOperator: noBackend} {
		pool.Nodes["n0"].Bench = &v1alpha1.BenchNode{Status: v1alpha1.BenchNodeStatus{Backend: backend, Heartbeat: &metav1.Time{Time: now}}}
		if got := judge(t, pool, "profile: cold", "").Filter("n0"); got != want {
			t.Errorf("%s: got %v", backend, got)
		}
	}
}

func TestReadyCountsOnlyForThisRunGenerationAndBoot(t *testing.T) {
	for name, spoil := range map[string]func(*v1alpha1.BenchNode){
		"":                   func(*v1alpha1.BenchNode) {},
		"another run":        func(b *v1alpha1.BenchNode) { b.Status.Run.ID = "earlier" },
		"an old generation":  func(b *v1alpha1.BenchNode) { b.Status.ObservedGeneration-- },
		"another boot":       func(b *v1alpha1.BenchNode) { b.Status.BootID = "earlier" },
		"a release underway": func(b *v1alpha1.BenchNode) { b.Spec.Hold.Releasing = true },
		"other settings":     func(b *v1alpha1.BenchNode) { b.Spec.Run.DropCaches = true },
		"another hold":       func(b *v1alpha1.BenchNode) { b.Spec.Hold.ID = "later" },
	} {
		pool := poolAt(0)
		pool.Nodes["n0"].Status.NodeInfo.BootID = "boot"
		bench, r := hold(t, pool, "")
		bench.Status = v1alpha1.BenchNodeStatus{
			Backend: v1alpha1.BackendAgent, Heartbeat: &metav1.Time{Time: now}, ObservedGeneration: 5, BootID: "boot",
			Run: &v1alpha1.RunStatus{ID: r.Run.ID, Phase: v1alpha1.RunReady},
		}
		spoil(bench)
		if hitch := r.Check(pool.Nodes["n0"].Node, bench, now); (hitch == nil) != (name == "") {
			t.Errorf("with %q, got %v", name, hitch)
		}
	}
}

func TestATunedNodeIsFreedOnlyOnItsBackendsWord(t *testing.T) {
	bench, _ := hold(t, poolAt(0), "")
	bench.Spec.Hold.Releasing, bench.Spec.Run = true, nil
	if !Restored(bench, now) {
		t.Error("a node that was never tuned waits for an agent that it does not have")
	}
	if bench.Spec.Hold.Tuned = true; Restored(bench, now) {
		t.Error("a tuned node counts as restored because its agent is silent")
	}
	bench.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionRestored, Status: metav1.ConditionTrue}}
	for phase, want := range map[v1alpha1.RunPhase]bool{v1alpha1.RunPreparing: false, v1alpha1.RunInterrupted: true, v1alpha1.RunClosed: true} {
		if bench.Status.Run = (&v1alpha1.RunStatus{Phase: phase}); Restored(bench, now) != want {
			t.Errorf("an agent left a run %s and the node as found, and restored is %v", phase, !want)
		}
	}
	bench.Status = v1alpha1.BenchNodeStatus{}
	if bench.Status.ObservedGeneration = bench.Generation; !Restored(bench, now) {
		t.Error("the agent's word does not count")
	}
}
