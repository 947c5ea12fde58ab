package cache

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/pooltest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

var groupG = placement.GroupKey{Namespace: "ns", Name: "g"}

// podOn returns a pod of the group g that requests 4 CPUs. It waits if node is empty.
func podOn(t *testing.T, node string) *corev1.Pod {
	pod := pooltest.Pod(t, "group: g", "containers: [{name: main, resources: {requests: {cpu: 4}}}]")
	pod.Spec.NodeName = node
	return pod
}

// heldNode returns a BenchNode that the group g holds.
func heldNode(name string) *v1alpha1.BenchNode {
	return &v1alpha1.BenchNode{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.BenchNodeSpec{Hold: &v1alpha1.Hold{Namespace: "ns", Group: "g"}},
	}
}

func holdingTrial() *v1alpha1.Trial {
	return &v1alpha1.Trial{ObjectMeta: metav1.ObjectMeta{
		Namespace: "ns", Name: "trial", Labels: map[string]string{v1alpha1.LabelHolding: "g"},
	}}
}

func TestObjectsMayComeAndGoInAnyOrder(t *testing.T) {
	objects := []runtime.Object{
		pooltest.Node("n0"),
		podOn(t, "n0"),
		heldNode("n0"),
		holdingTrial(),
		&v1alpha1.TuningProfile{ObjectMeta: metav1.ObjectMeta{Name: "profile"}},
		&v1alpha1.SearchSpace{ObjectMeta: metav1.ObjectMeta{Name: "space"}},
	}
	for first := range objects {
		rotated := slices.Concat(objects[first:], objects[:first])
		s := NewStore(Options{})
		for _, object := range rotated {
			s.Apply(nil, object)
		}
		if node := s.pool.Nodes["n0"]; node.Requested.MilliCPU != 4000 || node.Hold() == nil || s.pool.Held["n0"] == nil {
			t.Errorf("from %T on, the node is %+v", rotated[0], node)
		}
		if group := s.pool.Groups[groupG]; len(group.Pods) != 1 || group.Trials != 1 {
			t.Errorf("from %T on, the group is %+v", rotated[0], group)
		}
		if s.pool.Profiles["profile"] == nil || s.pool.Spaces["space"] == nil {
			t.Errorf("from %T on, the catalog is %+v", rotated[0], s.pool.Catalog)
		}

		for _, object := range rotated {
			s.Apply(object, nil)
		}
		p := s.pool
		if left := len(s.nodes) + len(p.Nodes) + len(p.Held) + len(p.Groups) + len(p.Profiles) + len(p.Spaces); left > 0 {
			t.Errorf("from %T on, %d entries are left", rotated[0], left)
		}
	}
}

func TestAPodFromWaitingToGone(t *testing.T) {
	clock := clocktesting.NewFakeClock(pooltest.Now)
	s := NewStore(Options{Clock: clock})
	s.Apply(nil, pooltest.Node("n0"))
	s.Apply(nil, holdingTrial())
	node := s.pool.Nodes["n0"]
	group := s.pool.Groups[groupG]

	s.Apply(nil, podOn(t, ""))
	if len(s.pool.Waiting()) != 1 || node.Requested.Pods != 0 {
		t.Errorf("%d pods wait, and the node has %+v", len(s.pool.Waiting()), node.Requested)
	}
	s.Apply(podOn(t, ""), podOn(t, "n0"))
	if len(s.pool.Waiting()) != 0 || node.Requested.Pods != 1 || !group.Vacated.IsZero() {
		t.Errorf("once bound, the node has %+v and the group is %+v", node.Requested, group)
	}
	clock.Step(time.Minute)
	s.Apply(podOn(t, "n0"), nil)
	if node.Requested.MilliCPU != 0 || !group.Vacated.Equal(clock.Now()) {
		t.Errorf("once gone, the node has %+v and the group is %+v", node.Requested, group)
	}
}

func TestNotifications(t *testing.T) {
	reserved := pooltest.Node("n1")
	reserved.Spec.Taints = []corev1.Taint{{Key: v1alpha1.TaintReserved}}
	otherGroup := pooltest.Pod(t, "group: other", "")
	for name, c := range map[string]struct {
		added runtime.Object
		want  []string
	}{
		"a pod of the holder":        {added: podOn(t, ""), want: []string{"n0"}},
		"a Trial of the holder":      {added: holdingTrial(), want: []string{"n0"}},
		"a pod of another group":     {added: otherGroup},
		"the holder's second node":   {added: heldNode("n1"), want: []string{"n0", "n1"}},
		"a node that was never used": {added: pooltest.Node("n1")},
		"a node with only the taint": {added: reserved, want: []string{"n1"}},
	} {
		t.Run(name, func(t *testing.T) {
			var notified []string
			s := NewStore(Options{OnNode: func(name string) { notified = append(notified, name) }})
			s.Apply(nil, heldNode("n0"))
			if len(notified) > 0 {
				t.Fatalf("before the store was ready, it notified %v", notified)
			}
			s.MarkReady()
			if !slices.Equal(notified, []string{"n0"}) {
				t.Fatalf("once ready, the store notified %v", notified)
			}
			notified = nil
			s.Apply(nil, c.added)
			slices.Sort(notified)
			if got := slices.Compact(notified); !slices.Equal(got, c.want) {
				t.Errorf("notified %v, want %v", got, c.want)
			}
		})
	}
}

