package nexttrial

import (
	"slices"

	"github.com/samber/lo"
	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

const defaultReruns = 3

// attempts is what one variant has done in a block.
type attempts struct {
	// holds has the hold's ID of each trial that succeeded or still runs.
	holds []string
	// editions has the Benchmark's edition of each trial.
	editions          []string
	failed, disturbed int32
	// settingFailed is set if a node could not take its settings, which a retry would not change.
	settingFailed bool
}

// pendingVariants returns the variants that must still run for each contender to have a pair.
//
// Two runs are a pair only if they ran under the same hold. That one rule
// covers a node that went away, a block too long for a hold, and a variant
// added later: in each case the hold is new, so the baseline runs again.
func (b *block) pendingVariants() []*matrix.Variant {
	trialsOf := lo.GroupBy(b.history, func(trial *v1alpha1.Trial) string { return trial.Spec.Variant })
	baselineVariant := b.scenario.Variants[0]
	baselineTrials := trialsOf[baselineVariant.Name]
	baseline := b.attemptsOf(baselineTrials)
	needsBaseline := len(baseline.holds) == 0 && !b.outOfRetries(baseline)

	var pending []*matrix.Variant
	for _, variant := range b.variants()[1:] {
		contender := b.attemptsOf(trialsOf[variant.Name])
		if shareHold(contender, baseline) || b.outOfRetries(contender) {
			continue
		}
		baselineExhausted := b.baselineExhausted(baselineTrials, contender)
		if b.cannotBePaired(contender, baselineExhausted) {
			continue
		}
		needsBaseline = needsBaseline || !baselineExhausted
		if !b.ranUnderCurrentHold(contender) {
			pending = append(pending, variant)
		}
	}
	if needsBaseline && !b.ranUnderCurrentHold(baseline) {
		pending = slices.Insert(pending, 0, baselineVariant)
	}
	return pending
}

// attemptsOf sums up one variant's trials, without setups and warm-ups.
func (b *block) attemptsOf(trials []*v1alpha1.Trial) attempts {
	var a attempts
	for _, trial := range trials {
		if !isMeasured(trial) {
			continue
		}
		a.editions = append(a.editions, trial.Spec.Edition)
		switch trial.Status.Outcome {
		case v1alpha1.OutcomeSucceeded:
			a.holds = append(a.holds, trial.Status.Hold.ID)
		case v1alpha1.OutcomeFailed:
			a.failed++
			a.settingFailed = a.settingFailed || trial.Status.Reason == v1alpha1.ReasonSettingFailed
		case v1alpha1.OutcomeDisturbed:
			a.disturbed++
		default:
			// A trial that still runs is expected to succeed.
			a.holds = append(a.holds, b.hold.ID)
		}
	}
	return a
}

func shareHold(a, b attempts) bool {
	return slices.ContainsFunc(a.holds, func(hold string) bool { return slices.Contains(b.holds, hold) })
}

func (b *block) ranUnderCurrentHold(a attempts) bool { return slices.Contains(a.holds, b.hold.ID) }

func (b *block) reruns() int32 { return ptr.Deref(b.spec().Reruns, defaultReruns) }

func (b *block) outOfRetries(a attempts) bool {
	return a.settingFailed || a.failed > b.spec().Retries || a.disturbed > b.reruns()
}

// baselineExhausted reports whether the baseline has run as often as it may for one contender.
// Its runs from before that contender was added to the Benchmark do not count.
func (b *block) baselineExhausted(baselineTrials []*v1alpha1.Trial, contender attempts) bool {
	baseline := b.attemptsOf(lo.Filter(baselineTrials, func(trial *v1alpha1.Trial, _ int) bool {
		return trial.Spec.Edition == b.Plan.Edition || slices.Contains(contender.editions, trial.Spec.Edition)
	}))
	// If holds are too short for two trials, the baseline would otherwise run for ever.
	maxSuccesses := len(b.scenario.Variants) + int(b.reruns())
	return b.outOfRetries(baseline) || len(baseline.holds) > maxSuccesses
}

// cannotBePaired reports whether a contender has a number, and no more runs may be made to get it a pair.
func (b *block) cannotBePaired(contender attempts, baselineExhausted bool) bool {
	if len(contender.holds) == 0 {
		return false
	}
	contenderExhausted := int32(len(contender.holds)) > b.reruns() && !b.ranUnderCurrentHold(contender)
	return baselineExhausted || contenderExhausted
}
