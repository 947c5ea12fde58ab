package extender

import (
	"context"
	"hash/maphash"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/internal/pool/placement"
)

// nudgeWaitingPods wakes the pods that the filter would now pass. The scheduler
// does not watch holds, usage or noise, and would leave them for five minutes.
// Each replica does this for its own view, so that the last to learn still wakes them.
func (e *extender) nudgeWaitingPods(ctx context.Context) error {
	offers := map[types.UID]uint64{}
	for {
		started := time.Now()
		var waiting []*corev1.Pod
		changed := e.inventory.Read(func(pool *placement.Pool) {
			for _, member := range pool.Waiting() {
				if wasRefused(member.Waiting) {
					waiting = append(waiting, member.Waiting)
				}
			}
		})
		var due []*corev1.Pod
		previous := offers
		offers = map[types.UID]uint64{}
		for _, pod := range waiting {
			// An error is the filter's to report.
			_ = e.judge(pod, func(judge *placement.Evaluator) { offers[pod.UID] = judge.HashFeasibleNodes(offerSeed) })
			if offers[pod.UID] != 0 && offers[pod.UID] != previous[pod.UID] {
				due = append(due, pod)
			}
		}
		// However many pods wait, looking at them takes at most a fifth of a core.
		rest := time.After(max(20*time.Millisecond, 4*time.Since(started)))
		for _, pod := range due {
			if err := client.IgnoreNotFound(e.nudge(ctx, pod.DeepCopy())); err != nil {
				logr.FromContextOrDiscard(ctx).Error(err, "Could not wake a waiting pod", "pod", client.ObjectKeyFromObject(pod))
				delete(offers, pod.UID)
			}
		}
		select {
		case <-rest:
		case <-ctx.Done():
		}
		select {
		case <-changed:
		case <-time.After(time.Second):
		case <-ctx.Done():
			return nil
		}
	}
}

var offerSeed = maphash.MakeSeed()

func wasRefused(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable
	})
}
