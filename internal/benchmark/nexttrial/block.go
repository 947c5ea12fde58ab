package nexttrial

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/quietbench/quietbench/internal/benchmark/matrix"
	"github.com/quietbench/quietbench/internal/benchmark/plan"
	"github.com/quietbench/quietbench/pkg/api/v1alpha1"
)

// block runs each variant of a scenario once, one after another.
//
// Two runs are a pair only if they ran under the same hold. That one rule
// covers a node that went away, a block too long for a hold, and a variant
// added later: in each case the hold is new, so the baseline runs again.
type block struct {
	*lane
	number int
	// history is in the order of running.
	history []*v1alpha1.Trial
	// group is the one that the next trial joins, or "" if it needs new nodes.
	group string
	// hold is the one that the next trial will run under, if it has been taken.
	hold v1alpha1.HoldReference
	// pending are the variants that must still run, in the scenario's order.
	pending []*matrix.Variant
	// choice is set in a search.
	choice plan.Choice
}

// record is what one variant has done in a block.
type record struct {
	// holds are those of its successes, and editions those of all its trials.
	holds, editions   []string
	failed, disturbed int32
	hopeless          bool
}

func newBlock(l *lane, number int) *block {
	b := &block{lane: l, number: number, pending: l.scenario.Variants}
	if number >= len(l.trials) || len(l.trials[number]) == 0 {
		return b
	}
	b.history = l.trials[number]
	slices.SortFunc(b.history, func(x, y *v1alpha1.Trial) int { return cmp.Compare(x.Spec.Sequence, y.Spec.Sequence) })
	if last := b.last(); last.Labels[v1alpha1.LabelHolding] != "" {
		for _, trial := range b.history {
			if trial.Spec.Group == last.Spec.Group && trial.Status.Hold.ID != "" {
				b.hold = trial.Status.Hold
			}
		}
	}
	if last := b.last(); last.Status.Outcome == "" || (last.Status.Reason != v1alpha1.ReasonNodeLost && b.fits(1)) {
		b.group = last.Labels[v1alpha1.LabelHolding]
	} else {
		b.hold = v1alpha1.HoldReference{}
	}
	b.pending = b.unsettled()
	return b
}

func (b *block) last() *v1alpha1.Trial { return b.history[len(b.history)-1] }

func (b *block) running() bool {
	return slices.ContainsFunc(b.history, func(t *v1alpha1.Trial) bool { return t.Status.Outcome == "" })
}

// fits reports whether so many more trials would end well before the hold does.
func (b *block) fits(trials int) bool {
	if b.hold.ID == "" {
		return true
	}
	var longest time.Duration
	for _, trial := range b.history {
		if start := trial.Status.StartTime; start != nil {
			longest = max(longest, endOf(trial).Sub(start.Time))
		}
	}
	each := longest*3/2 + b.Plan.Benchmark.Spec.Pause.Or(0)
	return b.Now.Add(time.Duration(trials) * each).Before(b.hold.Expires.Time)
}

func (b *block) note(r record, trial *v1alpha1.Trial) record {
	r.editions = append(r.editions, trial.Spec.Edition)
	switch trial.Status.Outcome {
	case v1alpha1.OutcomeSucceeded:
		r.holds = append(r.holds, trial.Status.Hold.ID)
	case v1alpha1.OutcomeFailed:
		r.failed++
		r.hopeless = r.hopeless || trial.Status.Reason == v1alpha1.ReasonSettingFailed
	case v1alpha1.OutcomeDisturbed:
		r.disturbed++
	default:
		// Until it ends, count on its success.
		r.holds = append(r.holds, b.hold.ID)
	}
	return r
}

func (b *block) reruns() int32 { return ptr.Deref(b.Plan.Benchmark.Spec.Reruns, 3) }

func (b *block) givenUp(r record) bool {
	return r.hopeless || r.failed > b.Plan.Benchmark.Spec.Retries || r.disturbed > b.reruns()
}

// baselineSpent reports whether the baseline has run as often as it may for one
// contender. Its runs from before that contender was added served others, and do not count.
func (b *block) baselineSpent(runs []*v1alpha1.Trial, contender record) bool {
	var r record
	for _, trial := range runs {
		if trial.Spec.Edition == b.Plan.Edition || slices.Contains(contender.editions, trial.Spec.Edition) {
			r = b.note(r, trial)
		}
	}
	// If holds are too short for two trials, the baseline would otherwise run for ever.
	return b.givenUp(r) || len(r.holds) > len(b.scenario.Variants)+int(b.reruns())
}

