package planner

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quietbench/quietbench/internal/benchmark/outcome"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	byRun = "run"
	// trialPoll is for what no watch reports: deadlines, and nodes that stop answering.
	trialPoll = 2 * time.Second
)

var pollTrial = reconcile.Result{RequeueAfter: trialPoll}

func (p *planner) addTrialController(ctx context.Context, mgr manager.Manager) error {
	err := p.cache.IndexField(ctx, &corev1.Pod{}, byRun, func(pod client.Object) []string {
		return []string{pod.GetAnnotations()[v1alpha1.AnnotationRun]}
	})
	if err != nil {
		return err
	}
	p.trialController, err = builder.ControllerManagedBy(mgr).
		For(&v1alpha1.Trial{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(trialByLabel)).
		Watches(&v1alpha1.BenchNode{}, handler.EnqueueRequestsFromMapFunc(p.trialOnNode)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 16, RateLimiter: kube.RetryLimiter()}).
		Build(kube.IgnoreConflicts(p.reconcileTrial))
	return err
}

func trialByLabel(_ context.Context, object client.Object) []reconcile.Request {
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: object.GetLabels()[v1alpha1.LabelTrial]}}}
}

func (p *planner) trialOnNode(ctx context.Context, object client.Object) []reconcile.Request {
	var pods corev1.PodList
	run := object.(*v1alpha1.BenchNode).Spec.Run
	if run == nil || p.client.List(ctx, &pods, client.MatchingFields{byRun: run.ID}, client.UnsafeDisableDeepCopy) != nil || len(pods.Items) == 0 {
		return nil
	}
	return trialByLabel(ctx, &pods.Items[0])
}

