package nexttrial

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// block runs each variant of a scenario once, one after another, on the same nodes.
type block struct {
	*series
	number int
	// history has the block's Trials, in the order in which they ran.
	history []*v1alpha1.Trial
	// group is the placement group that the next trial joins, or "" if it needs new nodes.
	group string
	// hold is the one that the next trial will run under, if it has been taken.
	hold v1alpha1.HoldReference
	// pending are the variants that must still run, in the scenario's order.
	pending []*matrix.Variant
	// choice is set in a search.
	choice plan.Choice
}

func newBlock(s *series, number int) *block {
	b := &block{series: s, number: number}
	if number >= len(s.trialsByBlock) || len(s.trialsByBlock[number]) == 0 {
		b.pending = b.variants()
		return b
	}
	b.history = s.trialsByBlock[number]
	slices.SortFunc(b.history, func(x, y *v1alpha1.Trial) int { return cmp.Compare(x.Spec.Sequence, y.Spec.Sequence) })
	if hold := b.currentHold(); b.canContinueUnder(hold) {
		b.hold = hold
		b.group = b.last().Labels[v1alpha1.LabelHolding]
	}
	b.pending = b.pendingVariants()
	if b.cannotBeSetUp() {
		b.pending = nil
	}
	return b
}

// variants are the baseline, and the contenders that were not settled before this block.
func (b *block) variants() []*matrix.Variant {
	if b.number < b.rule.Min {
		return b.scenario.Variants
	}
	takesPart := func(v *matrix.Variant, i int) bool { return i == 0 || b.number < b.decidedFor(v) }
	return lo.Filter(b.scenario.Variants, takesPart)
}

func (b *block) last() *v1alpha1.Trial { return b.history[len(b.history)-1] }

func (b *block) running() bool {
	return slices.ContainsFunc(b.history, func(t *v1alpha1.Trial) bool { return t.Status.Outcome == "" })
}

func (b *block) unfinished() bool { return b.running() || b.remaining() > 0 }

// remaining counts the trials that are yet to be made, if all succeed.
func (b *block) remaining() int {
	if len(b.pending) == 0 {
		return 0
	}
	if b.needsSetup() {
		return 1 + len(b.pending) + b.warmupsLeft()
	}
	return len(b.pending) + b.warmupsLeft()
}

// currentHold is the hold of the last trial's group. It is empty if the group has no nodes yet, or no longer.
func (b *block) currentHold() v1alpha1.HoldReference {
	var hold v1alpha1.HoldReference
	last := b.last()
	if last.Labels[v1alpha1.LabelHolding] == "" {
		return hold
	}
	for _, trial := range b.history {
		if trial.Spec.Group == last.Spec.Group && trial.Status.Hold.ID != "" {
			hold = trial.Status.Hold
		}
	}
	return hold
}

// canContinueUnder reports whether the next trial can use the last one's nodes.
func (b *block) canContinueUnder(hold v1alpha1.HoldReference) bool {
	last := b.last()
	if last.Status.Outcome == "" {
		return true
	}
	unusable := last.Status.Reason == v1alpha1.ReasonNodeLost || last.Status.Reason == v1alpha1.ReasonNodesRuledOut
	return !unusable && !b.leavesNoisyNodes(hold) && b.hasTimeFor(1, hold)
}

// hasTimeFor reports whether so many more trials would end well before the hold expires.
func (b *block) hasTimeFor(trials int, hold v1alpha1.HoldReference) bool {
	if hold.ID == "" {
		return true
	}
	var longest time.Duration
	for _, trial := range b.history {
		if start := trial.Status.StartTime; start != nil && !isSetup(trial) {
			longest = max(longest, endOf(trial).Sub(start.Time))
		}
	}
	each := longest*3/2 + b.spec().Pause.Or(0)
	return b.Now.Add(time.Duration(trials) * each).Before(hold.Expires.Time)
}

// warmupsDone counts the warm-up runs on the nodes that the next trial will use.
func (b *block) warmupsDone() int {
	return lo.CountBy(b.history, func(trial *v1alpha1.Trial) bool {
		return trial.Spec.Purpose == v1alpha1.PurposeWarmup && trial.Spec.Group == b.group
	})
}

