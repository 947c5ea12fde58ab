package extender

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/pooltest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/pkg/config"
)

// addUncachedHold plays another replica, whose hold this one's cache has not seen.
func (f *fixture) addUncachedHold(node, group string) {
	f.Helper()
	f.must(f.uncached.Create(f.Context(), &v1alpha1.BenchNode{
		ObjectMeta: metav1.ObjectMeta{Name: node, Labels: map[string]string{v1alpha1.LabelHeld: "ns"}},
		Spec:       v1alpha1.BenchNodeSpec{Hold: &v1alpha1.Hold{ID: "theirs", Namespace: "ns", Group: group, Pool: "p"}},
	}))
}

func TestBindHoldsAndTaintsTheNode(t *testing.T) {
	f := newFixture(t, Options{Pool: config.Pool{MaxHold: time.Hour}})
	pod := f.addPod("pod", "")
	f.mustBind(pod, "n0")
	f.wantState("n0", "held run tainted")
	f.wantState("n1", "free")
	hold := f.bench("n0").Spec.Hold
	if len(hold.Pods) != 1 || hold.Pods[0].UID != pod.UID || !hold.Expires.Time.Equal(f.clock.Now().Add(time.Hour)) {
		t.Errorf("the hold is %+v", hold)
	}
	if got := f.pod("pod").Annotations[v1alpha1.AnnotationNoiseChecked]; got != "false" {
		t.Errorf("on a node with no agent, noise-checked is %q", got)
	}

	// The scheduler may repeat a call.
	f.mustBind(pod, "n0")
	f.wantBindError(pod, "n1", "already bound to n0")
}

func TestBindSeesAnotherReplicasHoldOnTheSameKernel(t *testing.T) {
	f := newFixture(t, Options{})
	for _, name := range []string{"worker", "worker2"} {
		node := pooltest.Node(name)
		node.Status.NodeInfo.BootID = "laptop"
		f.create(node)
	}
	f.addUncachedHold("worker2", "theirs")
	f.wantBindError(f.addPod("tuned", "tunesMachine: true"), "worker", "share a kernel")
	if spec := f.bench("worker").Spec; spec.Run != nil || !spec.Hold.Releasing {
		t.Errorf("the refused node has the run %+v and the hold %+v", spec.Run, spec.Hold)
	}
}

func TestBindRefusesWithoutTakingAHold(t *testing.T) {
	f := newFixture(t, Options{})
	replaced := f.addPod("replaced", "")
	replaced.UID = "earlier"
	f.wantBindError(replaced, "n0", "was replaced")
	f.wantBindError(f.addPod("stray", ""), "outside", "lack the label")
	f.wantBindError(f.addPod("untunable", "profile: fast"), "n0", "no running quietbench agent")
	f.wantState("n0", "free")
	// No claim is left behind either.
	f.mustBind(f.addPod("pod", ""), "n0")
}

func TestBindFollowsTheAgentsAnswer(t *testing.T) {
	for phase, c := range map[v1alpha1.RunPhase]struct {
		wantError, wantState string
		wantFailureOnPod     bool
	}{
		v1alpha1.RunPreparing:   {wantError: "still being tuned", wantState: "held run"},
		v1alpha1.RunNoisy:       {wantError: "not idle", wantState: "held releasing run"},
		v1alpha1.RunInterrupted: {wantError: "the agent's message", wantState: "held releasing run"},
		v1alpha1.RunFailed:      {wantError: "the agent's message", wantState: "held run", wantFailureOnPod: true},
	} {
		t.Run(string(phase), func(t *testing.T) {
			f := newFixture(t, Options{})
			f.report("n0", "")
			pod := f.addPod("pod", "profile: fast")
			reservation, err := f.extender.reserve(t.Context(), pod, "n0")
			f.must(err)
			f.report("n0", phase)

			err = f.extender.awaitNodes(expired(t), pod, reservation)
			if err == nil || !strings.Contains(err.Error(), c.wantError) {
				t.Errorf("got %v, want %q", err, c.wantError)
			}
			f.wantState("n0", c.wantState)
			if got := f.pod("pod").Annotations[v1alpha1.AnnotationSettingFailed]; (got != "") != c.wantFailureOnPod {
				t.Errorf("the pod's setting-failed annotation is %q", got)
			}
		})
	}
}

