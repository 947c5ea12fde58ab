package extender

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/cache"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/internal/pool/pooltest"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// fixture is an extender with a fake API server and a fake clock. The cluster has the
// nodes n0 and n1, and the TuningProfile "fast". Each write reaches the cache at once.
type fixture struct {
	*testing.T
	extender *extender
	clock    *clocktesting.FakeClock
	// client writes to the API server and the cache.
	client client.Client
	// uncached writes to the API server only, as if the cache were behind.
	uncached client.WithWatch
	// cached has each object as the cache last saw it.
	cached   map[types.UID]runtime.Object
	cachedMu sync.Mutex
	// beforeBinding runs once, when the next Binding has been sent and has not yet arrived.
	beforeBinding func()
}

func newFixture(t *testing.T, options Options) *fixture {
	f := &fixture{
		T:        t,
		clock:    clocktesting.NewFakeClock(pooltest.Now),
		uncached: fake.NewClientBuilder().WithScheme(kube.Scheme).Build(),
		cached:   map[types.UID]runtime.Object{},
	}
	f.client = interceptor.NewClient(f.uncached, f.interceptors())
	store := cache.NewStore(cache.Options{Pool: options.Pool, Clock: f.clock})
	store.MarkReady()
	f.extender = newExtender(options, f.client, store, &events.FakeRecorder{}, f.clock)
	fast := &v1alpha1.TuningProfile{ObjectMeta: metav1.ObjectMeta{Name: "fast"}}
	fast.Spec.Settings = v1alpha1.Settings{"sysctl.vm.swappiness": "1"}
	f.create(pooltest.Node("n0"), pooltest.Node("n1"), fast)
	return f
}

// interceptors add what the fake client lacks: UIDs, generations, Bindings, and the watch that feeds the cache.
func (f *fixture) interceptors() interceptor.Funcs {
	type api = client.WithWatch
	return interceptor.Funcs{
		Create: func(ctx context.Context, c api, object client.Object, options ...client.CreateOption) error {
			object.SetUID(uidOf(object))
			object.SetGeneration(1)
			return f.thenCache(object, c.Create(ctx, object, options...))
		},
		Update: func(ctx context.Context, c api, object client.Object, options ...client.UpdateOption) error {
			object.SetGeneration(object.GetGeneration() + 1)
			return f.thenCache(object, c.Update(ctx, object, options...))
		},
		Patch: func(ctx context.Context, c api, object client.Object, p client.Patch, options ...client.PatchOption) error {
			return f.thenCache(object, c.Patch(ctx, object, p, options...))
		},
		Delete: func(ctx context.Context, c api, object client.Object, options ...client.DeleteOption) error {
			return f.thenCache(object, c.Delete(ctx, object, options...))
		},
		SubResourceCreate: func(
			ctx context.Context, _ client.Client, _ string, _, binding client.Object, _ ...client.SubResourceCreateOption,
		) error {
			return f.applyBinding(ctx, binding.(*corev1.Binding))
		},
	}
}

func uidOf(object client.Object) types.UID {
	kinds, _, _ := kube.Scheme.ObjectKinds(object)
	return types.UID(kinds[0].Kind + "-" + object.GetName())
}

// thenCache shows the cache an object that was just written, unless the write failed.
func (f *fixture) thenCache(object client.Object, writeErr error) error {
	if writeErr != nil {
		return writeErr
	}
	f.cachedMu.Lock()
	defer f.cachedMu.Unlock()
	var current runtime.Object
	if stored := object.DeepCopyObject().(client.Object); f.exists(stored) {
		current = stored
	}
	f.extender.cache.Apply(f.cached[uidOf(object)], current)
	f.cached[uidOf(object)] = current
	return nil
}

func (f *fixture) applyBinding(ctx context.Context, binding *corev1.Binding) error {
	if hook := f.beforeBinding; hook != nil {
		f.beforeBinding = nil
		hook()
	}
	pod := f.pod(binding.Name)
	if binding.ResourceVersion != "" && binding.ResourceVersion != pod.ResourceVersion {
		return apierrors.NewConflict(corev1.Resource("pods"), pod.Name, errors.New("the pod has changed"))
	}
	pod.Spec.NodeName = binding.Target.Name
	maps.Copy(pod.Annotations, binding.Annotations)
	return f.client.Update(ctx, pod)
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) create(objects ...client.Object) {
	f.Helper()
	for _, object := range objects {
		f.must(f.client.Create(f.Context(), object))
	}
}

func (f *fixture) delete(object client.Object) {
	f.Helper()
	f.must(f.client.Delete(f.Context(), object))
}

// exists reads the object again, and reports whether it was found.
func (f *fixture) exists(object client.Object) bool {
	f.Helper()
	err := f.uncached.Get(f.Context(), client.ObjectKeyFromObject(object), object)
	f.must(client.IgnoreNotFound(err))
	return err == nil
}