func (b *block) unsettled() []*matrix.Variant {
	first := b.scenario.Variants[0]
	records := make(map[string]record, len(b.scenario.Variants))
	var baselineRuns []*v1alpha1.Trial
	for _, trial := range b.history {
		if trial.Spec.Purpose == v1alpha1.PurposeWarmup {
			continue
		}
		if records[trial.Spec.Variant] = b.note(records[trial.Spec.Variant], trial); trial.Spec.Variant == first.Name {
			baselineRuns = append(baselineRuns, trial)
		}
	}
	ranHere := func(r record) bool { return slices.Contains(r.holds, b.hold.ID) }
	baseline := records[first.Name]
	needsBaseline := len(baseline.holds) == 0 && !b.givenUp(baseline)
	var pending []*matrix.Variant
	for _, variant := range b.scenario.Variants[1:] {
		r := records[variant.Name]
		paired := slices.ContainsFunc(r.holds, func(hold string) bool { return slices.Contains(baseline.holds, hold) })
		if paired || b.givenUp(r) {
			continue
		}
		spent := b.baselineSpent(baselineRuns, r)
		if unpairable := len(r.holds) > 0 && (spent || (int32(len(r.holds)) > b.reruns() && !ranHere(r))); unpairable {
			continue
		}
		if needsBaseline = needsBaseline || !spent; !ranHere(r) {
			pending = append(pending, variant)
		}
	}
	if needsBaseline && !ranHere(baseline) {
		pending = slices.Insert(pending, 0, first)
	}
	return pending
}

// warmedUp counts the warm-up runs on the nodes that the next trial will use.
func (b *block) warmedUp() int {
	var runs int
	for _, trial := range b.history {
		if trial.Spec.Purpose == v1alpha1.PurposeWarmup && trial.Spec.Group == b.group {
			runs++
		}
	}
	return runs
}

func (b *block) warmupsLeft() int {
	wanted := int(b.Plan.Benchmark.Spec.Warmups)
	// Warm-ups that use up hold after hold must not keep a block from ever measuring.
	if wanted == 0 || b.warmupsInARow() >= 2*wanted {
		return 0
	}
	return max(0, wanted-b.warmedUp())
}

func (b *block) warmupsInARow() int {
	var runs int
	for _, trial := range slices.Backward(b.history) {
		if trial.Spec.Purpose != v1alpha1.PurposeWarmup {
			break
		}
		runs++
	}
	return runs
}

// remaining counts the trials that are yet to be made, if all go well.
func (b *block) remaining() int {
	if len(b.pending) == 0 {
		return 0
	}
	return len(b.pending) + b.warmupsLeft()
}

// next makes the block's next Trial. lastEnd is when any trial of the Benchmark last ended.
func (b *block) next(lastEnd time.Time) *v1alpha1.Trial {
	slot := plan.Slot{Node: b.node, Partners: b.partners, Block: int32(b.number), Purpose: v1alpha1.PurposeMeasure, Group: b.group}
	order := b.order()
	variant, baseline := order[0], b.scenario.Variants[0]
	switch {
	case b.warmupsLeft() > 0:
		slot.Purpose, variant = v1alpha1.PurposeWarmup, order[b.warmedUp()%len(order)]
	case b.pending[0] == baseline && !b.fits(2):
		// Without it, all that ran under this hold would have nothing to be compared with.
		variant = baseline
	}
	b.tune(&slot, variant)
	for _, trial := range b.history {
		slot.Sequence = trial.Spec.Sequence + 1
		if trial.Spec.Variant == variant.Name && trial.Spec.Purpose == slot.Purpose {
			slot.Attempt = max(slot.Attempt, trial.Spec.Attempt+1)
		}
	}
	if slot.Group != "" {
		// The group keeps its nodes, whichever have joined the fleet since.
		lastEnd, slot.Partners = endOf(b.last()), b.last().Spec.Partners
	}
	if pause := b.Plan.Benchmark.Spec.Pause.Or(0); pause > 0 && !lastEnd.IsZero() {
		slot.NotBefore = new(metav1.NewMicroTime(lastEnd.Add(pause)))
	}
	return b.Plan.NewTrial(variant, slot)
}

// order shuffles the pending variants, the same way each time that this block is asked.
// Those that have only ever failed go last, so that they cannot stop the Benchmark before a new one is tried.
func (b *block) order() []*matrix.Variant {
	name := fnv.New64a()
	fmt.Fprintf(name, "%q %q %d", b.scenario.Name, b.node, b.number)
	ranks := rand.New(rand.NewPCG(uint64(b.Plan.Benchmark.Spec.Seed), name.Sum64())).Perm(len(b.scenario.Variants))
	rankOf := make(map[*matrix.Variant]int, len(ranks))
	for i, variant := range b.scenario.Variants {
		if rankOf[variant] = ranks[i]; b.failed[variant.Name] && !b.measured[variant.Name] {
			rankOf[variant] += len(ranks)
		}
	}
	return slices.SortedFunc(slices.Values(b.pending), func(x, y *matrix.Variant) int { return cmp.Compare(rankOf[x], rankOf[y]) })
}
