package holds

import (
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
		"half claimed":                {nodes: "2", group: waiting, after: claimTimeout, want: NodeLost},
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
