package extender

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/pool/holds"
	"github.com/quietbench/quietbench/internal/pool/pooltest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/config"
)

// bindTuned binds a pod to n0 under a profile, with the agent's help.
func (f *fixture) bindTuned() *corev1.Pod {
	f.Helper()
	f.report("n0", "")
	pod := f.addPod("pod", "profile: fast")
	f.wantBindError(pod, "n0", "still being tuned")
	f.report("n0", v1alpha1.RunReady)
	f.mustBind(pod, "n0")
	return pod
}

func (f *fixture) wantOneRelease(reason holds.EndReason) {
	f.Helper()
	if got := testutil.ToFloat64(f.extender.metrics.releases.WithLabelValues(string(reason))); got != 1 {
		f.Errorf("%v holds have ended as %s", got, reason)
	}
}

func TestTheTaintStaysUntilTheAgentHasRestoredTheNode(t *testing.T) {
	f := newFixture(t, Options{})
	pod := f.bindTuned()
	f.reconcile("n0")
	f.wantState("n0", "held run tainted")

	f.delete(pod)
	f.reconcile("n0")
	f.wantState("n0", "held releasing tainted")

	// An agent that is silent has not restored anything.
	f.clock.Step(time.Hour)
	f.reconcile("n0")
	f.wantState("n0", "held releasing tainted")

	f.report("n0", "")
	f.reconcile("n0")
	f.wantState("n0", "free")
	f.wantOneRelease(holds.Finished)
	if bench := f.bench("n0"); len(bench.Finalizers)+len(bench.Labels)+len(f.node("n0").Annotations) > 0 {
		t.Errorf("left behind: %v, %v and %v", bench.Finalizers, bench.Labels, f.node("n0").Annotations)
	}
}

func TestHoldsThatEndByTime(t *testing.T) {
	pool := config.Pool{MaxHold: time.Hour, StartDeadline: time.Minute}
	for reason, c := range map[holds.EndReason]struct {
		start       func(*fixture) *corev1.Pod
		lasts       time.Duration
		wantDeleted bool
	}{
		holds.Expired: {start: (*fixture).bindTuned, lasts: pool.MaxHold, wantDeleted: true},
		holds.StartMissed: {
			start: func(f *fixture) *corev1.Pod {
				f.report("n0", "")
				pod := f.addPod("pod", "profile: fast")
				f.wantBindError(pod, "n0", "still being tuned")
				return pod
			},
			lasts: pool.StartDeadline,
		},
	} {
		t.Run(string(reason), func(t *testing.T) {
			f := newFixture(t, Options{Pool: pool})
			pod := c.start(f)
			f.clock.Step(c.lasts - time.Second)
			if next := f.reconcile("n0"); next != time.Second {
				t.Errorf("a second before the end, the next review is in %v", next)
			}
			f.wantState("n0", "held run tainted")

			f.clock.Step(time.Second)
			f.reconcile("n0")
			if f.exists(pod) == c.wantDeleted {
				t.Errorf("the pod exists: %v", c.wantDeleted)
			}
			f.reconcile("n0")
			f.wantState("n0", "held releasing tainted")
			f.wantOneRelease(reason)
		})
	}
}

func TestDeletingABenchNodeRevokesItsHold(t *testing.T) {
	f := newFixture(t, Options{})
	pod := f.addPod("pod", "")
	f.mustBind(pod, "n0")
	f.delete(f.bench("n0"))
	f.reconcile("n0")
	if f.exists(pod) {
		t.Error("the pod was not deleted")
	}
	f.reconcile("n0")
	f.wantState("n0", "free")
	f.wantOneRelease(holds.Revoked)
}

func TestATrialKeepsTheHoldBetweenPods(t *testing.T) {
	f := newFixture(t, Options{})
	trial := &v1alpha1.Trial{ObjectMeta: metav1.ObjectMeta{
		Namespace: "ns", Name: "trial", Labels: map[string]string{v1alpha1.LabelHolding: "g"},
	}}
	f.create(trial)
	pod := f.addPod("pod", "group: g")
	f.mustBind(pod, "n0")
	f.delete(pod)
	f.reconcile("n0")
	f.wantState("n0", "held run tainted")

	f.delete(trial)
	f.reconcile("n0")
	f.wantState("n0", "free")
}

