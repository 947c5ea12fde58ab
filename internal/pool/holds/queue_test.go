package holds

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/pooltest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// addWaiter adds the pod NAMESPACE/NAME, in the group NAME. It is younger than those before it.
func addWaiter(t *testing.T, pool *placement.Pool, key, annotation string) *corev1.Pod {
	namespace, name, _ := strings.Cut(key, "/")
	pod := pooltest.Pod(t, "group: "+name+"\n"+annotation, "")
	pod.Namespace = namespace
	pod.Name = name
	pod.UID = types.UID(key)
	pod.CreationTimestamp = metav1.NewTime(now.Add(time.Duration(len(pool.Groups)) * time.Second))
	member := placement.NewMember(pod)
	pool.Groups[member.Group] = &placement.Group{Pods: map[types.UID]*placement.Member{pod.UID: member}}
	return pod
}

func addGated(t *testing.T, pool *placement.Pool, key, annotation string) {
	pod := addWaiter(t, pool, key, annotation)
	pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{QueueGate()}
}

func setSpec(pool *placement.Pool, node string, spec v1alpha1.BenchNodeSpec) {
	bench := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: node}, Spec: spec}
	pool.Held[node] = bench
	pool.Nodes[node].Bench = bench
}

func holdFor(pool *placement.Pool, namespace string, nodes ...string) {
	for _, node := range nodes {
		setSpec(pool, node, v1alpha1.BenchNodeSpec{Hold: &v1alpha1.Hold{Namespace: namespace, Group: "holder", Nodes: 1}})
	}
}

// wantNominated frees the nodes one after another, and checks the group that each is kept for.
func wantNominated(t *testing.T, pool *placement.Pool, nodes []string, want ...string) {
	t.Helper()
	var got []string
	for _, node := range nodes {
		next := Nominate(pool, node, now)
		setSpec(pool, node, v1alpha1.BenchNodeSpec{Next: next})
		got = append(got, placement.Nominee(next).String())
	}
	if !slices.Equal(got, want) {
		t.Errorf("nominated %v, want %v", got, want)
	}
}

func TestAFreedNodeGoesToTheNamespaceThatHoldsLeast(t *testing.T) {
	pool := pooltest.Pool(0, 0, 0, 0, 0, 0, 0)
	holdFor(pool, "flood", "n0", "n1", "n2", "n3")
	// Nodes of another pool do not count.
	for _, node := range []string{"n4", "n5", "n6"} {
		holdFor(pool, "small", node)
		pooltest.EditNode(pool, node, func(node *corev1.Node) { node.Labels[v1alpha1.LabelPool] = "other" })
	}
	for _, key := range []string{"flood/f", "flood/e", "flood/d", "small/c", "small/b", "small/a"} {
		addGated(t, pool, key, "")
	}
	wantNominated(t, pool, []string{"n0", "n1", "n2", "n3"}, "small/c", "small/b", "flood/f", "flood/e")
}

func TestAGroupThatIsCollectingNodesGetsThemAll(t *testing.T) {
	pool := pooltest.Pool(0, 0, 0, 0)
	holdFor(pool, "flood", "n0", "n1", "n2", "n3")
	addWaiter(t, pool, "flood/a", "")
	addWaiter(t, pool, "team/large", "nodes: 4")
	wantNominated(t, pool, []string{"n0", "n1", "n2", "n3"}, "team/large", "team/large", "team/large", "team/large")
}

