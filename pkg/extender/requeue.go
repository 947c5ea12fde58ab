package extender

import (
	"context"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/pool/holds"
	"github.com/quietbench/quietbench/internal/pool/placement"
)

const (
	minRequeuePause = 20 * time.Millisecond
	// requeuePauseFactor keeps the search to a fifth of a core, however many pods wait.
	requeuePauseFactor = 4
	// requeueInterval catches what changes with time alone, such as a nomination that expires.
	requeueInterval = time.Second
)

// requeueWaitingPods has the scheduler retry the pods that the filter would now pass, until ctx ends.
// The scheduler does not watch holds, usage or noise, and would leave them for five minutes.
// Each replica does this from its own cache, so that a pod is retried after the last one has caught up.
func (e *extender) requeueWaitingPods(ctx context.Context) error {
	waker := holds.NewWaker(hashSeed)
	for {
		started := e.clock.Now()
		due, changed := e.findPodsToRequeue(waker)
		pause := e.clock.After(max(minRequeuePause, requeuePauseFactor*e.clock.Since(started)))
		woken, err := mapInParallel(due, func(pod *corev1.Pod) (bool, error) {
			err := e.wake(ctx, pod)
			return err == nil, err
		})
		if err != nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Could not requeue a pod")
		}
		for i, pod := range due {
			if !woken[i] {
				waker.Retry(pod)
			}
		}
		select {
		case <-pause:
		case <-ctx.Done():
			return nil
		}
		select {
		case <-changed:
		case <-e.clock.After(requeueInterval):
		case <-ctx.Done():
			return nil
		}
	}
}

// findPodsToRequeue also returns a channel that is closed once the cache has changed since the search began.
func (e *extender) findPodsToRequeue(waker *holds.Waker) (due []*corev1.Pod, changed <-chan struct{}) {
	var waiting []*placement.Member
	changed = e.cache.Read(func(pool *placement.Pool) { waiting = waker.StartPass(pool, e.clock.Now()) })
	if !e.cache.Ready() {
		return nil, changed
	}
	// Locking for each pod lets the watches go on during a long search.
	for _, member := range waiting {
		e.cache.Read(func(pool *placement.Pool) {
			if waker.IsDue(pool, member, e.clock.Now()) {
				due = append(due, member.Waiting)
			}
		})
	}
	return due, changed
}

// wake has the scheduler try a pod. It does not change its argument, which is the cache's.
func (e *extender) wake(ctx context.Context, cached *corev1.Pod) error {
	pod := cached.DeepCopy()
	if !holds.IsGated(pod) {
		return e.touch(ctx, pod)
	}
	pod.Spec.SchedulingGates = slices.DeleteFunc(pod.Spec.SchedulingGates, func(gate corev1.PodSchedulingGate) bool {
		return gate == holds.QueueGate()
	})
	// With the lock, this cannot remove the gates of a later pod of the same name.
	err := e.client.Patch(ctx, pod, client.MergeFromWithOptions(cached, client.MergeFromWithOptimisticLock{}))
	if apierrors.IsConflict(err) {
		return nil // The pod is due again if the cache still shows the gate after that change.
	}
	return client.IgnoreNotFound(err)
}