func TestAGroupKeepsItsUnusedNodeUntilItsPodsAreGone(t *testing.T) {
	f := newFixture(t, Options{})
	pod := f.addPod("pod", "nodes: 2")
	f.mustBind(pod, "n0")
	f.reconcile("n1")
	f.wantState("n1", "held run tainted")

	f.delete(pod)
	for _, node := range []string{"n1", "n0"} {
		f.reconcile(node)
		f.wantState(node, "free")
	}
}

func TestAHoldDoesNotEndBecauseTheCacheLacksItsPod(t *testing.T) {
	f := newFixture(t, Options{})
	pod := f.addPod("pod", "")
	f.mustBind(pod, "n0")
	f.extender.cache.Apply(f.cached[pod.UID], nil)
	f.reconcile("n0")
	f.wantState("n0", "held run tainted")
}

func TestAFailedRunIsReportedToThePodThatWaits(t *testing.T) {
	f := newFixture(t, Options{})
	f.report("n0", "")
	f.wantBindError(f.addPod("pod", "profile: fast"), "n0", "still being tuned")
	f.report("n0", v1alpha1.RunFailed)
	f.reconcile("n0")
	f.wantOneRelease(holds.RunBroken)
	if got := f.filter(f.pod("pod"), "n1").FailedAndUnresolvableNodes["n1"]; !strings.Contains(got, "agent's message") {
		t.Errorf("another node is refused with %q", got)
	}
}

func TestAFreedNodeIsKeptBrieflyForThePodThatWaitedLongest(t *testing.T) {
	f := newFixture(t, Options{})
	holder := f.addPod("holder", "")
	f.mustBind(holder, "n0")
	older := f.addPod("older", "")
	f.clock.Step(time.Second)
	newer := f.addPod("newer", "")
	f.delete(holder)
	keptFor := f.reconcile("n0")

	passes := func(pod *corev1.Pod) bool { return len(*f.filter(pod, "n0").NodeNames) == 1 }
	if !passes(older) || passes(newer) {
		t.Errorf("n0 is kept for %+v", f.bench("n0").Spec.Next)
	}
	f.clock.Step(keptFor)
	f.reconcile("n0")
	if next := f.bench("n0").Spec.Next; next != nil || !passes(newer) {
		t.Errorf("after %v, n0 is still kept for %+v", keptFor, next)
	}
}

func TestTheBenchNodeOfADeletedNodeIsDeleted(t *testing.T) {
	f := newFixture(t, Options{})
	f.report("n0", "")
	f.delete(f.node("n0"))
	f.reconcile("n0")
	if f.exists(f.bench("n0")) {
		t.Error("the BenchNode is still there")
	}
}

func TestAWaitingPodIsRequeuedOnceForEachNewChance(t *testing.T) {
	f := newFixture(t, Options{})
	f.addLoad("n1", "9")
	holder := f.addPod("holder", "")
	f.mustBind(holder, "n0")
	f.addPod("waiting", "")
	waker := holds.NewWaker(hashSeed)
	wantDue := func(when string, want int) {
		t.Helper()
		due, _ := f.extender.findPodsToRequeue(waker)
		if len(due) != want {
			t.Errorf("%s, %d pods are due", when, len(due))
		}
	}
	wantDue("with no free node", 0)
	f.delete(holder)
	f.reconcile("n0")
	wantDue("once a node is free", 1)
	wantDue("with no change", 0)
	f.delete(f.pod("load-n1"))
	wantDue("once another node is idle", 1)
}

func TestAPodInALongQueueIsGatedUntilItsTurn(t *testing.T) {
	f := newFixture(t, Options{})
	f.addLoad("n1", "9")
	holder := f.addPod("holder", "")
	f.mustBind(holder, "n0")
	for i := range 8 {
		f.addPod(fmt.Sprint("rival-", i), "")
	}
	pod := pooltest.Pod(t, "", "containers: [{name: main}]")
	pod.Namespace = "small"
	f.must(f.extender.markLabelled(t.Context(), pod))
	if !holds.IsGated(pod) {
		t.Fatal("the pod was not gated")
	}
	f.create(pod)

	f.delete(holder)
	f.reconcile("n0")
	due, _ := f.extender.findPodsToRequeue(holds.NewWaker(hashSeed))
	if len(due) != 1 {
		t.Fatalf("%d pods are due", len(due))
	}
	f.must(f.extender.wake(t.Context(), due[0]))
	if !f.exists(pod) || holds.IsGated(pod) {
		t.Errorf("the pod has the gates %v", pod.Spec.SchedulingGates)
	}
}
