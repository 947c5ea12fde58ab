package kube

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// RetryLimiter backs off to five seconds, not the usual quarter of an hour: a held node waits for the retry.
func RetryLimiter() workqueue.TypedRateLimiter[reconcile.Request] {
	return workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](10*time.Millisecond, 5*time.Second)
}

// RequeueAt asks for the next reconcile at a time, or at once if that has passed.
func RequeueAt(at, now time.Time) reconcile.Result {
	// A delay of 0 would mean never.
	return reconcile.Result{RequeueAfter: max(at.Sub(now), time.Millisecond)}
}

// IgnoreConflicts retries a conflict without logging it. Conflicts are normal with several replicas and with caches.
func IgnoreConflicts(reconciler reconcile.Func) reconcile.Func {
	return func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		result, err := reconciler(ctx, request)
		switch {
		case apierrors.IsConflict(err):
			return reconcile.Result{RequeueAfter: 50 * time.Millisecond}, nil
		case err != nil:
			return reconcile.Result{}, err
		}
		return result, nil
	}
}
