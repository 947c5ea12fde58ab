package holds

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/pooltest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var now = pooltest.Now

// reserve gives n0 to a pod with this placement, as a bind would.
func reserve(t *testing.T, pool *placement.Pool, annotation string) (*v1alpha1.BenchNode, placement.Reservation) {
	t.Helper()
	r, err := pooltest.Evaluator(t, pool, annotation, "").Reserve("n0", "id")
	if err != nil {
		t.Fatal(err)
	}
	bench := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: "n0", Generation: 5}}
	if bench.Spec, err = Apply(r, bench); err != nil {
		t.Fatal(err)
	}
	pool.Held["n0"] = bench
	pool.Nodes["n0"].Bench = bench
	return bench, r
}

func TestReview(t *testing.T) {
	running := &placement.Group{Pods: map[types.UID]*placement.Member{"uid": {Node: "n0"}}}
	waiting := &placement.Group{Pods: map[types.UID]*placement.Member{"uid": {Created: now}}}
	vacated := &placement.Group{Pods: waiting.Pods, Vacated: now.Add(time.Minute)}
	for name, c := range map[string]struct {
		nodes string
		group *placement.Group
		after time.Duration
		want  EndReason
	}{
		"no pod and no Trial":         {nodes: "1", want: Finished},
		"between two trials":          {nodes: "1", group: &placement.Group{Trials: 1}, after: 30 * time.Minute},
		"running":                     {nodes: "1", group: running, after: 59 * time.Minute},
		"running too long":            {nodes: "1", group: running, after: time.Hour, want: Expired},
		"starting":                    {nodes: "1", group: waiting, after: 59 * time.Second},
		"never started":               {nodes: "1", group: waiting, after: time.Minute, want: StartMissed},
		"waited for a pod of its own": {nodes: "1", group: vacated, after: 119 * time.Second},
		"still claiming":              {nodes: "2", group: waiting, after: time.Second},
		"half claimed":                {nodes: "2", group: waiting, after: 6 * time.Second, want: NodeLost},
	} {
		pool := pooltest.Pool(0, 0)
		bench, _ := reserve(t, pool, "group: g\nnodes: "+c.nodes)
		if c.group != nil {
			pool.Groups[placement.Holder(bench.Spec.Hold)] = c.group
		}
		if got, _ := Review(pool, bench, now.Add(c.after)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestARunIsRewrittenIfItsSettingsDiffer(t *testing.T) {
	bench, r := reserve(t, pooltest.Pool(0), "")
	r.Run.Settings = v1alpha1.Settings{"sysctl.vm.swappiness": "1"}
	if spec, err := Apply(r, bench); err != nil || len(spec.Run.Settings) != 1 {
		t.Errorf("got %+v, %v", spec.Run, err)
	}
}

func TestTheNodeGetsANamespacedSettingOnceAPodSharesItsNamespace(t *testing.T) {
	const name = "sysctl.net.ipv4.tcp_rmem"
	const ownNetwork = "securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: 1 2 3}]}"
	pool := pooltest.Pool(0)
	profile := &v1alpha1.TuningProfile{}
	profile.Spec.Settings = v1alpha1.Settings{name: "1 2 3"}
	pool.Profiles["net"] = profile
	bench := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: "n0"}}
	bench.Status = v1alpha1.BenchNodeStatus{Backend: v1alpha1.BackendAgent, Heartbeat: new(metav1.NewTime(now))}
	pool.Nodes["n0"].Bench = bench
	for _, step := range []struct {
		pod  string
		want []string
	}{{pod: ownNetwork, want: []string{name}}, {pod: "hostNetwork: true"}, {pod: ownNetwork}} {
		r, err := pooltest.Evaluator(t, pool, "profile: net", step.pod).Reserve("n0", "id")
		if err != nil {
			t.Fatal(err)
		}
		if bench.Spec, err = Apply(r, bench); err != nil || !slices.Equal(bench.Spec.Run.PodSettings, step.want) {
			t.Fatalf("after %s: got %+v, %v", step.pod, bench.Spec.Run, err)
		}
		pool.Held["n0"] = bench
	}
}

func TestNodesThatShareAKernel(t *testing.T) {
	const tuned, untuned = "tunesMachine: true\n", ""
	for _, c := range []struct{ holder, asker, want string }{
		{holder: untuned, asker: untuned},
		{holder: tuned, asker: untuned, want: "KernelTaken"},
		{holder: untuned, asker: tuned, want: "KernelTaken"},
		{holder: tuned, asker: tuned, want: "KernelTaken"},
		{holder: untuned, asker: tuned + "nodes: 2\n", want: "SharedKernel"},
	} {
		pool := pooltest.Pool(0, 0, 0, 0)
		for name, bootID := range map[string]string{"n0": "laptop", "n1": "laptop", "n2": "a", "n3": "b"} {
			pooltest.EditNode(pool, name, func(node *corev1.Node) { node.Status.NodeInfo.BootID = bootID })
		}
		reserve(t, pool, c.holder+"group: holder")
		asker := pooltest.Evaluator(t, pool, c.asker+"group: asker", "")
		if got := asker.Filter("n1").Code; got != c.want || asker.Filter("n2").Refused() {
			t.Errorf("%+v: got %q, and %+v for a node with its own kernel", c, got, asker.Filter("n2"))
		}
	}
}

func TestOnlyAGroupThatCanStartIsNominated(t *testing.T) {
	for name, c := range map[string]struct {
		limits                    placement.Limits
		gates                     []corev1.PodSchedulingGate
		secondNodeElsewhere       bool
		wantNominated, wantEnough bool
	}{
		"nothing in the way":  {wantNominated: true, wantEnough: true},
		"a pool's limit":      {limits: placement.Limits{NodesPerPool: 1}},
		"a namespace's limit": {limits: placement.Limits{NodesPerNamespace: 1}},
		"a scheduling gate":   {gates: []corev1.PodSchedulingGate{{Name: "queue"}}, wantEnough: true},
		"two small pools":     {secondNodeElsewhere: true},
	} {
		pool := pooltest.Pool(0, 0)
		reserve(t, pool, "")
		pool.Limits = c.limits
		if c.secondNodeElsewhere {
			pooltest.EditNode(pool, "n1", func(node *corev1.Node) { node.Labels[v1alpha1.LabelPool] = "other" })
		}
		pod := pooltest.Pod(t, "{group: large, nodes: 2}", "")
		pod.Spec.SchedulingGates = c.gates
		member := placement.NewMember(pod)
		pool.Groups[member.Group] = &placement.Group{Pods: map[types.UID]*placement.Member{pod.UID: member}}

		if next := Nominate(pool, "n0", now); (next != nil) != c.wantNominated {
			t.Errorf("%s: nominated %v", name, next)
		}
		if enough := pooltest.Evaluator(t, pool, "nodes: 2", "").Capacity().Enough; enough != c.wantEnough {
			t.Errorf("%s: enough is %v", name, enough)
		}
	}
}

func TestReadyCountsOnlyForThisRunGenerationAndBoot(t *testing.T) {
	for name, edit := range map[string]func(*v1alpha1.BenchNode){
		"no change":          func(*v1alpha1.BenchNode) {},
		"another run":        func(b *v1alpha1.BenchNode) { b.Status.Run.ID = "earlier" },
		"an old generation":  func(b *v1alpha1.BenchNode) { b.Status.ObservedGeneration-- },
		"another boot":       func(b *v1alpha1.BenchNode) { b.Status.BootID = "earlier" },
		"a release underway": func(b *v1alpha1.BenchNode) { b.Spec.Hold.Releasing = true },
		"other settings":     func(b *v1alpha1.BenchNode) { b.Spec.Run.DropCaches = true },
		"another hold":       func(b *v1alpha1.BenchNode) { b.Spec.Hold.ID = "later" },
	} {
		pool := pooltest.Pool(0)
		pooltest.EditNode(pool, "n0", func(node *corev1.Node) { node.Status.NodeInfo.BootID = "boot" })
		bench, r := reserve(t, pool, "")
		bench.Status = v1alpha1.BenchNodeStatus{
			Backend: v1alpha1.BackendAgent, Heartbeat: &metav1.Time{Time: now}, ObservedGeneration: 5, BootID: "boot",
			Run: &v1alpha1.RunStatus{ID: r.Run.ID, Phase: v1alpha1.RunReady},
		}
		edit(bench)
		wantReady := name == "no change"
		if notReady := CheckReady(r, pool.Nodes["n0"].Node, bench, now); (notReady == nil) != wantReady {
			t.Errorf("with %s, got %v", name, notReady)
		}
	}
}

func TestARunningGroupLetsGoOnlyIfALaterPodCanNeverJoin(t *testing.T) {
	for name, c := range map[string]struct {
		role, spec string
		requested  int64
		trials     int
		after      time.Duration
		want       EndReason
	}{
		"refused for a volume":     {role: "client", after: time.Minute, want: StartMissed},
		"within the deadline":      {role: "client", after: 59 * time.Second},
		"the planner's to end":     {role: "client", after: time.Minute, trials: 1},
		"behind a pod of its kind": {after: time.Minute},
		"waiting for room": {
			role: "client", spec: "containers: [{name: c, resources: {requests: {cpu: 6}}}]", requested: 6000,
			after: time.Minute,
		},
		"a device is lacking": {
			role: "client", spec: "containers: [{name: c, resources: {limits: {example.com/gpu: 1}}}]",
			after: time.Minute, want: StartMissed,
		},
	} {
		pool := pooltest.Pool(0)
		bench, _ := reserve(t, pool, "group: g")
		pool.Nodes["n0"].Requested.MilliCPU = c.requested
		later := pooltest.Pod(t, "group: g", c.spec)
		later.UID = "later"
		later.Labels[v1alpha1.LabelRole] = c.role
		later.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable}}
		pool.Groups[placement.Holder(bench.Spec.Hold)] = &placement.Group{
			Pods:   map[types.UID]*placement.Member{"uid": {Node: "n0"}, "later": placement.NewMember(later)},
			Trials: c.trials,
		}
		if got, _ := Review(pool, bench, now.Add(c.after)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestANodeInAnotherZoneDoesNotCountAsKeptForAGroup(t *testing.T) {
	pool := pooltest.Pool(0, 0, 0, 0)
	for name, zone := range map[string]string{"n0": "a", "n1": "a", "n2": "b", "n3": "b"} {
		pooltest.EditNode(pool, name, func(node *corev1.Node) { node.Labels[corev1.LabelTopologyZone] = zone })
	}
	member := placement.NewMember(pooltest.Pod(t, "{group: large, nodes: 2}", ""))
	pool.Groups[member.Group] = &placement.Group{Pods: map[types.UID]*placement.Member{"uid": member}}
	for _, name := range []string{"n0", "n2", "n1"} {
		next := Nominate(pool, name, now)
		if next == nil {
			t.Fatalf("%s is not kept for the group", name)
		}
		pool.Held[name] = &v1alpha1.BenchNode{Spec: v1alpha1.BenchNodeSpec{Next: next}}
	}
}

func TestAQueuedGroupKeepsItsNodeUnlessAnotherWantsIt(t *testing.T) {
	for name, c := range map[string]struct {
		wanted bool
		after  time.Duration
		want   EndReason
	}{
		"nobody waits":        {after: 30 * time.Minute},
		"within the deadline": {wanted: true, after: 59 * time.Second},
		"another pod waits":   {wanted: true, after: time.Minute, want: StartMissed},
	} {
		pool := pooltest.Pool(0)
		bench, _ := reserve(t, pool, "group: g")
		pool.Groups[placement.Holder(bench.Spec.Hold)] = &placement.Group{Trials: 1, Queued: 1}
		if c.wanted {
			member := placement.NewMember(pooltest.Pod(t, "group: admitted", ""))
			pool.Groups[member.Group] = &placement.Group{Pods: map[types.UID]*placement.Member{"other": member}}
		}
		if got, _ := Review(pool, bench, now.Add(c.after)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestALargeGroupHasLongerToClaimItsNodes(t *testing.T) {
	pool := pooltest.Pool(make([]int64, 150)...)
	bench, _ := reserve(t, pool, "{group: g, nodes: 150}")
	pool.Groups[placement.Holder(bench.Spec.Hold)] = &placement.Group{Trials: 1}
	for after, want := range map[time.Duration]EndReason{25 * time.Second: "", 30 * time.Second: NodeLost} {
		if got, _ := Review(pool, bench, now.Add(after)); got != want {
			t.Errorf("after %v: got %q, want %q", after, got, want)
		}
	}
}

func TestOnlyTheTargetAndNodesThatWouldChangeAreWritten(t *testing.T) {
	pool := pooltest.Pool(0, 0, 0)
	bench, r := reserve(t, pool, "nodes: 3")
	pool.Held["n1"] = &v1alpha1.BenchNode{Spec: bench.Spec}
	if got := NodesToWrite(pool, r); !slices.Equal(got, []string{"n0", "n2"}) {
		t.Errorf("for the same run, got %v", got)
	}
	r.Run.ID = "next"
	if got := NodesToWrite(pool, r); !slices.Equal(got, r.Nodes) {
		t.Errorf("for a new run, got %v", got)
	}
}
