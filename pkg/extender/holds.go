package extender

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/holds"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// releasePoll catches what no watch reports: a back end that has stopped answering, or a pod that left its group.
const releasePoll = 2 * time.Second

// addHoldController returns the function that asks it to look at a node.
func (e *extender) addHoldController(mgr manager.Manager) (func(node string), error) {
	queue := workqueue.NewTypedRateLimitingQueue(kube.RetryLimiter())
	_, err := controller.New("holds", mgr, controller.Options{
		Reconciler:              kube.IgnoreConflicts(e.reconcileHold),
		MaxConcurrentReconciles: 16,
		UsePriorityQueue:        new(false),
		NewQueue: func(string, workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
			return queue
		},
	})
	return func(node string) { queue.Add(reconcile.Request{NamespacedName: client.ObjectKey{Name: node}}) }, err
}

// holdView is what the pool says of one node, at one moment.
type holdView struct {
	bench     *v1alpha1.BenchNode
	inPool    bool
	taintOff  bool
	ending    holds.EndReason
	again     time.Time
	turnEnded bool
}

func viewHold(pool *placement.Pool, name string, now time.Time) holdView {
	view := holdView{bench: pool.Held[name]}
	if node := pool.Nodes[name]; node != nil {
		view.inPool, view.taintOff = true, node.Reserved() != holds.WantsTaint(pool, node.Node, view.bench, now)
	}
	switch {
	case view.bench == nil:
	case view.bench.Spec.Hold != nil:
		view.ending, view.again = holds.Review(pool, view.bench, now)
	default:
		view.turnEnded, view.again = holds.NominationEnded(pool, view.bench.Spec.Next, now), view.bench.Spec.Next.Until.Time
	}
	view.bench = view.bench.DeepCopy()
	return view
}

// reconcileHold takes one node a step towards its right state. Each write is a
// compare-and-swap on what the pool showed, so a stale view changes nothing.
func (e *extender) reconcileHold(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var view holdView
	e.inventory.Read(func(pool *placement.Pool) { view = viewHold(pool, request.Name, time.Now()) })
	bench := view.bench
	if bench != nil && bench.Spec.Hold != nil && bench.Spec.Hold.Releasing {
		return reconcile.Result{RequeueAfter: releasePoll}, e.release(ctx, view)
	}
	if view.taintOff {
		if _, _, err := e.syncTaint(ctx, request.Name); err != nil {
			return reconcile.Result{}, err
		}
	}
	switch {
	case bench == nil && view.inPool:
		return reconcile.Result{}, nil
	case bench == nil:
		return reconcile.Result{}, e.forgetIfGone(ctx, request.Name)
	case view.turnEnded:
		bench.Spec.Next = nil
		return reconcile.Result{}, e.save(ctx, bench)
	case view.ending != "":
		return reconcile.Result{RequeueAfter: releasePoll}, e.startRelease(ctx, bench, view.ending)
	}
	return reconcile.Result{RequeueAfter: max(time.Until(view.again), time.Millisecond)}, nil
}

func (e *extender) startRelease(ctx context.Context, bench *v1alpha1.BenchNode, ending holds.EndReason) error {
	if ending == holds.Finished {
		// Another replica may have bound a pod that our watch has not yet shown.
		if live, err := e.livePods(ctx, bench.Spec.Hold); err != nil || len(live) > 0 {
			return err
		}
	}
	if err := e.tellOfFailure(ctx, bench); err != nil {
		return err
	}
	bench.Spec.Hold.Releasing = true
	if err := e.save(ctx, bench); err != nil {
		return err
	}
	holder := placement.Holder(bench.Spec.Hold)
	logr.FromContextOrDiscard(ctx).Info("Releasing the node", "group", holder.String(), "reason", ending)
	e.metrics.releases.WithLabelValues(string(ending)).Inc()
	if ending != holds.Finished {
		e.events.Eventf(bench, nil, corev1.EventTypeWarning, string(ending), "Release", "Ending the hold of %s early", holder)
	}
	return nil
}