func (b *block) warmupsLeft() int {
	wanted := int(b.spec().Warmups)
	// If warm-ups use up one hold after another, they are skipped, so that the block measures something.
	if wanted == 0 || b.warmupsInARow() >= 2*wanted {
		return 0
	}
	return max(0, wanted-b.warmupsDone())
}

func (b *block) warmupsInARow() int {
	var runs int
	for _, trial := range slices.Backward(b.history) {
		if isSetup(trial) {
			continue
		}
		if trial.Spec.Purpose != v1alpha1.PurposeWarmup {
			break
		}
		runs++
	}
	return runs
}

// next makes the block's next Trial. lastEnd is when any trial of the Benchmark last ended.
func (b *block) next(lastEnd time.Time) *v1alpha1.Trial {
	variant, purpose := b.nextVariant()
	slot := plan.Slot{Node: b.node, Partners: b.partners(), Block: int32(b.number), Purpose: purpose, Group: b.group}
	slot.AvoidNodes = b.nodesToAvoid()
	if b.check.Stage != "" {
		slot.Check = b.check
		slot.Baseline = b.scenario.Variants[0].Name
	}
	// An edit that lowers the minimum must lower the number of blocks too.
	if blocks := b.decidedFor(variant); blocks > b.rule.Min {
		slot.Blocks = int32(blocks)
	}
	if b.Plan.HasSetup() && purpose != v1alpha1.PurposeSetup {
		slot.SetupHold = b.hold.ID
	}
	if plan.IsTuned(variant) {
		b.addChoice(&slot)
	}
	for _, trial := range b.history {
		slot.Sequence = trial.Spec.Sequence + 1
		if trial.Spec.Variant == variant.Name && trial.Spec.Purpose == slot.Purpose {
			slot.Attempt = max(slot.Attempt, trial.Spec.Attempt+1)
		}
	}
	if slot.Group != "" {
		lastEnd = endOf(b.last())
	}
	if pause := b.spec().Pause.Or(0); pause > 0 && !lastEnd.IsZero() {
		slot.NotBefore = new(metav1.NewMicroTime(lastEnd.Add(pause)))
	}
	return b.Plan.NewTrial(variant, slot)
}

func (b *block) nextVariant() (*matrix.Variant, v1alpha1.Purpose) {
	if b.needsSetup() {
		return b.scenario.Variants[0], v1alpha1.PurposeSetup
	}
	order := b.shuffledPending()
	if b.warmupsLeft() > 0 {
		return order[b.warmupsDone()%len(order)], v1alpha1.PurposeWarmup
	}
	// The last trial that fits in a hold must be the baseline, or the others would have nothing to be paired with.
	if baseline := b.scenario.Variants[0]; b.pending[0] == baseline && !b.hasTimeFor(2, b.hold) {
		return baseline, v1alpha1.PurposeMeasure
	}
	return order[0], v1alpha1.PurposeMeasure
}

// shuffledPending gives the same order each time for one block. Variants that have only
// ever failed go last, so that they cannot stop the Benchmark before a new one is tried.
func (b *block) shuffledPending() []*matrix.Variant {
	name := fnv.New64a()
	fmt.Fprintf(name, "%q %q %d", b.scenario.Name, b.node, b.number)
	if b.check.Stage != "" {
		fmt.Fprint(name, b.check)
	}
	ranks := rand.New(rand.NewPCG(uint64(b.spec().Seed), name.Sum64())).Perm(len(b.scenario.Variants))
	rankOf := make(map[*matrix.Variant]int, len(ranks))
	for i, variant := range b.scenario.Variants {
		rankOf[variant] = ranks[i]
		if b.failed[variant.Name] > 0 && !b.measured[variant.Name] {
			rankOf[variant] += len(ranks)
		}
	}
	return slices.SortedFunc(slices.Values(b.pending), func(x, y *matrix.Variant) int {
		return cmp.Compare(rankOf[x], rankOf[y])
	})
}
