package extender

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/pool/holds"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const holdIDLength = 13

// groupLocks make the pods of one group reserve one after another, so that the second finds the first one's hold.
type groupLocks [256]sync.Mutex

var hashSeed = maphash.MakeSeed()

func (l *groupLocks) of(group placement.GroupKey) *sync.Mutex {
	return &l[maphash.Comparable(hashSeed, group)%uint64(len(l))]
}

// reserve gives the pod a place in its group's hold, and takes the hold if there is none.
// When it returns, the cache shows what was written.
func (e *extender) reserve(ctx context.Context, pod *corev1.Pod, target string) (placement.Reservation, error) {
	// Giving up halfway would leave some of a group's nodes held until the controller notices.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), bindTimeout)
	defer cancel()
	wanted, err := e.placementOf(pod)
	if err != nil {
		return placement.Reservation{}, err
	}
	group := placement.GroupOf(pod, wanted)
	lock := e.groupLocks.of(group)
	lock.Lock()
	defer lock.Unlock()

	var r placement.Reservation
	releaseClaim := e.cache.Claim(func(pool *placement.Pool) (placement.GroupKey, []string) {
		r, err = e.planReservation(pool, pod, wanted, target)
		return group, r.Nodes
	})
	defer releaseClaim()
	if err != nil {
		return r, err
	}
	written, err := e.writeReservation(ctx, r, wanted)
	if err != nil {
		if r.Fresh {
			err = errors.Join(err, e.cancelReservation(ctx, r))
		}
		return r, err
	}
	if r.Fresh {
		e.metrics.waited.Observe(e.clock.Since(pod.CreationTimestamp.Time).Seconds())
		e.events.Eventf(pod, nil, corev1.EventTypeNormal, "Reserved", "Reserve",
			"Holding %v until the group is done", r.Nodes)
	}
	return r, e.awaitCached(ctx, written...)
}

func (e *extender) planReservation(
	pool *placement.Pool, pod *corev1.Pod, wanted v1alpha1.Placement, target string,
) (placement.Reservation, error) {
	request, err := placement.NewRequest(pod, wanted, pool.Catalog)
	if err != nil {
		return placement.Reservation{}, err
	}
	return placement.NewEvaluator(pool, request, e.clock.Now()).Reserve(target, rand.String(holdIDLength))
}

// writeReservation applies the reservation to its BenchNodes, and returns those that it read or wrote.
func (e *extender) writeReservation(
	ctx context.Context, r placement.Reservation, wanted v1alpha1.Placement,
) ([]*v1alpha1.BenchNode, error) {
	if len(r.SameKernel) > 0 {
		if err := e.reserveKernel(ctx, r); err != nil {
			return nil, err
		}
	}
	written, err := e.applyToEach(ctx, r, holds.Apply)
	if err != nil {
		return nil, err
	}
	// Another replica's hold on other nodes matters only if it can be for the same group, or counts against a limit.
	otherHoldsMatter := wanted.Group != "" || e.limits.NodesPerPool > 0 || e.limits.NodesPerNamespace > 0
	if r.Fresh && otherHoldsMatter {
		err = e.checkHolds(ctx, func(held []v1alpha1.BenchNode) placement.Refusal {
			return holds.CheckLimits(e.limits, r.Hold, held)
		})
	}
	return written, err
}

// reserveKernel writes the hold without its run, and then looks for others on the same kernel.
// Of two groups that do so at once, at least one sees the other before any setting is changed.
func (e *extender) reserveKernel(ctx context.Context, r placement.Reservation) error {
	if _, err := e.applyToEach(ctx, r, holds.ApplyHold); err != nil {
		return err
	}
	return e.checkHolds(ctx, func(held []v1alpha1.BenchNode) placement.Refusal { return holds.CheckKernel(r, held) })
}

// applyToEach writes the first node alone, so that of two groups that want the same nodes, one gets them all.
func (e *extender) applyToEach(
	ctx context.Context,
	r placement.Reservation,
	apply func(placement.Reservation, *v1alpha1.BenchNode) (v1alpha1.BenchNodeSpec, error),
) ([]*v1alpha1.BenchNode, error) {
	var names []string
	e.cache.Read(func(pool *placement.Pool) { names = holds.NodesToWrite(pool, r) })
	change := func(bench *v1alpha1.BenchNode) (v1alpha1.BenchNodeSpec, error) { return apply(r, bench) }
	write := func(name string) (*v1alpha1.BenchNode, error) { return e.updateSpec(ctx, name, change) }
	first, err := write(names[0])
	if err != nil {
		return nil, err
	}
	rest, err := mapInParallel(names[1:], write)
	return append(rest, first), err
}

// checkHolds applies a check to all holds as the API server has them.
func (e *extender) checkHolds(ctx context.Context, check func([]v1alpha1.BenchNode) placement.Refusal) error {
	var held v1alpha1.BenchNodeList
	if err := e.client.List(ctx, &held, client.HasLabels{v1alpha1.LabelHeld}); err != nil {
		return err
	}
	if refusal := check(held.Items); refusal.Refused() {
		return fmt.Errorf("the node is refused: %s", refusal.Text)
	}
	return nil
}

// cancelReservation marks the reservation's hold as releasing on each node that has it.
// The hold controller does the rest.
func (e *extender) cancelReservation(ctx context.Context, r placement.Reservation) error {
	_, err := mapInParallel(r.Nodes, func(name string) (*v1alpha1.BenchNode, error) {
		return e.updateSpec(ctx, name, func(bench *v1alpha1.BenchNode) (v1alpha1.BenchNodeSpec, error) {
			spec := *bench.Spec.DeepCopy()
			if spec.Hold != nil && spec.Hold.ID == r.Hold.ID {
				spec.Hold.Releasing = true
			}
			return spec, nil
		})
	})
	return err
}