// tellOfFailure reaches the pods that were between two bind calls when their run failed.
func (e *extender) tellOfFailure(ctx context.Context, bench *v1alpha1.BenchNode) error {
	if benchnode.RunPhaseOf(bench) != v1alpha1.RunFailed {
		return nil
	}
	hitch := holds.NotReadyError{Node: bench.Name, Message: bench.Status.Run.Message}
	// Each of a group's nodes names only the pods that are to run on it.
	whole := v1alpha1.Hold{Namespace: bench.Spec.Hold.Namespace}
	e.inventory.Read(func(pool *placement.Pool) {
		for _, held := range pool.Held {
			if hold := held.Spec.Hold; hold != nil && hold.ID == bench.Spec.Hold.ID {
				whole.Pods = append(whole.Pods, hold.Pods...)
			}
		}
	})
	pods, err := e.livePods(ctx, &whole)
	for _, pod := range pods {
		if pod.Spec.NodeName == "" {
			err = errors.Join(err, client.IgnoreNotFound(e.annotate(ctx, pod, v1alpha1.AnnotationSettingFailed, hitch.Error())))
		}
	}
	return err
}

// release makes late Bindings fail and waits for the pods, then has the
// settings restored, then lifts the taint, and then clears the hold.
func (e *extender) release(ctx context.Context, view holdView) error {
	bench := view.bench
	if bench.Spec.Run != nil {
		if vacant, err := e.vacate(ctx, bench, view.ending.DeletesPods()); err != nil || !vacant {
			return err
		}
		bench.Spec.Run = nil
		return e.save(ctx, bench)
	}
	if view.inPool && !view.taintOff && !benchnode.Restored(bench, time.Now()) {
		return nil
	}
	node, current, err := e.syncTaint(ctx, bench.Name)
	if err != nil || current == nil || current.Spec.Hold == nil || current.Spec.Hold.ID != bench.Spec.Hold.ID {
		return err
	}
	if node != nil && (!benchnode.Restored(current, time.Now()) || slices.ContainsFunc(node.Spec.Taints, placement.IsReservation)) {
		return nil
	}
	current.Spec = v1alpha1.BenchNodeSpec{}
	// Nodes that are freed together must not all be kept for the same group.
	e.turns.Lock()
	defer e.turns.Unlock()
	e.inventory.Read(func(pool *placement.Pool) { current.Spec.Next = holds.Nominate(pool, bench.Name, time.Now()) })
	if err := e.save(ctx, current); err != nil || current.Spec.Next == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, releasePoll)
	defer cancel()
	return e.inventory.WaitFor(ctx, func(pool *placement.Pool) bool { return !lags(pool, current) })
}

// vacate reports whether none of the hold's pods is on the node or can still get there.
func (e *extender) vacate(ctx context.Context, bench *v1alpha1.BenchNode, endPods bool) (bool, error) {
	pods, err := e.livePods(ctx, bench.Spec.Hold)
	if err != nil {
		return false, err
	}
	vacant := true
	for _, pod := range pods {
		if pod.Spec.NodeName == "" {
			// A new resourceVersion fails any Binding that is on its way.
			if err := e.nudge(ctx, pod); client.IgnoreNotFound(err) != nil {
				return false, err
			}
		}
		if pod.Spec.NodeName != bench.Name {
			continue
		}
		vacant = false
		if endPods && pod.DeletionTimestamp == nil {
			e.events.Eventf(pod, bench, corev1.EventTypeWarning, "HoldEnded", "Release", "The hold on %s has expired or was revoked", bench.Name)
			if err := e.client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}); client.IgnoreNotFound(err) != nil {
				return false, err
			}
		}
	}
	return vacant, nil
}

func (e *extender) livePods(ctx context.Context, hold *v1alpha1.Hold) ([]*corev1.Pod, error) {
	var live []*corev1.Pod
	for _, held := range hold.Pods {
		pod, err := kube.Find[corev1.Pod](ctx, e.client, client.ObjectKey{Namespace: hold.Namespace, Name: held.Name})
		if err != nil {
			return nil, err
		}
		if pod != nil && pod.UID == held.UID && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
			live = append(live, pod)
		}
	}
	return live, nil
}

// forgetIfGone deletes the free BenchNode of a node that no longer exists.
func (e *extender) forgetIfGone(ctx context.Context, name string) error {
	node, bench, err := e.syncTaint(ctx, name)
	if err != nil || node != nil || bench == nil || bench.Spec.Hold != nil {
		return err
	}
	return client.IgnoreNotFound(e.client.Delete(ctx, bench, client.Preconditions{ResourceVersion: &bench.ResourceVersion}))
}

func (e *extender) nudge(ctx context.Context, pod *corev1.Pod) error {
	return e.annotate(ctx, pod, v1alpha1.AnnotationNudged, rand.String(8))
}
