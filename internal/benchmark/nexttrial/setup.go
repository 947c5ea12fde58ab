package nexttrial

import (
	"slices"

	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

func isSetup(trial *v1alpha1.Trial) bool { return trial.Spec.Purpose == v1alpha1.PurposeSetup }

// needsSetup reports whether the nodes that the next trial will use have yet to be set up.
func (b *block) needsSetup() bool {
	setsUpTheseNodes := func(trial *v1alpha1.Trial) bool {
		succeededHere := trial.Status.Outcome == v1alpha1.OutcomeSucceeded && trial.Status.Hold.ID == b.hold.ID
		return isSetup(trial) && trial.Spec.Group == b.group && (succeededHere || trial.Status.Outcome == "")
	}
	return b.Plan.HasSetup() && !slices.ContainsFunc(b.history, setsUpTheseNodes)
}

// cannotBeSetUp reports whether the block has used up its retries and reruns on setups in a row. An edit starts
// the count again. A setup that succeeded counts too, since it may have left no time in its hold.
func (b *block) cannotBeSetUp() bool {
	var setups, failed int32
	for _, trial := range slices.Backward(b.history) {
		if !isSetup(trial) || trial.Spec.Edition != b.Plan.Edition {
			break
		}
		setups++
		if trial.Status.Outcome == v1alpha1.OutcomeFailed {
			failed++
		}
	}
	return b.needsSetup() && (failed > b.spec().Retries || setups > 1+b.spec().Retries+b.reruns())
}
