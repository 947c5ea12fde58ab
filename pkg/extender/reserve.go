package extender

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/quietbench/quietbench/internal/pool/holds"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// onConflict outlasts a burst of status writes to the same object.
var onConflict = wait.Backoff{Steps: 10, Duration: 5 * time.Millisecond, Factor: 1.5, Jitter: 0.5}

// groupLocks make the pods of one group reserve in turn, so that the second finds the first one's hold.
type groupLocks [256]sync.Mutex

var lockSeed = maphash.MakeSeed()

func (l *groupLocks) of(group placement.GroupKey) *sync.Mutex {
	return &l[maphash.Comparable(lockSeed, group)%uint64(len(l))]
}

// reserve gives the pod a place in its group's hold, and takes the hold if there is none.
func (e *extender) reserve(ctx context.Context, pod *corev1.Pod, target string) (placement.Reservation, error) {
	// Giving up halfway would leave some of a group's nodes held until the controller notices.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), bindPatience)
	defer cancel()
	var r placement.Reservation
	wanted, err := placement.ParseAnnotation(pod.Annotations)
	if err != nil {
		return r, err
	}
	group := placement.GroupOf(pod, wanted)
	e.groups.of(group).Lock()
	defer e.groups.of(group).Unlock()

	done := e.inventory.Claim(func(pool *placement.Pool) (placement.GroupKey, []string) {
		var request *placement.Request
		if request, err = placement.ParseRequest(pod, pool.Catalog); err == nil {
			r, err = placement.NewEvaluator(pool, request, time.Now()).Reserve(target, rand.String(13))
		}
		return group, r.Nodes
	})
	defer done()
	if err != nil {
		return r, err
	}
	written, err := e.writeHolds(ctx, r)
	if err == nil && r.Fresh && (wanted.Group != "" || e.limits.NodesPerPool > 0 || e.limits.NodesPerNamespace > 0) {
		err = e.checkLimits(ctx, r.Hold)
	}
	if err != nil {
		if r.Fresh {
			err = errors.Join(err, e.letGo(ctx, r))
		}
		return r, err
	}
	if r.Fresh {
		e.metrics.waited.Observe(time.Since(pod.CreationTimestamp.Time).Seconds())
		e.events.Eventf(pod, nil, corev1.EventTypeNormal, "Reserved", "Reserve", "Holding %v until the group is done", r.Nodes)
	}
	return r, e.inventory.WaitFor(ctx, func(pool *placement.Pool) bool {
		return !slices.ContainsFunc(written, func(bench *v1alpha1.BenchNode) bool { return lags(pool, bench) })
	})
}

// lags reports whether the pool has yet to see a BenchNode that we wrote.
func lags(pool *placement.Pool, written *v1alpha1.BenchNode) bool {
	node := pool.Nodes[written.Name]
	return node != nil && (node.Bench == nil || (node.Bench.UID == written.UID && node.Bench.Generation < written.Generation))
}

func (e *extender) writeHolds(ctx context.Context, r placement.Reservation) ([]*v1alpha1.BenchNode, error) {
	var written []*v1alpha1.BenchNode
	for _, name := range r.Nodes {
		bench, err := e.swap(ctx, name, func(bench *v1alpha1.BenchNode) (v1alpha1.BenchNodeSpec, error) {
			return holds.Apply(r, bench)
		})
		if err != nil {
			return nil, err
		}
		written = append(written, bench)
	}
	return written, nil
}

func (e *extender) checkLimits(ctx context.Context, fresh v1alpha1.Hold) error {
	var held v1alpha1.BenchNodeList
	if err := e.client.List(ctx, &held, client.HasLabels{v1alpha1.LabelHeld}); err != nil {
		return err
	}
	if refusal := holds.CheckLimits(e.limits, fresh, held.Items); refusal.Refused() {
		return fmt.Errorf("the node is refused: %s", refusal.Text)
	}
	return nil
}

// letGo starts the release of all that a reservation got. The hold controller does the rest.
func (e *extender) letGo(ctx context.Context, r placement.Reservation) error {
	var errs []error
	for _, name := range r.Nodes {
		_, err := e.swap(ctx, name, func(bench *v1alpha1.BenchNode) (v1alpha1.BenchNodeSpec, error) {
			spec := *bench.Spec.DeepCopy()
			if spec.Hold != nil && spec.Hold.ID == r.Hold.ID {
				spec.Hold.Releasing = true
			}
			return spec, nil
		})
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// swap changes a BenchNode's spec by compare-and-swap. A missing one is free, and is made.
func (e *extender) swap(ctx context.Context, name string, change func(*v1alpha1.BenchNode) (v1alpha1.BenchNodeSpec, error)) (*v1alpha1.BenchNode, error) {
	var bench *v1alpha1.BenchNode
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err := retry.OnError(onConflict, lostRace, func() error {
		bench = &v1alpha1.BenchNode{ObjectMeta: metav1.ObjectMeta{Name: name}}
		if err := e.client.Get(ctx, client.ObjectKeyFromObject(bench), bench); client.IgnoreNotFound(err) != nil {
			return err
		}
		spec, err := change(bench)
		if err != nil || equality.Semantic.DeepEqual(spec, bench.Spec) {
			return err
		}
		bench.Spec = spec
		return e.save(ctx, bench)
	})
	return bench, err
}

// save writes a BenchNode, with the label and the finalizer that go with a hold.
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
