package agent_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
	"github.com/quietbench/quietbench/test/lab"
)

// shared is the one control plane of these tests.
var shared *lab.Cluster

var startShared = sync.OnceValue(func() (err error) {
	ctx := context.Background()
	if shared, err = lab.Start(ctx, lab.Options{NoCRDs: true, NoControllerManager: true}); err != nil {
		return err
	}
	return shared.ApplyFiles(ctx, "../../../deploy/crds/*_benchnodes.yaml")
})

func TestMain(m *testing.M) {
	_ = lab.Isolate(context.Background()) // Tests that need real nodes skip with the reason.
	code := m.Run()
	if shared != nil {
		if err := shared.Close(); err != nil {
			fmt.Println(err)
			code = 1
		}
	}
	os.Exit(code)
}

// node is a node with an agent. Its methods play the extender and the planner.
type node struct {
	*lab.Agent
	t    testing.TB
	name string
}

var lastID atomic.Int32

func newID(prefix string) string { return fmt.Sprint(prefix, lastID.Add(1)) }

func simulatedNode(t testing.TB, flags ...string) *node {
	t.Helper()
	lab.Check(t, startShared())
	name := newID("sim-")
	lab.Check(t, shared.AddSimulatedNode(t.Context(), lab.NodeObject(name, nil)))
	return startAgent(t, name, flags...)
}

func startAgent(t testing.TB, name string, flags ...string) *node {
	t.Helper()
	agent, err := shared.StartAgent(t.Context(), name, lab.AgentOptions{Flags: flags})
	lab.Check(t, err)
	t.Cleanup(func() {
		agent.Kill()
		if t.Failed() {
			t.Logf("the agent's log ends:\n%s", agent.Tail())
		}
	})
	n := &node{Agent: agent, t: t, name: name}
	n.awaitRestored()
	return n
}

func (n *node) get(ctx context.Context) (*v1alpha1.BenchNode, error) {
	object := &v1alpha1.BenchNode{}
	return object, shared.Client.Get(ctx, client.ObjectKey{Name: n.name}, object)
}

func (n *node) edit(change func(*v1alpha1.BenchNodeSpec)) {
	n.t.Helper()
	lab.Check(n.t, retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		object, err := n.get(n.t.Context())
		if err != nil {
			return err
		}
		change(&object.Spec)
		return shared.Client.Update(n.t.Context(), object)
	}))
}

// ask sets a new run, and takes a hold if there is none.
func (n *node) ask(tuning v1alpha1.NodeTuning, pods ...*corev1.Pod) {
	n.t.Helper()
	n.edit(func(spec *v1alpha1.BenchNodeSpec) {
		if spec.Hold == nil {
			spec.Hold = &v1alpha1.Hold{
				ID: newID("hold-"), Namespace: "default", Group: "group", Pool: "pool", Nodes: 1,
				Since: metav1.Now(), Expires: metav1.NewTime(time.Now().Add(time.Hour)),
			}
		}
		spec.Hold.Pods = nil
		for _, pod := range pods {
			spec.Hold.Pods = append(spec.Hold.Pods, v1alpha1.HeldPod{Name: pod.Name, UID: pod.UID})
		}
		spec.Run = &v1alpha1.Run{ID: newID("run-"), Profile: "profile", NodeTuning: tuning}
	})
}

func (n *node) end() *v1alpha1.RunStatus {
	n.t.Helper()
	n.edit(func(spec *v1alpha1.BenchNodeSpec) { spec.Run.Ended = true })
	return n.awaitPhase(v1alpha1.RunClosed)
}

func (n *node) release() {
	n.t.Helper()
	n.edit(func(spec *v1alpha1.BenchNodeSpec) { *spec = v1alpha1.BenchNodeSpec{} })
}

// await waits for a status that answers the present spec and satisfies done.
func (n *node) await(done func(v1alpha1.BenchNodeStatus) bool) (status v1alpha1.BenchNodeStatus) {
	n.t.Helper()
	ctx, cancel := context.WithTimeout(n.t.Context(), time.Minute)
	defer cancel()
	lab.Check(n.t, lab.Await(ctx, func(ctx context.Context) error {
		object, err := n.get(ctx)
		if err != nil {
			return err
		}
		status = object.Status
		if status.ObservedGeneration == object.Generation && done(status) {
			return nil
		}
		return fmt.Errorf("the status is %+v, with the run %+v", status, status.Run)
	}))
	return status
}

func (n *node) awaitPhase(phase v1alpha1.RunPhase) *v1alpha1.RunStatus {
	n.t.Helper()
	return n.await(func(s v1alpha1.BenchNodeStatus) bool { return s.Run != nil && s.Run.Phase == phase }).Run
}

func (n *node) awaitCondition(kind string, status metav1.ConditionStatus) v1alpha1.BenchNodeStatus {
	n.t.Helper()
	return n.await(func(s v1alpha1.BenchNodeStatus) bool {
		return meta.IsStatusConditionPresentAndEqual(s.Conditions, kind, status)
	})
}

// awaitRestored also checks that no setting is still changed.
func (n *node) awaitRestored() v1alpha1.BenchNodeStatus {
	n.t.Helper()
	status := n.awaitCondition(v1alpha1.ConditionRestored, metav1.ConditionTrue)
	if changed := n.Changed(); len(changed) > 0 {
		n.t.Errorf("reported as restored with %v changed", changed)
	}
	return status
}

func (n *node) awaitValue(path, want string) {
	n.t.Helper()
	lab.Check(n.t, lab.Await(n.t.Context(), func(context.Context) error {
		if got := n.Read(path); got != want {
			return fmt.Errorf("%s is %q, want %q", path, got, want)
		}
		return nil
	}))
}

func (n *node) metrics() string {
	n.t.Helper()
	response, err := http.Get(n.MetricsURL)
	lab.Check(n.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	lab.Check(n.t, err)
	return string(body)
}

// newPod creates a pod that is not bound yet.
func newPod(t testing.TB, script string, adjust ...func(*corev1.Pod)) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: newID("pod-")},
		Spec: corev1.PodSpec{
			RestartPolicy:                 corev1.RestartPolicyNever,
			AutomountServiceAccountToken:  new(false),
			TerminationGracePeriodSeconds: new(int64(1)),
			Containers: []corev1.Container{{
				Name: "main", Image: lab.Image, ImagePullPolicy: corev1.PullNever, Command: []string{"sh", "-c", script},
			}},
		},
	}
	for _, f := range adjust {
		f(pod)
	}
	lab.Check(t, shared.Client.Create(t.Context(), pod))
	return pod
}

func (n *node) bind(pod *corev1.Pod) {
	n.t.Helper()
	binding := &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name},
		Target:     corev1.ObjectReference{Kind: "Node", Name: n.name},
	}
	lab.Check(n.t, shared.Client.SubResource("binding").Create(n.t.Context(), pod, binding))
}

func wantText(t testing.TB, got string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(got, part) {
			t.Errorf("got %.500q, want it to have %q", got, part)
		}
	}
}
