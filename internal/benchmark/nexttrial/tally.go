package nexttrial

import (
	"time"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// tally counts Trials by their state.
type tally struct {
	v1alpha1.TrialCounts
	// waitingForNodes counts the groups that wait for their first nodes.
	waitingForNodes int
	// unschedulable counts those of them that no node of the pool could ever take.
	unschedulable int
	// queued is true if any trial has waited in a queue.
	queued bool
	// workloadHasRun is true if any trial other than a setup has succeeded.
	workloadHasRun bool
	// failedSinceEdit counts the failed trials that were made since the Benchmark was last edited.
	failedSinceEdit int32
	lastEnd         time.Time
	// lastFailure is the message of the failed trial that ended last.
	lastFailure string
}

func count(trials []*v1alpha1.Trial, edition string) tally {
	var t tally
	var lastFailedAt time.Time
	for _, trial := range trials {
		end := endOf(trial)
		if end.After(t.lastEnd) {
			t.lastEnd = end
		}
		if trial.Status.Reason == v1alpha1.ReasonQueued || trial.Status.AdmissionTime != nil {
			t.queued = true
		}
		switch trial.Status.Outcome {
		case v1alpha1.OutcomeSucceeded:
			t.Succeeded++
			t.workloadHasRun = t.workloadHasRun || !isSetup(trial)
		case v1alpha1.OutcomeDisturbed:
			t.Disturbed++
		case v1alpha1.OutcomeFailed:
			t.Failed++
			if trial.Spec.Edition == edition {
				t.failedSinceEdit++
			}
			if !end.Before(lastFailedAt) {
				lastFailedAt = end
				t.lastFailure = trial.Status.Message
			}
		default:
			t.addActive(trial)
		}
	}
	return t
}

func (t *tally) addActive(trial *v1alpha1.Trial) {
	t.Active++
	if !waitsForFirstNode(trial) {
		return
	}
	t.waitingForNodes++
	if trial.Status.Reason == v1alpha1.ReasonNoSuitableNode {
		t.unschedulable++
	}
}

// waitsForFirstNode relies on a group being named after its first trial.
func waitsForFirstNode(trial *v1alpha1.Trial) bool {
	return trial.Status.StartTime == nil && trial.Spec.Group == trial.Name
}

// endOf is the zero time for a trial that has not ended.
func endOf(trial *v1alpha1.Trial) time.Time {
	if trial.Status.EndTime == nil {
		return time.Time{}
	}
	return trial.Status.EndTime.Time
}
