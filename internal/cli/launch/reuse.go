package launch

import (
	"fmt"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/internal/cli/cluster"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// whyMeasureAgain is empty if a gate may rest on those of an existing Benchmark's Trials that count in the next plan.
func whyMeasureAgain(
	existing *v1alpha1.Benchmark, trials []v1alpha1.Trial, next *plan.Plan, hasOtherObjects bool,
) string {
	// Without an edit, the planner does not look at a finished Benchmark again.
	isEdited := next.Benchmark.Generation != existing.Generation
	if !isEdited && cluster.HasFinished(existing) && countOutdated(trials, next) > 0 {
		return "a profile or the kind has changed"
	}
	old := lo.Filter(trials, func(trial v1alpha1.Trial, _ int) bool {
		return trial.Status.Outcome != "" && next.Current(&trial) && !isUnderWay(existing, &trial)
	})
	oneOfEach := lo.UniqBy(old, func(trial v1alpha1.Trial) string { return trial.Spec.Variant })
	switch {
	case len(old) == 0:
		return ""
	case !lo.EveryBy(oneOfEach, func(trial v1alpha1.Trial) bool { return next.PinsImages(&trial) }):
		return "a gate rests on earlier runs only if every image is named by digest"
	case hasOtherObjects:
		return "the files have objects whose changes are not tracked"
	}
	return ""
}

// isUnderWay reports whether a Benchmark is running, and has not finished since the Trial ended.
func isUnderWay(benchmark *v1alpha1.Benchmark, trial *v1alpha1.Trial) bool {
	finished := meta.FindStatusCondition(benchmark.Status.Conditions, v1alpha1.ConditionFinished)
	isRunning := benchmark.Status.Phase == v1alpha1.BenchmarkRunning
	if !isRunning || finished == nil || finished.Status == metav1.ConditionTrue || !counts(trial) {
		return false
	}
	return endOf(trial).After(finished.LastTransitionTime.Time)
}

// counts reports whether a Trial has ended, and no edit has superseded it.
func counts(trial *v1alpha1.Trial) bool {
	return trial.Status.Outcome != "" && !metav1.HasLabel(trial.ObjectMeta, v1alpha1.LabelSuperseded)
}

// countOutdated counts the Trials that are in the results, but did not run what the plan asks for.
func countOutdated(trials []v1alpha1.Trial, p *plan.Plan) int {
	return lo.CountBy(trials, func(trial v1alpha1.Trial) bool {
		return counts(&trial) && trial.Status.Outcome == v1alpha1.OutcomeSucceeded && !p.Current(&trial)
	})
}

func endOf(trial *v1alpha1.Trial) time.Time {
	if trial.Status.EndTime == nil {
		return trial.CreationTimestamp.Time
	}
	return trial.Status.EndTime.Time
}

func finishedUIDs(trials []v1alpha1.Trial) sets.Set[types.UID] {
	uids := sets.New[types.UID]()
	for _, trial := range trials {
		if trial.Status.Outcome != "" {
			uids.Insert(trial.UID)
		}
	}
	return uids
}

// describeAge is empty if none of the Trials that count is among the earlier ones.
func describeAge(trials []v1alpha1.Trial, earlier sets.Set[types.UID], now time.Time) string {
	counted := lo.Filter(lo.ToSlicePtr(trials), func(trial *v1alpha1.Trial, _ int) bool { return counts(trial) })
	old := lo.Filter(counted, func(trial *v1alpha1.Trial, _ int) bool { return earlier.Has(trial.UID) })
	if len(old) == 0 {
		return ""
	}
	age := duration.HumanDuration(max(0, now.Sub(endOf(lo.EarliestBy(old, endOf)))))
	if len(old) < len(counted) {
		return fmt.Sprintf("%d of the %d trials had run before, and are up to %s old", len(old), len(counted), age)
	}
	return fmt.Sprintf("nothing new ran, and the results are up to %s old (run --fresh measures again)", age)
}
