package placement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/pooltest"
	"github.com/quietbench/quietbench/internal/pool/profiles"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func classesOf(e *placement.Evaluator) string {
	var names []string
	for _, explanation := range e.Explain() {
		names = append(names, string(explanation.Class))
	}
	return strings.Join(names, " ")
}

func profileWith(tuning v1alpha1.NodeTuning) *v1alpha1.TuningProfile {
	return &v1alpha1.TuningProfile{Spec: v1alpha1.TuningProfileSpec{NodeTuning: tuning}}
}

func cordon(node *corev1.Node) {
	node.Spec.Unschedulable = true
	node.Spec.Taints = []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}
}

func taintGPU(node *corev1.Node) {
	node.Spec.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
}

func TestClasses(t *testing.T) {
	const deviation = "{deviation: true, low: {cpu: 5}, high: {cpu: 5}}"
	for name, c := range map[string]struct {
		utilization string
		requested   []int64
		want        string
	}{
		"deviation": {
			utilization: deviation, requested: []int64{10, 48, 52, 50, 90}, want: "Quiet Moderate Moderate Moderate Busy",
		},
		"an idle pool is quiet": {utilization: deviation, requested: []int64{0, 0}, want: "Quiet Quiet"},
		"limits are inclusive": {
			utilization: "{}", requested: []int64{20, 21, 50, 51}, want: "Quiet Moderate Moderate Busy",
		},
		"a resource that is lacking is at 0": {
			utilization: "{low: {example.com/gpu: 0}}", requested: []int64{90}, want: "Quiet",
		},
		"busy in one resource outweighs quiet in another": {
			utilization: "{low: {pods: 50}, high: {cpu: 50}}", requested: []int64{90}, want: "Busy",
		},
		"no sample": {utilization: "{source: Metrics}", requested: []int64{0}, want: "Unknown"},
	} {
		e := pooltest.Evaluator(t, pooltest.Pool(c.requested...), "utilization: "+c.utilization, "")
		if got := classesOf(e); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestStaleUsageIsRefused(t *testing.T) {
	pool := pooltest.Pool(0, 0)
	idle := v1alpha1.Percentages{"cpu": 1}
	pool.Nodes["n0"].Prometheus = placement.Sample{Percent: idle, Expires: pooltest.Now.Add(time.Second)}
	pool.Nodes["n1"].Prometheus = placement.Sample{Percent: idle, Expires: pooltest.Now}
	e := pooltest.Evaluator(t, pool, "utilization: {source: Prometheus}", "")
	if got := e.Filter("n0"); got.Refused() {
		t.Errorf("with a fresh sample, got %v", got)
	}
	if got := e.Filter("n1"); got.Code != "UnknownUsage" {
		t.Errorf("with a stale sample, got %v", got)
	}
}

func TestAGroupsOwnPodsDoNotMakeItsNodeBusy(t *testing.T) {
	pool := pooltest.Pool(90)
	pool.Groups[placement.GroupKey{Namespace: "ns", Name: "mine"}] = &placement.Group{
		Pods: map[types.UID]*placement.Member{"other": {Node: "n0", Requests: placement.Amounts{MilliCPU: 8000}}},
	}
	for group, want := range map[string]string{"mine": "Quiet", "theirs": "Busy"} {
		if got := classesOf(pooltest.Evaluator(t, pool, "group: "+group, "")); got != want {
			t.Errorf("to the group %s the node is %s, want %s", group, got, want)
		}
	}
}

func TestRequestsAreCountedAsTheSchedulerDoes(t *testing.T) {
	pod := pooltest.Pod(t, "", `
overhead: {cpu: 10m}
initContainers:
- {name: sidecar, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 5}}}
- {name: setup, resources: {requests: {cpu: 2}}}
containers: [{name: main, resources: {requests: {cpu: 1, memory: 7, quietbench.dev/slot: 1}}}]`)
	if got := placement.RequestsOf(pod); got.MilliCPU != 2110 || got.Memory != 12 || got.Pods != 1 || got.Other != nil {
		t.Errorf("got %+v", got)
	}
}

func TestScores(t *testing.T) {
	pool := pooltest.Pool(10, 10, 11, 40, 0)
	pool.Profiles["fast"] = &v1alpha1.TuningProfile{}
	pool.Nodes["n1"].SetBench(&v1alpha1.BenchNode{Status: v1alpha1.BenchNodeStatus{ActiveProfile: "fast"}})
	pool.Nodes["n4"].Claimant = placement.GroupKey{Namespace: "ns", Name: "faster"}
	got := pooltest.Evaluator(t, pool, "profile: fast", "").Scores([]string{"n0", "n1", "n2", "n3", "n4", "gone"})
	if !slices.Equal(got, []int64{9, 10, 8, 1, 0, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestBadRequests(t *testing.T) {
	catalog := profiles.NewCatalog()
	catalog.Spaces["vm"] = &v1alpha1.SearchSpace{Spec: v1alpha1.SearchSpaceSpec{
		Knobs: []v1alpha1.Knob{{Name: "sysctl.vm.swappiness", Min: "0", Max: "60"}},
	}}
	catalog.Profiles["net"] = profileWith(v1alpha1.NodeTuning{
		Settings: v1alpha1.Settings{"sysctl.net.ipv4.tcp_rmem": "1 2 3"},
	})
	for annotation, want := range map[string]string{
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
		_, err := placement.ParseRequest(pooltest.Pod(t, annotation, ""), catalog)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", annotation, err, want)
		}
	}
}

func TestNewRequestNeedsNoAnnotation(t *testing.T) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "ns"}}
	request, err := placement.NewRequest(pod, v1alpha1.Placement{Group: "g", Nodes: 2}, profiles.Catalog{})
	if err != nil {
		t.Fatal(err)
	}
	if request.Nodes != 2 || request.Group.String() != "ns/g" {
		t.Errorf("got %d nodes for the group %s", request.Nodes, request.Group)
	}
}

func TestCapacity(t *testing.T) {
	pool := pooltest.Pool(0, 70, 0, 0)
	pooltest.EditNode(pool, "n2", func(node *corev1.Node) { node.Status.Conditions = nil })
	pooltest.EditNode(pool, "n3", taintGPU)
	for spec, want := range map[string]string{
		"containers: [{name: c, resources: {limits: {cpu: 3}}}]":                 "4 slots, 1 free, enough true",
		"containers: [{name: c, resources: {requests: {cpu: 4}}}]":               "2 slots, 1 free, enough false",
		"containers: [{name: c, resources: {limits: {example.com/gpu: 1}}}]":     "0 slots, 0 free, enough false",
		"{containers: [{name: c}], tolerations: [{key: gpu, operator: Exists}]}": "90 slots, 2 free, enough true",
	} {
		c := pooltest.Evaluator(t, pool, "nodes: 2", spec).Capacity()
		if got := fmt.Sprintf("%d slots, %d free, enough %v", c.Slots, c.Free, c.Enough); got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}

func TestAnOutageDoesNotMakeAPodUnschedulable(t *testing.T) {
	pool := pooltest.Pool(0, 0, 0)
	pooltest.EditNode(pool, "n0", taintGPU)
	pooltest.EditNode(pool, "n1", cordon)
	for annotation, want := range map[string]string{
		"nodes: 2": "",
		"nodes: 3": "node(s) have the untolerated taint gpu",
		"nodes: 4": "",
	} {
		if got := pooltest.Evaluator(t, pool, annotation, "").UnschedulableReason(); got != want {
			t.Errorf("%s: got %q, want %q", annotation, got, want)
		}
	}
}

func TestNodeGroupLabels(t *testing.T) {
	var waiting []*placement.Member
	if got := placement.NodeGroupLabels(waiting); len(got) != 0 {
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
		member := placement.NewMember(pooltest.Pod(t, "", "nodeSelector: "+selector))
		member.Requests.MilliCPU = milliCPU
		waiting = append(waiting, member)
	}
	const want = "color=red,disk=nvme,fast=x,kubernetes.io/arch=arm64"
	if got := placement.NodeGroupLabels(waiting).String(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyAnAgentDropsCaches(t *testing.T) {
	pool := pooltest.Pool(0)
	pool.Profiles["cold"] = profileWith(v1alpha1.NodeTuning{DropCaches: true})
	for backend, want := range map[v1alpha1.Backend]placement.Refusal{
		v1alpha1.BackendAgent: {},
		v1alpha1.BackendNodeTuningOperator: {
			Code: "NoBackend", Text: "node(s) have no running quietbench agent to apply the settings",
		},
	} {
		pool.Nodes["n0"].Bench = &v1alpha1.BenchNode{
			Status: v1alpha1.BenchNodeStatus{Backend: backend, Heartbeat: &metav1.Time{Time: pooltest.Now}},
		}
		if got := pooltest.Evaluator(t, pool, "profile: cold", "").Filter("n0"); got != want {
			t.Errorf("%s: got %v", backend, got)
		}
	}
}

func TestAnAvoidedNodeIsTheLastChoice(t *testing.T) {
	e := pooltest.Evaluator(t, pooltest.Pool(0, 10, 20), "{avoidNodes: [n0], nodes: 2}", "")
	scores := e.Scores([]string{"n0", "n1", "n2"})
	if scores[0] >= scores[2] || e.Filter("n0").Refused() {
		t.Errorf("the scores are %v, and n0 gets %+v", scores, e.Filter("n0"))
	}
	if r, err := e.Reserve("n1", "hold"); err != nil || !slices.Equal(r.Nodes, []string{"n1", "n2"}) {
		t.Errorf("the group gets %v (%v)", r.Nodes, err)
	}
}

func TestANewNodeWaitsForItsAgent(t *testing.T) {
	for name, c := range map[string]struct {
		wait, age time.Duration
		backend   v1alpha1.Backend
		want      string
	}{
		"no report yet":           {wait: time.Minute, age: 59 * time.Second, want: "AwaitsAgent"},
		"the wait is over":        {wait: time.Minute, age: time.Minute},
		"the agent has reported":  {wait: time.Minute, backend: v1alpha1.BackendAgent},
		"the operator's back end": {wait: time.Minute, backend: v1alpha1.BackendNodeTuningOperator},
		"no agents are installed": {age: -time.Second},
	} {
		pool := pooltest.Pool(0)
		pool.Limits.AgentWait = c.wait
		pool.Nodes["n0"].Joined = pooltest.Now.Add(-c.age)
		pool.Nodes["n0"].Bench = &v1alpha1.BenchNode{
			Status: v1alpha1.BenchNodeStatus{Backend: c.backend, Heartbeat: &metav1.Time{Time: pooltest.Now}},
		}
		if got := pooltest.Evaluator(t, pool, "", "").Filter("n0").Code; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnOldKubeletTakesTCPBuffersOnlyOnTheNodesNetwork(t *testing.T) {
	const ownNetwork = "securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: 1 2 3}]}"
	for _, c := range []struct {
		kubelet, pod string
		refused      bool
	}{
		{kubelet: "v1.31.7-eks-0a21954", pod: ownNetwork, refused: true},
		{kubelet: "v1.31.7-eks-0a21954", pod: "hostNetwork: true"},
		{kubelet: "v1.32.0", pod: ownNetwork},
	} {
		pool := pooltest.Pool(0)
		pool.Profiles["net"] = profileWith(v1alpha1.NodeTuning{Settings: v1alpha1.Settings{"sysctl.net.ipv4.tcp_rmem": "1 2 3"}})
		pooltest.EditNode(pool, "n0", func(node *corev1.Node) { node.Status.NodeInfo.KubeletVersion = c.kubelet })
		if got := pooltest.Evaluator(t, pool, "profile: net", c.pod).Filter("n0"); (got.Code == "OldKubelet") != c.refused {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestTheCauseOfNoiseIsNamedForAFewNodes(t *testing.T) {
	for nodes, want := range map[int]string{3: "from service hog.service", 4: "kubectl describe benchnodes"} {
		pool := pooltest.Pool(make([]int64, nodes)...)
		for _, node := range pool.Nodes {
			node.Bench = &v1alpha1.BenchNode{Status: v1alpha1.BenchNodeStatus{
				Backend: v1alpha1.BackendAgent, Heartbeat: new(metav1.NewTime(pooltest.Now)),
				Conditions: []metav1.Condition{
					{Type: v1alpha1.ConditionQuiet, Status: metav1.ConditionFalse, Message: "from service hog.service"},
				},
			}}
		}
		evaluator := pooltest.Evaluator(t, pool, "", "")
		filtered, explained := evaluator.Filter("n0").Text, evaluator.Explain()[0].Refusal
		if !strings.Contains(filtered, want) || !strings.Contains(explained, "hog.service") {
			t.Errorf("with %d nodes, the filter says %q and explain %q", nodes, filtered, explained)
		}
	}
}

func TestSetBenchChangesNoDecision(t *testing.T) {
	heartbeat := new(metav1.NewTime(pooltest.Now))
	condition := func(kind, reason string) []metav1.Condition {
		return []metav1.Condition{{Type: kind, Status: metav1.ConditionFalse, Reason: reason}}
	}
	for name, change := range map[string]func(*v1alpha1.BenchNode){
		"free":    func(*v1alpha1.BenchNode) {},
		"held":    func(b *v1alpha1.BenchNode) { b.Spec.Hold = &v1alpha1.Hold{Group: "other"} },
		"deleted": func(b *v1alpha1.BenchNode) { b.DeletionTimestamp = heartbeat },
		"kept": func(b *v1alpha1.BenchNode) {
			b.Spec.Next = &v1alpha1.Turn{Group: "other", Until: metav1.NewMicroTime(pooltest.Now.Add(time.Hour))}
		},
		"noisy": func(b *v1alpha1.BenchNode) { b.Status.Conditions = condition(v1alpha1.ConditionQuiet, "Noisy") },
		"not restored": func(b *v1alpha1.BenchNode) {
			b.Status.Conditions = condition(v1alpha1.ConditionRestored, v1alpha1.ReasonRestoreFailed)
		},
	} {
		bench := &v1alpha1.BenchNode{Status: v1alpha1.BenchNodeStatus{Backend: v1alpha1.BackendAgent, Heartbeat: heartbeat}}
		change(bench)
		pool := pooltest.Pool(0)
		pool.Nodes["n0"].SetBench(bench)
		if got := pooltest.Evaluator(t, pool, "", "").Filter("n0"); got.Refused() == (name == "free") {
			t.Errorf("%s: the refusal is %+v", name, got)
		}
	}
}