func (f *fixture) pod(name string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name}}
	f.exists(pod)
	return pod
}

func (f *fixture) node(name string) *corev1.Node {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	f.exists(node)
	return node
}

// bench returns an empty BenchNode if there is none.
func (f *fixture) bench(name string) *v1alpha1.BenchNode {
	bench := &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: name}}
	f.exists(bench)
	return bench
}

func (f *fixture) tainted(node string) bool {
	return slices.ContainsFunc(f.node(node).Spec.Taints, placement.IsReservation)
}

// addPod creates a benchmark pod that the scheduler has refused once.
func (f *fixture) addPod(name, annotation string) *corev1.Pod {
	pod := pooltest.Pod(f.T, annotation, "containers: [{name: main}]")
	pod.Name = name
	pod.CreationTimestamp = metav1.NewTime(f.clock.Now())
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable}}
	f.create(pod)
	return pod
}

// addLoad puts an ordinary pod on a node. Each CPU is 10 % of the node.
func (f *fixture) addLoad(node, cpus string) {
	pod := pooltest.Pod(f.T, "", "containers: [{name: main, resources: {requests: {cpu: "+cpus+"}}}]")
	pod.Name = "load-" + node
	pod.Labels = nil
	pod.Spec.NodeName = node
	f.create(pod)
}

// report plays a node's agent, which answers the present spec with this phase. Without one, the node is restored.
func (f *fixture) report(node string, phase v1alpha1.RunPhase) {
	f.Helper()
	bench := f.bench(node)
	if bench.ResourceVersion == "" {
		f.create(bench)
	}
	bench.Status = v1alpha1.BenchNodeStatus{
		Backend:            v1alpha1.BackendAgent,
		Heartbeat:          new(metav1.NewTime(f.clock.Now())),
		ObservedGeneration: bench.Generation,
	}
	if phase == "" {
		restored := metav1.Condition{Type: v1alpha1.ConditionRestored, Status: metav1.ConditionTrue}
		meta.SetStatusCondition(&bench.Status.Conditions, restored)
	} else {
		bench.Status.Run = &v1alpha1.RunStatus{
			ID: bench.Spec.Run.ID, Phase: phase, Message: "the agent's message", Noise: &v1alpha1.Noise{},
		}
	}
	f.must(f.thenCache(bench, f.uncached.Update(f.Context(), bench)))
}

// expired returns a context that ends any wait at once. The fake client ignores it.
func expired(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}

// bind returns the error that the scheduler gets. A call that would have to wait times out at once.
func (f *fixture) bind(pod *corev1.Pod, node string) string {
	f.Helper()
	result, err := f.extender.bind(expired(f.T), &extenderv1.ExtenderBindingArgs{
		PodNamespace: pod.Namespace, PodName: pod.Name, PodUID: pod.UID, Node: node,
	})
	f.must(err)
	return result.Error
}

func (f *fixture) mustBind(pod *corev1.Pod, node string) {
	f.Helper()
	if problem := f.bind(pod, node); problem != "" {
		f.Fatalf("binding %s to %s: %s", pod.Name, node, problem)
	}
	if got := f.pod(pod.Name).Spec.NodeName; got != node {
		f.Fatalf("%s is on %q, want %s", pod.Name, got, node)
	}
}

func (f *fixture) wantBindError(pod *corev1.Pod, node, want string) {
	f.Helper()
	if problem := f.bind(pod, node); !strings.Contains(problem, want) {
		f.Fatalf("binding %s to %s gave %q, want %q", pod.Name, node, problem, want)
	}
	if f.pod(pod.Name).Spec.NodeName == node {
		f.Fatalf("%s was bound to %s", pod.Name, node)
	}
}

// reconcile runs the hold controller until the node's BenchNode no longer changes.
// It returns when the controller wants to run next.
func (f *fixture) reconcile(node string) time.Duration {
	f.Helper()
	for {
		before := f.bench(node).ResourceVersion
		result, err := f.extender.reconcileHold(f.Context(), reconcile.Request{NamespacedName: client.ObjectKey{Name: node}})
		f.must(err)
		if f.bench(node).ResourceVersion == before {
			return result.RequeueAfter
		}
	}
}

// wantState checks how far a node's hold has come: "free", or some of "held releasing run tainted".
func (f *fixture) wantState(node, want string) {
	f.Helper()
	spec := f.bench(node).Spec
	var words []string
	if spec.Hold != nil {
		words = append(words, "held")
	}
	if spec.Hold != nil && spec.Hold.Releasing {
		words = append(words, "releasing")
	}
	if spec.Run != nil {
		words = append(words, "run")
	}
	if f.tainted(node) {
		words = append(words, "tainted")
	}
	if len(words) == 0 {
		words = []string{"free"}
	}
	if got := strings.Join(words, " "); got != want {
		f.Fatalf("%s is %q, want %q", node, got, want)
	}
}