func TestAChangeInvalidatesWhatWasRemembered(t *testing.T) {
	relabelled := pooltest.Node("n0")
	relabelled.Labels["disk"] = "hdd"
	for name, c := range map[string]struct {
		placement    string
		old, current runtime.Object
		wantCode     string
	}{
		"a selector's match": {
			placement: "nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: DoesNotExist}]}]",
			old:       pooltest.Node("n0"),
			current:   relabelled,
			wantCode:  "Selector",
		},
		"the pool's mean usage": {
			placement: "utilization: {deviation: true, high: {cpu: 5}}",
			old:       podOn(t, "n1"),
			wantCode:  "Busy",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := NewStore(Options{})
			for _, node := range []string{"n0", "n1"} {
				s.Apply(nil, pooltest.Node(node))
				s.Apply(nil, podOn(t, node))
			}
			if got := pooltest.Evaluator(t, s.pool, c.placement, "").Filter("n0"); got.Refused() {
				t.Fatalf("before the change, got %v", got)
			}
			s.Apply(c.old, c.current)
			if got := pooltest.Evaluator(t, s.pool, c.placement, "").Filter("n0"); got.Code != c.wantCode {
				t.Errorf("after the change, got %v, want %s", got, c.wantCode)
			}
		})
	}
}

func TestAClaimKeepsANodeUntilItsOwnerReleasesIt(t *testing.T) {
	s := NewStore(Options{})
	s.Apply(nil, pooltest.Node("n0"))
	claim := func(group placement.GroupKey) func() {
		return s.Claim(func(*placement.Pool) (placement.GroupKey, []string) { return group, []string{"n0", "gone"} })
	}
	releaseFirst := claim(groupG)
	releaseSecond := claim(placement.GroupKey{Namespace: "ns", Name: "later"})
	releaseSecond()
	if got := s.pool.Nodes["n0"].Claimant; got != groupG {
		t.Errorf("the claimant is %v, want the first", got)
	}
	releaseFirst()
	if got := s.pool.Nodes["n0"].Claimant; got != (placement.GroupKey{}) {
		t.Errorf("the claimant is still %v", got)
	}
}

func TestWaitFor(t *testing.T) {
	s := NewStore(Options{})
	hasNode := func(pool *placement.Pool) bool { return pool.Nodes["n0"] != nil }
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.WaitFor(cancelled, hasNode); !errors.Is(err, context.Canceled) {
		t.Errorf("without the node, got %v", err)
	}
	err := s.WaitFor(t.Context(), func(pool *placement.Pool) bool {
		if !hasNode(pool) {
			// This waits for the lock, so it comes after the condition was found false.
			go s.Apply(nil, pooltest.Node("n0"))
		}
		return hasNode(pool)
	})
	if err != nil {
		t.Error(err)
	}
}

func TestANodeJoinsWhenItIsLabelledOrElseWhenItWasCreated(t *testing.T) {
	s := NewStore(Options{Clock: clocktesting.NewFakeClock(pooltest.Now)})
	s.Apply(nil, pooltest.Node("listed"))
	s.MarkReady()
	s.Apply(pooltest.Node("listed"), pooltest.Node("listed"))
	s.Apply(nil, pooltest.Node("labelled"))
	listed, labelled := s.pool.Nodes["listed"].Joined, s.pool.Nodes["labelled"].Joined
	if !listed.IsZero() || !labelled.Equal(pooltest.Now) {
		t.Errorf("they joined at %v and %v", listed, labelled)
	}
}

func TestQueuedTrialsAreCounted(t *testing.T) {
	s := NewStore(Options{})
	queued := holdingTrial()
	queued.Status.Reason = v1alpha1.ReasonQueued
	s.Apply(nil, podOn(t, ""))
	s.Apply(nil, queued)
	before := s.pool.Groups[groupG].Queued
	s.Apply(queued, holdingTrial())
	if group := s.pool.Groups[groupG]; before != 1 || group.Queued != 0 || group.Trials != 1 {
		t.Errorf("%d were queued, and then the group is %+v", before, group)
	}
}

func TestADeviceClassServesItsResourceUntilItIsDeleted(t *testing.T) {
	s := NewStore(Options{})
	class := &resourcev1.DeviceClass{ObjectMeta: metav1.ObjectMeta{Name: "gpu"}}
	class.Spec.ExtendedResourceName = new("example.com/gpu")
	s.Apply(nil, class)
	served := s.pool.DeviceClasses["gpu"]
	s.Apply(class, nil)
	if served != "example.com/gpu" || len(s.pool.DeviceClasses) > 0 {
		t.Errorf("it served %q, and %v are left", served, s.pool.DeviceClasses)
	}
}
