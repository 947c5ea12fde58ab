package extender

import (
	"context"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quietbench/quietbench/internal/kube"
	"github.com/quietbench/quietbench/internal/pool/holds"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const (
	holdWorkers = 16
	// releasePollInterval catches what no watch reports: a back end that has stopped, or a pod that left its group.
	releasePollInterval = 2 * time.Second
)

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// holdQueue has the nodes that the hold controller must look at. The cache fills it, in place of a watch.
type holdQueue struct{ requestQueue }

func newHoldQueue() holdQueue {
	return holdQueue{requestQueue: workqueue.NewTypedRateLimitingQueue(kube.RetryLimiter())}
}

func (q holdQueue) addNode(name string) {
	q.Add(reconcile.Request{NamespacedName: client.ObjectKey{Name: name}})
}

func (e *extender) addHoldController(mgr manager.Manager, queue holdQueue) error {
	_, err := controller.New("holds", mgr, controller.Options{
		Reconciler:              kube.IgnoreConflicts(e.reconcileHold),
		MaxConcurrentReconciles: holdWorkers,
		UsePriorityQueue:        new(false),
		NewQueue:                func(string, workqueue.TypedRateLimiter[reconcile.Request]) requestQueue { return queue },
	})
	return err
}

// holdState is what the cache says of one node, at one moment.
type holdState struct {
	// bench is a copy. It is nil unless the node has spec.hold or spec.next.
	bench  *v1alpha1.BenchNode
	inPool bool
	// taintOutOfSync is true if the node lacks a taint that it should have, or the reverse.
	taintOutOfSync bool
	// endReason is set if the hold must end.
	endReason       holds.EndReason
	nominationEnded bool
	// nextReview is when the hold or the nomination can end by time alone.
	nextReview time.Time
}

func holdStateOf(pool *placement.Pool, name string, now time.Time) holdState {
	bench := pool.Held[name]
	state := holdState{bench: bench.DeepCopy()}
	if node := pool.Nodes[name]; node != nil {
		state.inPool = true
		state.taintOutOfSync = node.Reserved() != holds.WantsTaint(pool, node.Node, bench, now)
	}
	if bench == nil {
		return state
	}
	if bench.Spec.Hold != nil {
		state.endReason, state.nextReview = holds.Review(pool, bench, now)
	} else {
		state.nominationEnded = holds.NominationEnded(pool, bench.Spec.Next, now)
		state.nextReview = bench.Spec.Next.Until.Time
	}
	return state
}

func (s holdState) releasing() bool {
	return s.bench != nil && s.bench.Spec.Hold != nil && s.bench.Spec.Hold.Releasing
}

// reconcileHold takes one node a step towards its right state. Each write is a
// compare-and-swap on what the cache showed, so a stale cache changes nothing.
func (e *extender) reconcileHold(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var state holdState
	e.cache.Read(func(pool *placement.Pool) { state = holdStateOf(pool, request.Name, e.clock.Now()) })
	if state.releasing() {
		return reconcile.Result{RequeueAfter: releasePollInterval}, e.continueRelease(ctx, state)
	}
	if state.taintOutOfSync {
		if _, _, err := e.syncTaint(ctx, request.Name); err != nil {
			return reconcile.Result{}, err
		}
	}
	switch {
	case state.bench == nil && state.inPool:
		return reconcile.Result{}, nil
	case state.bench == nil:
		return reconcile.Result{}, e.deleteIfOrphaned(ctx, request.Name)
	case state.nominationEnded:
		state.bench.Spec.Next = nil
		return reconcile.Result{}, e.save(ctx, state.bench)
	case state.endReason != "":
		return reconcile.Result{RequeueAfter: releasePollInterval}, e.startRelease(ctx, state.bench, state.endReason)
	}
	return kube.RequeueAt(state.nextReview, e.clock.Now()), nil
}

// deleteIfOrphaned deletes the free BenchNode of a node that no longer exists.
func (e *extender) deleteIfOrphaned(ctx context.Context, name string) error {
	node, bench, err := e.syncTaint(ctx, name)
	if err != nil {
		return err
	}
	orphaned := node == nil && bench != nil && bench.Spec.Hold == nil
	if !orphaned {
		return nil
	}
	unchanged := client.Preconditions{ResourceVersion: &bench.ResourceVersion}
	return client.IgnoreNotFound(e.client.Delete(ctx, bench, unchanged))
}
