package extender

import (
	"context"
	"errors"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/pool/benchnode"
	"github.com/quietbench/quietbench/internal/pool/holds"
	"github.com/quietbench/quietbench/internal/pool/placement"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// startRelease marks the hold as releasing, after which no pod is bound under it.
func (e *extender) startRelease(ctx context.Context, bench *v1alpha1.BenchNode, reason holds.EndReason) error {
	holder := placement.Holder(bench.Spec.Hold)
	if reason == holds.Finished {
		// Another replica may have bound a pod that the cache does not show yet.
		live, err := e.getLivePods(ctx, holder.Namespace, bench.Spec.Hold.Pods)
		if err != nil {
			return err
		}
		if len(live) > 0 {
			return nil
		}
	}
	if benchnode.RunPhaseOf(bench) == v1alpha1.RunFailed {
		if err := e.annotateWaitingPodsWithFailure(ctx, bench); err != nil {
			return err
		}
	}
	bench.Spec.Hold.Releasing = true
	if err := e.save(ctx, bench); err != nil {
		return err
	}
	logr.FromContextOrDiscard(ctx).Info("Releasing the node", "group", holder.String(), "reason", reason)
	e.metrics.releases.WithLabelValues(string(reason)).Inc()
	if reason != holds.Finished {
		e.events.Eventf(bench, nil, corev1.EventTypeWarning, string(reason), "Release",
			"Ending the hold of %s early", holder)
	}
	return nil
}

// annotateWaitingPodsWithFailure reaches the pods that were between two bind calls when their run failed.
func (e *extender) annotateWaitingPodsWithFailure(ctx context.Context, bench *v1alpha1.BenchNode) error {
	// Each of a group's nodes names only the pods that are to run on it.
	var held []v1alpha1.HeldPod
	e.cache.Read(func(pool *placement.Pool) {
		for _, other := range pool.Held {
			if hold := other.Spec.Hold; hold != nil && hold.ID == bench.Spec.Hold.ID {
				held = append(held, hold.Pods...)
			}
		}
	})
	pods, err := e.getLivePods(ctx, bench.Spec.Hold.Namespace, held)
	if err != nil {
		return err
	}
	failure := holds.NotReadyError{Node: bench.Name, Message: bench.Status.Run.Message}
	var errs []error
	for _, pod := range pods {
		if pod.Spec.NodeName == "" {
			err := e.annotate(ctx, pod, v1alpha1.AnnotationSettingFailed, failure.Error())
			errs = append(errs, client.IgnoreNotFound(err))
		}
	}
	return errors.Join(errs...)
}

// continueRelease takes the next step of a release. In order, it waits until the pods are gone,
// removes the run so that the back end restores the settings, lifts the taint, and clears the hold.
func (e *extender) continueRelease(ctx context.Context, state holdState) error {
	bench := state.bench
	if bench.Spec.Run != nil {
		return e.removeRunOnceVacant(ctx, bench, state.endReason)
	}
	// While the cache shows the restore in progress, there is nothing to ask the API server.
	if state.inPool && !state.taintOutOfSync && !benchnode.Restored(bench, e.clock.Now()) {
		return nil
	}
	node, current, err := e.syncTaint(ctx, bench.Name)
	if err != nil {
		return err
	}
	sameHold := current != nil && current.Spec.Hold != nil && current.Spec.Hold.ID == bench.Spec.Hold.ID
	if !sameHold {
		return nil
	}
	// A node that no longer exists has nothing to restore.
	if node != nil {
		tainted := placement.IsReserved(node)
		if tainted || !benchnode.Restored(current, e.clock.Now()) {
			return nil
		}
	}
	return e.clearHold(ctx, current)
}

func (e *extender) removeRunOnceVacant(ctx context.Context, bench *v1alpha1.BenchNode, reason holds.EndReason) error {
	vacant, err := e.vacate(ctx, bench, reason.DeletesPods())
	if err != nil {
		return err
	}
	if !vacant {
		return nil
	}
	bench.Spec.Run = nil
	return e.save(ctx, bench)
}

// vacate keeps the hold's waiting pods from being bound, and deletes those on the node if asked to.
// It reports whether none of them is on the node or can still get there.
func (e *extender) vacate(ctx context.Context, bench *v1alpha1.BenchNode, deletePods bool) (bool, error) {
	pods, err := e.getLivePods(ctx, bench.Spec.Hold.Namespace, bench.Spec.Hold.Pods)
	if err != nil {
		return false, err
	}
	vacant := true
	for _, pod := range pods {
		if pod.Spec.NodeName == "" {
			if err := e.touch(ctx, pod); err != nil {
				return false, err
			}
		}
		// touch has read the pod again, so this also sees a Binding that came just before it.
		if pod.Spec.NodeName != bench.Name {
			continue
		}
		vacant = false
		if deletePods && pod.DeletionTimestamp == nil {
			e.events.Eventf(pod, bench, corev1.EventTypeWarning, "HoldEnded", "Release",
				"The hold on %s has expired or was revoked", bench.Name)
			if err := e.client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}); client.IgnoreNotFound(err) != nil {
				return false, err
			}
		}
	}
	return vacant, nil
}

// clearHold frees the node, and keeps it for the group whose turn it is.
func (e *extender) clearHold(ctx context.Context, bench *v1alpha1.BenchNode) error {
	// Each nomination must see the last one, or nodes that are freed together would all be kept for one group.
	e.nominating.Lock()
	defer e.nominating.Unlock()
	var next *v1alpha1.Turn
	e.cache.Read(func(pool *placement.Pool) { next = holds.Nominate(pool, bench.Name, e.clock.Now()) })
	bench.Spec = v1alpha1.BenchNodeSpec{Next: next}
	if err := e.save(ctx, bench); err != nil {
		return err
	}
	if next == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, releasePollInterval)
	defer cancel()
	return e.awaitCached(ctx, bench)
}
