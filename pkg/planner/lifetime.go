package planner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// startTimeOf returns the time from which the deadline counts.
func startTimeOf(benchmark *v1alpha1.Benchmark, now time.Time) *metav1.Time {
	status := benchmark.Status
	switch {
	case status.StartTime != nil && status.ObservedGeneration == benchmark.Generation:
		return status.StartTime
	case benchmark.Generation == 1:
		return new(benchmark.CreationTimestamp)
	}
	return new(metav1.NewTime(now))
}

// finishOf returns the Finished condition if the Benchmark has finished with its present spec, and otherwise nil.
func finishOf(benchmark *v1alpha1.Benchmark) *metav1.Condition {
	finished := meta.FindStatusCondition(benchmark.Status.Conditions, v1alpha1.ConditionFinished)
	isCurrent := benchmark.Status.ObservedGeneration == benchmark.Generation
	if finished == nil || finished.Status != metav1.ConditionTrue || !isCurrent {
		return nil
	}
	return finished
}

// isOverdue reports whether an unfinished Benchmark has reached its deadline.
func isOverdue(benchmark *v1alpha1.Benchmark, now time.Time) bool {
	deadline := benchmark.Spec.Deadline.Or(0)
	return deadline > 0 && finishOf(benchmark) == nil && now.Sub(benchmark.Status.StartTime.Time) >= deadline
}

// timeToDeadline is 0 for a Benchmark that has finished, or has no deadline.
func timeToDeadline(benchmark *v1alpha1.Benchmark, now time.Time) time.Duration {
	deadline := benchmark.Spec.Deadline.Or(0)
	if deadline <= 0 || finishOf(benchmark) != nil {
		return 0
	}
	return max(time.Millisecond, benchmark.Status.StartTime.Add(deadline).Sub(now))
}

// expiryOf returns when a Benchmark is to be deleted, or the zero time if it is not.
func expiryOf(benchmark *v1alpha1.Benchmark) time.Time {
	ttl := benchmark.Spec.TTLAfterFinished.Or(0)
	finished := finishOf(benchmark)
	if ttl <= 0 || finished == nil {
		return time.Time{}
	}
	// An edit that leaves nothing to run does not move the condition's time.
	if edited := benchmark.Status.StartTime; edited.After(finished.LastTransitionTime.Time) {
		return edited.Add(ttl)
	}
	return finished.LastTransitionTime.Add(ttl)
}

// setOverdue sets the status of a Benchmark whose unfinished Trials have been deleted at its deadline.
func setOverdue(benchmark *v1alpha1.Benchmark, trials []*v1alpha1.Trial) {
	countFinished(benchmark, trials)
	status := &benchmark.Status
	message := fmt.Sprintf("the deadline of %s passed with %s trials finished", benchmark.Spec.Deadline, status.Progress)
	if status.Message != "" {
		message += ", while waiting: " + status.Message
	}
	setFinished(benchmark, v1alpha1.BenchmarkFailed, v1alpha1.ReasonDeadlineExceeded, message)
}

// setCancelled is setOverdue for a Benchmark that was cancelled.
func setCancelled(benchmark *v1alpha1.Benchmark, trials []*v1alpha1.Trial) {
	countFinished(benchmark, trials)
	message := fmt.Sprintf("it was cancelled with %s trials finished, and `quietbench resume` lets it go on",
		benchmark.Status.Progress)
	setFinished(benchmark, v1alpha1.BenchmarkFailed, v1alpha1.ReasonCancelled, message)
}

func countFinished(benchmark *v1alpha1.Benchmark, trials []*v1alpha1.Trial) {
	counts := v1alpha1.TrialCounts{Expected: benchmark.Status.Trials.Expected}
	for _, trial := range trials {
		if isSuperseded(trial) {
			continue
		}
		switch trial.Status.Outcome {
		case v1alpha1.OutcomeSucceeded:
			counts.Succeeded++
		case v1alpha1.OutcomeFailed:
			counts.Failed++
		case v1alpha1.OutcomeDisturbed:
			counts.Disturbed++
		}
	}
	setCounts(benchmark, counts)
}

// stopTrials deletes the Trials that have no outcome, and frees the nodes of the others.
func (p *planner) stopTrials(ctx context.Context, trials []*v1alpha1.Trial) error {
	return errors.Join(p.deleteUnfinished(ctx, trials), p.stopHolding(ctx, trials))
}

// deleteIfExpired deletes a Benchmark whose ttlAfterFinished has passed. It
// returns how soon to look again: after pollInterval, or sooner if it expires before.
func (p *planner) deleteIfExpired(
	ctx context.Context, benchmark *v1alpha1.Benchmark, pollInterval time.Duration,
) (time.Duration, error) {
	expiry := expiryOf(benchmark)
	if expiry.IsZero() {
		return pollInterval, nil
	}
	if remaining := expiry.Sub(p.clock.Now()); remaining > 0 {
		return sooner(pollInterval, remaining), nil
	}
	// An edit that the cache does not show yet keeps the Benchmark.
	unchanged := client.Preconditions{UID: &benchmark.UID, ResourceVersion: &benchmark.ResourceVersion}
	return 0, client.IgnoreNotFound(p.client.Delete(ctx, benchmark, unchanged, inBackground))
}