func TestOnlyAPodInALongQueueForHeldNodesIsGated(t *testing.T) {
	const elsewhere = "nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: Exists}]}]"
	for name, c := range map[string]struct {
		fewer                   int
		free                    bool
		rivals, placement, spec string
		want                    bool
	}{
		"a long queue":              {want: true},
		"a short queue":             {fewer: 1},
		"a queue for other nodes":   {rivals: elsewhere},
		"a free node":               {free: true},
		"no matching node":          {placement: elsewhere},
		"no node with room":         {spec: "containers: [{name: c, resources: {requests: {cpu: 11}}}]"},
		"its group holds the nodes": {placement: "group: holder"},
		"another gate":              {spec: "schedulingGates: [{name: other}]"},
	} {
		pool := pooltest.Pool(0, 0)
		holdFor(pool, "ns", "n0")
		if !c.free {
			holdFor(pool, "other", "n1")
		}
		for i := range maxUngatedGroups - c.fewer {
			addWaiter(t, pool, fmt.Sprint("ns/rival", i), c.rivals)
		}
		if got := NeedsGate(pool, pooltest.Pod(t, c.placement, c.spec), now); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func wantDue(t *testing.T, waker *Waker, pool *placement.Pool, after time.Duration, want ...string) {
	t.Helper()
	var got []string
	for _, member := range waker.StartPass(pool, now.Add(after)) {
		if waker.IsDue(pool, member, now.Add(after)) {
			got = append(got, member.Group.String())
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("after %v, %v are due, want %v", after, got, want)
	}
}

func TestOneGatedPodIsWokenForEachFreeNode(t *testing.T) {
	pool := pooltest.Pool(0, 0, 0)
	holdFor(pool, "flood", "n0", "n1", "n2")
	for _, key := range []string{"flood/c", "flood/b", "flood/a", "small/a"} {
		addGated(t, pool, key, "")
	}
	waker := NewWaker(maphash.MakeSeed())
	wantDue(t, waker, pool, 0)

	setSpec(pool, "n0", v1alpha1.BenchNodeSpec{Next: Nominate(pool, "n0", now)})
	wantDue(t, waker, pool, 0, "small/a")

	setSpec(pool, "n0", v1alpha1.BenchNodeSpec{})
	setSpec(pool, "n1", v1alpha1.BenchNodeSpec{})
	wantDue(t, waker, pool, 0, "small/a", "flood/c")
}

func TestAPodThatTheSchedulerRefusesDoesNotBlockTheGatedOnes(t *testing.T) {
	pool := pooltest.Pool(0)
	stuck := addWaiter(t, pool, "ns/stuck", "")
	stuck.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable}}
	addGated(t, pool, "ns/next", "")
	addGated(t, pool, "ns/last", "")
	waker := NewWaker(maphash.MakeSeed())
	wantDue(t, waker, pool, 0, "ns/stuck")
	wantDue(t, waker, pool, offerTimeout-time.Second)
	wantDue(t, waker, pool, offerTimeout, "ns/next")
}

func TestAGatedPodIsWokenOnceItWaitsForNoHold(t *testing.T) {
	pool := pooltest.Pool(0)
	holdFor(pool, "ns", "n0")
	addGated(t, pool, "ns/holder", "")
	addGated(t, pool, "ns/broken", "profile: deleted")
	addGated(t, pool, "ns/waits", "")
	waker := NewWaker(maphash.MakeSeed())
	wantDue(t, waker, pool, 0, "ns/holder", "ns/broken")

	pooltest.EditNode(pool, "n0", func(node *corev1.Node) { node.Spec.Unschedulable = true })
	wantDue(t, waker, pool, 0, "ns/holder", "ns/broken", "ns/waits")
}

func TestTheQueueKeepsItsOrderWhenALimitLeavesNodesFree(t *testing.T) {
	for _, limits := range []placement.Limits{{NodesPerPool: 1}, {NodesPerNamespace: 1}} {
		pool := pooltest.Pool(0, 0, 0)
		pool.Limits = limits
		holdFor(pool, "ns", "n0")
		addGated(t, pool, "ns/first", "")
		addGated(t, pool, "ns/second", "")
		wantNominated(t, pool, []string{"n0"}, "ns/first")
		wantDue(t, NewWaker(maphash.MakeSeed()), pool, 0, "ns/first")
	}
}