func TestAPodIsBoundOnlyOnceItsNodeIsReady(t *testing.T) {
	f := newFixture(t, Options{})
	f.report("n0", "")
	pod := f.addPod("pod", "profile: fast")
	f.wantBindError(pod, "n0", "still being tuned")
	first := f.bench("n0").Spec
	if !first.Hold.Tuned || first.Run.Profile != "fast" || len(first.Run.Settings) != 1 {
		t.Errorf("the hold is %+v, and the run %+v", first.Hold, first.Run)
	}

	// A group that has its nodes waits for the noise to end.
	f.report("n0", v1alpha1.RunNoisy)
	f.wantBindError(pod, "n0", "not idle")

	f.report("n0", v1alpha1.RunReady)
	f.mustBind(pod, "n0")
	if got := f.bench("n0").Spec.Hold.ID; got != first.Hold.ID {
		t.Errorf("the hold %s was replaced by %s", first.Hold.ID, got)
	}
	if got := f.pod("pod").Annotations[v1alpha1.AnnotationNoiseChecked]; got != "true" {
		t.Errorf("noise-checked is %q", got)
	}
}

func TestAGroupGetsAllItsNodesUnderOneHold(t *testing.T) {
	f := newFixture(t, Options{})
	first := f.addPod("first", "{group: g, nodes: 2}")
	second := f.addPod("second", "{group: g, nodes: 2}")
	f.mustBind(first, "n1")
	f.wantState("n0", "held run tainted")
	f.wantBindError(second, "n1", "for other pods of the group")
	f.mustBind(second, "n0")
	a := f.bench("n0").Spec.Hold
	b := f.bench("n1").Spec.Hold
	if a.ID != b.ID || a.Nodes != 2 {
		t.Errorf("the holds are %+v and %+v", a, b)
	}
}

func TestAPodWaitsForAllTheNodesOfItsGroup(t *testing.T) {
	f := newFixture(t, Options{})
	f.report("n0", "")
	f.report("n1", "")
	pod := f.addPod("pod", "{profile: fast, nodes: 2}")
	f.wantBindError(pod, "n0", "still being tuned")
	f.report("n0", v1alpha1.RunReady)
	f.wantBindError(pod, "n0", "node n1: it is still being tuned")
	f.report("n1", v1alpha1.RunReady)
	f.mustBind(pod, "n0")
}

func TestBindDoesNotTrustTheCache(t *testing.T) {
	for name, c := range map[string]struct {
		pool                  config.Pool
		placement             string
		theirNode, theirGroup string
		wantError             string
	}{
		"the node is taken": {theirNode: "n0", theirGroup: "other", wantError: "was taken"},
		"the group's second node is taken": {
			placement: "nodes: 2", theirNode: "n1", theirGroup: "other", wantError: "was taken",
		},
		"the group has a hold elsewhere": {
			placement: "group: g", theirNode: "n1", theirGroup: "g", wantError: placement.OutsideGroup.Text,
		},
		"the pool's limit is reached": {
			pool: config.Pool{NodesPerPool: 1}, theirNode: "n1", theirGroup: "other", wantError: "reached its limit",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, Options{Pool: c.pool})
			f.addUncachedHold(c.theirNode, c.theirGroup)
			f.wantBindError(f.addPod("pod", c.placement), "n0", c.wantError)
			if theirs := f.bench(c.theirNode).Spec.Hold; theirs.ID != "theirs" || theirs.Releasing {
				t.Errorf("the other replica's hold is now %+v", theirs)
			}
			if c.theirNode != "n0" {
				f.wantState("n0", "held releasing run")
			}
		})
	}
}

func TestABindingThatIsOvertakenByAReleaseFails(t *testing.T) {
	f := newFixture(t, Options{Pool: config.Pool{StartDeadline: time.Minute}})
	f.beforeBinding = func() {
		f.clock.Step(time.Minute)
		f.reconcile("n0")
	}
	f.wantBindError(f.addPod("pod", ""), "n0", "the reservation has ended")
	f.wantState("n0", "free")
}
