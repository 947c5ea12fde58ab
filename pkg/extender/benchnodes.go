package extender

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// conflictBackoff outlasts a burst of status writes to the same object.
var conflictBackoff = wait.Backoff{Steps: 10, Duration: 5 * time.Millisecond, Factor: 1.5, Jitter: 0.5}

// specChange returns the spec that a BenchNode should have. It must not change its argument.
type specChange func(*v1alpha1.BenchNode) (v1alpha1.BenchNodeSpec, error)

// updateSpec changes a BenchNode's spec by compare-and-swap. A missing BenchNode counts as free, and is created.
func (e *extender) updateSpec(ctx context.Context, name string, change specChange) (*v1alpha1.BenchNode, error) {
	var bench *v1alpha1.BenchNode
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err := retry.OnError(conflictBackoff, lostRace, func() error {
		bench = &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: name}}
		if err := e.client.Get(ctx, client.ObjectKeyFromObject(bench), bench); client.IgnoreNotFound(err) != nil {
			return err
		}
		spec, err := change(bench)
		if err != nil {
			return err
		}
		if equality.Semantic.DeepEqual(spec, bench.Spec) {
			return nil
		}
		bench.Spec = spec
		return e.save(ctx, bench)
	})
	return bench, err
}

// save writes a BenchNode, with the label and the finalizer that go with a hold.
// It fails with a conflict if the BenchNode has changed since it was read.
func (e *extender) save(ctx context.Context, bench *v1alpha1.BenchNode) error {
	if hold := bench.Spec.Hold; hold != nil {
		metav1.SetMetaDataLabel(&bench.ObjectMeta, v1alpha1.LabelHeld, hold.Namespace)
		controllerutil.AddFinalizer(bench, v1alpha1.FinalizerRelease)
	} else {
		delete(bench.Labels, v1alpha1.LabelHeld)
		controllerutil.RemoveFinalizer(bench, v1alpha1.FinalizerRelease)
	}
	if bench.ResourceVersion == "" {
		return e.client.Create(ctx, bench)
	}
	return e.client.Update(ctx, bench)
}

// awaitCached waits until the cache has seen BenchNodes that were just written.
func (e *extender) awaitCached(ctx context.Context, written ...*v1alpha1.BenchNode) error {
	return e.cache.WaitFor(ctx, func(pool *placement.Pool) bool {
		return !slices.ContainsFunc(written, func(bench *v1alpha1.BenchNode) bool { return isBehind(pool, bench) })
	})
}

// isBehind reports whether the pool has yet to see a BenchNode that was written.
func isBehind(pool *placement.Pool, written *v1alpha1.BenchNode) bool {
	node := pool.Nodes[written.Name]
	if node == nil {
		return false
	}
	cached := node.Bench
	return cached == nil || (cached.UID == written.UID && cached.Generation < written.Generation)
}
