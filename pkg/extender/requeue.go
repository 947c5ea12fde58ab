package extender

import (
	"context"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/pool/placement"
)

const (
	minRequeuePause = 20 * time.Millisecond
	// requeuePauseFactor keeps the search to a fifth of a core, however many pods wait.
	requeuePauseFactor = 4
	// requeueInterval catches what changes with time alone, such as a nomination that expires.
	requeueInterval = time.Second
)

// feasibleHashes has, for each unschedulable pod, a hash of the nodes that would take it, or 0 if none would.
type feasibleHashes map[types.UID]uint64

// requeueWaitingPods has the scheduler retry the pods that the filter would now pass, until ctx ends.
// The scheduler does not watch holds, usage or noise, and would leave them for five minutes.
// Each replica does this from its own cache, so that a pod is retried after the last one has caught up.
func (e *extender) requeueWaitingPods(ctx context.Context) error {
	hashes := feasibleHashes{}
	for {
		started := e.clock.Now()
		var waiting []*placement.Member
		changed := e.cache.Read(func(pool *placement.Pool) { waiting = pool.Waiting() })
		var due []*corev1.Pod
		due, hashes = e.findPodsToRequeue(waiting, hashes)
		pause := e.clock.After(max(minRequeuePause, requeuePauseFactor*e.clock.Since(started)))
		for _, pod := range due {
			if err := e.touch(ctx, pod.DeepCopy()); err != nil {
				logr.FromContextOrDiscard(ctx).Error(err, "Could not requeue a pod", "pod", client.ObjectKeyFromObject(pod))
				delete(hashes, pod.UID)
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

// findPodsToRequeue returns the unschedulable pods that have feasible nodes, and not the same ones as last time.
func (e *extender) findPodsToRequeue(
	waiting []*placement.Member, previous feasibleHashes,
) (due []*corev1.Pod, current feasibleHashes) {
	current = feasibleHashes{}
	if !e.cache.Ready() {
		return nil, current
	}
	for _, member := range waiting {
		pod := member.Waiting
		if !isUnschedulable(pod) {
			continue
		}
		hash := e.hashFeasibleNodes(member)
		current[pod.UID] = hash
		if hash != 0 && hash != previous[pod.UID] {
			due = append(due, pod)
		}
	}
	return due, current
}

func (e *extender) hashFeasibleNodes(member *placement.Member) uint64 {
	var hash uint64
	e.cache.Read(func(pool *placement.Pool) {
		request, err := member.Request(pool.Catalog)
		if err != nil {
			return // The filter reports it.
		}
		hash = placement.NewEvaluator(pool, request, e.clock.Now()).HashFeasibleNodes(hashSeed)
	})
	return hash
}

func isUnschedulable(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable
	})
}