func (p *planner) reconcileTrial(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	t, err := kube.Find[v1alpha1.Trial](ctx, p.client, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	if t == nil || t.DeletionTimestamp != nil {
		// The garbage collector removes the workload.
		p.logs.Forget(request.NamespacedName)
		return reconcile.Result{}, nil
	}
	if t.Status.Outcome != "" {
		return reconcile.Result{}, p.cleanUp(ctx, t)
	}
	if metav1.GetControllerOfNoCopy(t) == nil {
		// Its Benchmark was deleted and left it behind. Without a result there is nothing to keep.
		return reconcile.Result{}, p.deleteUnfinished(ctx, []*v1alpha1.Trial{t})
	}
	current, err := p.planFor(ctx, t)
	if current == nil {
		return pollTrial, err
	}
	if notBefore := t.Spec.NotBefore; notBefore != nil && time.Now().Before(notBefore.Time) {
		return reconcile.Result{RequeueAfter: time.Until(notBefore.Time) + time.Millisecond}, nil
	}
	run, err := p.observe(ctx, p.client, t, current)
	if err != nil {
		return reconcile.Result{}, err
	}
	verdict := run.Ended()
	if verdict != nil && verdict.Outcome != v1alpha1.OutcomeSucceeded {
		// Caches fill in any order: a pod can show before its hold, and a Job's end before its pod's.
		if run, err = p.observe(ctx, p.live, t, current); err != nil {
			return reconcile.Result{}, err
		}
		verdict = run.Ended()
	}
	if verdict == nil {
		verdict, err = p.proceed(ctx, run)
	}
	if verdict != nil {
		err = p.conclude(ctx, run, *verdict)
	}
	return pollTrial, err
}

// planFor returns nil if the Trial is not part of its Benchmark's plan as it is now. The Benchmark's controller deals with that.
func (p *planner) planFor(ctx context.Context, t *v1alpha1.Trial) (*plan.Plan, error) {
	benchmark, err := kube.Find[v1alpha1.Benchmark](ctx, p.client, client.ObjectKey{Namespace: t.Namespace, Name: t.Spec.Benchmark})
	if err != nil || benchmark == nil || !metav1.IsControlledBy(t, benchmark) || benchmark.DeletionTimestamp != nil {
		return nil, err
	}
	current, err := p.planOf(ctx, benchmark)
	if _, isBlocked := errors.AsType[*blocked](err); isBlocked {
		return nil, nil
	}
	if err != nil || !current.Current(t) {
		return nil, err
	}
	return current, nil
}

// observe gathers what belongs to a trial, from the cache or from the API server.
func (p *planner) observe(ctx context.Context, reader client.Reader, t *v1alpha1.Trial, current *plan.Plan) (*outcome.Run, error) {
	run := &outcome.Run{Trial: t, Plan: current, Now: time.Now()}
	var err error
	if run.Workload, err = findWorkload(ctx, reader, t, current.Kind.GVK); err != nil {
		return nil, err
	}
	if run.Pods, err = p.podsOf(ctx, reader, t); err != nil {
		return nil, err
	}
	var names []string
	for _, pod := range run.Pods {
		if pod.Spec.NodeName != "" {
			names = append(names, pod.Spec.NodeName)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		node := outcome.Node{Name: name}
		if node.Bench, err = kube.Find[v1alpha1.BenchNode](ctx, reader, client.ObjectKey{Name: name}); err != nil {
			return nil, err
		}
		if reader == p.live {
			node.Object, err = kube.Find[corev1.Node](ctx, reader, client.ObjectKey{Name: name})
		} else {
			p.inventory.Read(func(pool *placement.Pool) {
				if known := pool.Nodes[name]; known != nil {
					node.Object = known.Node
				}
			})
		}
		if err != nil {
			return nil, err
		}
		run.Nodes = append(run.Nodes, node)
	}
	return run, nil
}

// findWorkload passes over what a deleted Trial of the same name has left for the garbage collector.
func findWorkload(ctx context.Context, reader client.Reader, t *v1alpha1.Trial, kind schema.GroupVersionKind) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	if err := reader.Get(ctx, client.ObjectKeyFromObject(t), object); err != nil || !metav1.IsControlledBy(object, t) {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

func (p *planner) podsOf(ctx context.Context, reader client.Reader, t *v1alpha1.Trial) ([]*corev1.Pod, error) {
	var which client.ListOption = client.MatchingFields{byRun: string(t.UID)}
	if reader == p.live {
		which = client.MatchingLabels{v1alpha1.LabelTrial: t.Name}
	}
	var list corev1.PodList
	if err := reader.List(ctx, &list, client.InNamespace(t.Namespace), which); err != nil {
		return nil, err
	}
	var pods []*corev1.Pod
	for i, pod := range list.Items {
		if pod.Annotations[v1alpha1.AnnotationRun] == string(t.UID) {
			pods = append(pods, &list.Items[i])
		}
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	return pods, nil
}

// proceed starts what is due, follows the logs and reports progress. It returns a verdict if the workload cannot start.
func (p *planner) proceed(ctx context.Context, run *outcome.Run) (*outcome.Verdict, error) {
	if run.Workload == nil {
		if verdict, err := p.start(ctx, run); verdict != nil || err != nil {
			return verdict, err
		}
	}
	if run.Obstacle == nil {
		p.inventory.Read(func(pool *placement.Pool) { run.Obstacle = run.Misfit(pool) })
	}
	if verdict := run.BlockedTooLong(); verdict != nil {
		return verdict, nil
	}
	if run.Plan.Parser.NeedsLog() || p.archive != nil {
		for _, source := range run.RunningLogs() {
			if err := p.logs.Follow(ctx, client.ObjectKeyFromObject(run.Trial), source); err != nil {
				return nil, err
			}
		}
	}
	return nil, p.setTrialStatus(ctx, run.Trial, run.Progress())
}

func (p *planner) setTrialStatus(ctx context.Context, t *v1alpha1.Trial, status v1alpha1.TrialStatus) error {
	if equality.Semantic.DeepEqual(t.Status, status) {
		return nil
	}
	t.Status = status
	if err := p.client.Status().Update(ctx, t); err != nil {
		return client.IgnoreNotFound(err)
	}
	p.trials.await(ctx, t)
	return nil
}
